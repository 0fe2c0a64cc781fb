"""The paper's network, and the decoder that mirrors it."""

from __future__ import annotations

from collections import OrderedDict
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, field_validator

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.study.network import KEEPS_CHECKPOINT

if TYPE_CHECKING:
    from torch import Generator, Tensor, nn

    from labels_matter.models.batches import ImageBatches

Width = Annotated[int, Field(ge=1, le=2048)]


class Cnn(Encoder):
    """The paper's five blocks of two convolutions. The first ones pool, until the map is 7 × 7."""

    kind: Literal["cnn"] = Field("cnn", description="The default.")
    widths: tuple[Width, Width, Width, Width, Width] = Field(
        (32, 32, 32, 32, 32), description="Filters in each block. The last is always 32."
    )
    initialisation: Literal["glorot", "he"] = Field(
        "glorot", description="How the convolutions' first weights are drawn. Biases start at zero."
    )
    bottleneck: Annotated[Literal["before_norm", "after_norm"], KEEPS_CHECKPOINT] = Field(
        "before_norm", description="Read features before or after the last batch normalisation."
    )
    has_decoder = True
    sizes = (28, 56, 112, 224)
    grid = 7
    replayable = True

    @field_validator("widths")
    @classmethod
    def _ends_in_32(cls, widths: tuple[int, ...]) -> tuple[int, ...]:
        if widths[-1] != 32:
            raise ValueError("the last width must be 32, which gives 7 × 7 × 32 = 1568 features")
        return widths

    def _blocks(self, size: int) -> list[tuple[int, int, bool]]:
        """Each block's channels in and out, and whether it pools."""
        channels = (3, *self.widths)
        return [(channels[k], channels[k + 1], size >> k > 7) for k in range(5)]

    def module(self, size: int) -> nn.Module:
        import torch
        from torch import nn

        layers: list[nn.Module] = []
        for inputs, width, pools in self._blocks(size):
            layers += _convolutions(inputs, width, width)
            # Pooling commutes with the ReLU, and in this order leaves it a quarter of the work.
            layers += [nn.MaxPool2d(2) if pools else nn.Identity(), nn.ReLU(inplace=True)]
            layers.append(nn.BatchNorm2d(width))
        module = nn.Sequential(OrderedDict(layers=nn.Sequential(*layers[:-1]), norm=layers[-1]))
        module.register_buffer("mean", torch.zeros(3))
        module.register_buffer("spread", torch.ones(()))
        return module

    def decoder(self, size: int) -> nn.Module:
        """The blocks in reverse, upsampling where they pooled, with a linear output."""
        from torch import nn

        layers: list[nn.Module] = []
        for outputs, width, pools in reversed(self._blocks(size)):
            layers += [nn.Upsample(scale_factor=2)] if pools else []
            layers += _convolutions(width, width, outputs)
            layers += [nn.ReLU(inplace=True), nn.BatchNorm2d(outputs)]
        return nn.Sequential(*layers[:-2])

    def width(self) -> int:
        return 7 * 7 * self.widths[-1]

    def layers(self) -> dict[str, str]:
        return {f"block{k + 1}": f"layers.{6 * k + 4}" for k in range(5)}

    def start(self, module: Any, images: ImageBatches, draws: Generator) -> None:
        self.start_head(module, draws)
        mean, spread = images.statistics()
        module.mean.copy_(mean.flip(0))
        module.spread.copy_(spread)

    def start_head(self, head: nn.Module, draws: Generator) -> None:
        """Under PyTorch's default the signal fades, and all images get nearly the same vector."""
        import torch
        from torch import nn

        for layer in head.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                # A new tensor keeps the values independent of the weight's memory format.
                weight = torch.empty(layer.weight.shape)
                if self.initialisation == "he" and isinstance(layer, nn.Conv2d):
                    nn.init.kaiming_uniform_(weight, nonlinearity="relu", generator=draws)
                else:
                    nn.init.xavier_uniform_(weight, generator=draws)
                layer.load_state_dict({"weight": weight, "bias": torch.zeros(len(weight))})

    def prepare(self, module: Any, images: Tensor) -> Tensor:
        """Blue, green and red, centred and scaled by the training images' statistics."""
        import torch

        count, side = images.shape[:2]
        # It works on whole rows, because arithmetic along an axis of three is not vectorised.
        rows = torch.stack(images.unbind(-1)[::-1], -1).view(count, side, -1).float()
        rows.sub_(module.mean.repeat(side)).div_(module.spread)
        return rows.view(count, side, side, 3).permute(0, 3, 1, 2)

    def restore(self, module: Any, inputs: Tensor) -> Tensor:
        bgr = inputs.permute(0, 2, 3, 1) * module.spread + module.mean
        return bgr.flip(-1).round().clamp(0, 255).byte()

    def flatten(self, code: Tensor) -> Tensor:
        """In the order row, column, filter."""
        return code.permute(0, 2, 3, 1).flatten(1)

    def read(self, module: Any, inputs: Tensor) -> tuple[Tensor, Tensor]:
        before = module.layers(inputs)
        code = module.norm(before)
        return self.flatten(code if self.bottleneck == "after_norm" else before), code

    def cost(self) -> tuple[float, float]:
        # The work of a convolution grows with the square of its width.
        return max(self.widths) / 32, max(*self.widths[:2], 32) ** 2 / 32**2

    @property
    def title(self) -> str:
        filters = ", ".join(map(str, self.widths))
        return f"five blocks of two 3 × 3 convolutions and batch normalisation ({filters} filters)"

    def departures(self, size: int) -> list[tuple[str, str, str]]:
        fewer = f"in the first blocks only, from {size} px"
        return [
            *([("Pooling", "in all five blocks", fewer)] if size < 224 else []),
            ("Pixel values", "centred", "centred, and divided by their standard deviation"),
            ("Filters", "not stated", ", ".join(map(str, self.widths))),
        ]


def _convolutions(inputs: int, between: int, outputs: int) -> list[nn.Module]:
    from torch.nn import Conv2d, ReLU

    return [Conv2d(inputs, between, 3, 1, 1), ReLU(inplace=True), Conv2d(between, outputs, 3, 1, 1)]
