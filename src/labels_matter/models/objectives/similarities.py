from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.meanings import OfMeanings
from labels_matter.models.objectives.objective import Columns
from labels_matter.study.base import Level

if TYPE_CHECKING:
    from torch import Tensor, nn


class Similarities(OfMeanings):
    """Make the cosines of a batch's features correlate with its labels' vectors' dot products."""

    kind: Literal["similarities"] = Field("similarities", description="It can be left out.")
    similarities: Level = Field(description="The level whose labels' vectors are compared.")

    compares_images = True
    reads_features = True

    @property
    def replayable(self) -> bool:
        return False

    def levels(self) -> tuple[str, ...]:
        return (self.similarities,)

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        """It has no `classes`, since it names none."""
        return {k: v for k, v in super().targets(labels, vectors, seed).items() if k != "classes"}

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        from torch import nn

        return nn.Identity()

    def error(self, head: Any, output: Tensor, truth: Tensor) -> Tensor:
        import torch
        import torch.nn.functional as F

        pairs = ~torch.eye(len(output), dtype=torch.bool, device=output.device)
        ours, theirs = (
            (one @ one.T)[pairs] for one in (F.normalize(output), truth @ head.meanings)
        )
        return 1 - F.cosine_similarity(ours - ours.mean(), theirs - theirs.mean(), dim=0)

    @property
    def task(self) -> str:
        return (
            "to make the cosines among a batch's features correlate with the dot products of the "
            f"{self.meanings}{self.flaws}"
        )
