"""The interface of an encoder: the network that every condition of a study trains."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from labels_matter.study.base import Kind

if TYPE_CHECKING:
    from torch import Generator, Tensor, nn

    from labels_matter.models.batches import ImageBatches
    from labels_matter.workflow.input_files import InputFiles


class Encoder(Kind):
    """Its module turns prepared inputs into a code, which the objectives' heads read."""

    has_decoder: ClassVar[bool] = False
    # The only sides of images that it takes. Without them, it is tried on the study's.
    sizes: ClassVar[tuple[int, ...]] = ()
    grid: ClassVar[int] = 1  # The cells a side to which a layer's maps are averaged.
    replayable: ClassVar[bool] = False  # As for an objective.

    @abstractmethod
    def module(self, size: int) -> nn.Module:
        """For images with a side of `size`. PyTorch's random numbers are seeded for it."""

    @abstractmethod
    def width(self) -> int:
        """The length of a flattened code."""

    @abstractmethod
    def layers(self) -> dict[str, str]:
        """Its layers from first to last, each with its name in the module's `named_modules()`."""

    def chosen_layers(self, names: Sequence[str]) -> dict[str, str]:
        """Those of `layers`, or of the module's own, that have these names; with none, all."""
        own = self.layers()
        return {name: own.get(name, name) for name in names} or own

    @abstractmethod
    def prepare(self, module: nn.Module, images: Tensor) -> Tensor:
        """The module's inputs, from uint8 images of n × side × side × RGB."""

    def start(self, module: nn.Module, images: ImageBatches, draws: Generator) -> None:
        """Set the module's first weights, and what it takes from the training images."""

    def first_weights(self, files: InputFiles, size: int) -> Path | None:
        """Ask `files` for the weights that it starts from, if it does not draw its own."""
        return None

    @property
    def is_pretrained(self) -> bool:
        return False

    @property
    def published(self) -> str | None:
        """timm's name of the weights that it starts from, if they are downloaded."""
        return None

    def load(self, module: nn.Module, size: int, state: dict[str, Tensor]) -> None:
        """Give the module what `first_weights` holds."""
        module.load_state_dict(state)

    def start_head(self, head: nn.Module, draws: Generator) -> None:
        """Set a head's first weights, where PyTorch's own do not suit."""

    def flatten(self, code: Tensor) -> Tensor:
        return code.flatten(1)

    def read(self, module: nn.Module, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The features that are measured, and the code."""
        code = module(inputs)
        return self.flatten(code), code

    def decoder(self, size: int) -> nn.Module:
        """With `has_decoder`, a module that turns a code back into inputs."""
        raise NotImplementedError

    def restore(self, module: nn.Module, inputs: Tensor) -> Tensor:
        """With `has_decoder`, the inverse of `prepare`."""
        raise NotImplementedError

    def cost(self) -> tuple[float, float]:
        """The memory and time of a step, as multiples of the paper's CNN's, for a cluster."""
        return 4, 4

    @property
    def title(self) -> str:
        """For the report and the methods."""
        return self.kind

    def departures(self, size: int) -> list[tuple[str, str, str]]:
        """For the report: rows of an aspect, the paper's way, and this encoder's."""
        return [("Network", "five blocks of two convolutions", self.title)]
