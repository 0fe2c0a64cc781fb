from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Objective
from labels_matter.study.network import Augmentation

if TYPE_CHECKING:
    from torch import Tensor, nn


class Contrastive(Objective):
    """With no labels, tell which of a batch's views are of the same image, as SimCLR does."""

    kind: Literal["contrastive"] = Field("contrastive", description="It can be left out.")
    contrastive: Literal[True] = Field(
        True, description="Names it, as in `{contrastive: true, weight: 2}`."
    )
    temperature: float = Field(0.5, gt=0, description="Divides the cosines between views.")
    augment: tuple[Augmentation, ...] = Field(
        ("resized_crop", "flip", "colour", "greyscale"),
        min_length=1,
        description="How an image's two views come to differ.",
    )

    copies = 2
    compares_images = True

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        from torch import nn

        return nn.Sequential(nn.Linear(encoder.width(), 256), nn.ReLU(), nn.Linear(256, 128))

    def loss(self, head: Any, output: Tensor, inputs: Tensor, taught: Tensor) -> Tensor:
        import torch
        import torch.nn.functional as F

        unit, views = F.normalize(output), torch.arange(len(output), device=output.device)
        logits = (unit @ unit.T / self.temperature).fill_diagonal_(-torch.inf)
        return F.cross_entropy(logits, views.roll(len(output) // 2))

    @property
    def task(self) -> str:
        return (
            "to match two augmented views of each image, with the loss of SimCLR at a temperature "
            f"of {self.temperature:g}"
        )
