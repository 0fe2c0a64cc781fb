from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Columns, Objective

if TYPE_CHECKING:
    from torch import Tensor, nn


class Pixels(Objective):
    """Reconstruct the image (mean squared error)."""

    kind: Literal["pixels"] = Field("pixels", description="It can be left out.")
    pixels: Literal[True] = Field(True, description="Names it, as in `{pixels: true, weight: 2}`.")
    stream = "PixelHead"
    reconstructs = True

    @property
    def replayable(self) -> bool:
        return True

    @property
    def task(self) -> str:
        return "to reconstruct the image through a mirrored decoder (mean squared error)"

    def check(self, labels: Columns, encoder: Encoder) -> None:
        if not encoder.has_decoder:
            raise InputError(f"`pixels` needs a decoder, and the encoder {encoder.kind} has none.")

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        return encoder.decoder(size)

    def output(self, head: nn.Module, encoder: Encoder, code: Tensor) -> Tensor:
        return head(code).float()

    def loss(self, head: Any, output: Tensor, inputs: Tensor, taught: Tensor) -> Tensor:
        from torch.nn.functional import mse_loss

        return mse_loss(output, inputs)
