from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, field_validator

from labels_matter.common.errors import InputError
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.classifying import Classifying
from labels_matter.models.objectives.objective import Columns
from labels_matter.study.base import Level, OneOrMore

if TYPE_CHECKING:
    from torch import Tensor, nn


class Labels(Classifying):
    """Name the image's labels."""

    kind: Literal["labels"] = Field("labels", description="It can be left out.")
    labels: Annotated[tuple[Level, ...], OneOrMore] = Field(
        min_length=1,
        description="One level (one-hot, softmax), or a list of levels (multi-hot, sigmoid).",
    )

    @field_validator("labels")
    @classmethod
    def _each_once(cls, levels: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(levels)) != len(levels):
            raise ValueError("a level is named twice")
        return levels

    def levels(self) -> tuple[str, ...]:
        return self.labels

    def check(self, labels: Columns, encoder: Encoder) -> None:
        super().check(labels, encoder)
        if self.shuffled and all(len(set(labels[k])) == len(labels[k]) for k in self.labels):
            raise InputError("Where each category has its own label, shuffling only renames.")

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        from torch import nn

        return nn.Linear(encoder.width(), len(targets["classes"]))

    def error(self, head: Any, output: Tensor, truth: Tensor) -> Tensor:
        import torch.nn.functional as F

        loss = F.binary_cross_entropy_with_logits if self.labels[1:] else F.cross_entropy
        return loss(output, truth)

    @property
    def task(self) -> str:
        loss = "binary cross-entropy" if self.labels[1:] else "cross-entropy"
        return f"to give the {self.named} ({loss}){self.flaws}"
