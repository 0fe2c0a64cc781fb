from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.meanings import OfMeanings
from labels_matter.study.base import Level

if TYPE_CHECKING:
    from torch import Tensor, nn


class Vectors(OfMeanings):
    """Predict the vector of the image's label (mean squared error)."""

    kind: Literal["vectors"] = Field("vectors", description="It can be left out.")
    vectors: Level = Field(description="The level whose labels' vectors are predicted.")

    def levels(self) -> tuple[str, ...]:
        return (self.vectors,)

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        from torch import nn

        return nn.Linear(encoder.width(), targets["meanings"].shape[1])

    def error(self, head: Any, output: Tensor, truth: Tensor) -> Tensor:
        from torch.nn.functional import mse_loss

        return mse_loss(output, truth @ head.meanings)

    def scores(self, head: Any, output: Tensor) -> Tensor:
        from torch.nn.functional import normalize

        return normalize(output) @ normalize(head.meanings).T

    @property
    def task(self) -> str:
        return f"to predict the {self.meanings} (mean squared error){self.flaws}"
