"""The interface of an objective: one thing that a network is trained to output."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.study.base import Kind, Location

if TYPE_CHECKING:
    from torch import Tensor, nn

# Each level's column of the taxonomy, with a label for each category.
Columns = Mapping[str, tuple[str, ...]]


class Objective(Kind):
    """It adds a head to the encoder, and a loss to its stage's."""

    weight: float = Field(1.0, gt=0, description="This objective's weight in its stage's loss.")
    stream: ClassVar[str] = "head"  # The random stream of the head's first weights.
    reconstructs: ClassVar[bool] = False  # Whether the head's output is the encoder's input.

    def levels(self) -> tuple[str, ...]:
        """The levels of the taxonomy that it needs."""
        return ()

    def needed_vectors(self) -> tuple[str, Location | None] | None:
        """The level whose word vectors it needs, and their file if that is not the study's."""
        return None

    def check(self, labels: Columns, encoder: Encoder) -> None:
        """Raise an InputError if it cannot work with these."""

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        """Tensors and plain values that are saved with the weights, and set on the head.

        One that classifies gives `classes`, their names, and `truth`, categories × classes.
        """
        return {}

    def views(self, images: Tensor) -> Tensor:
        """The uint8 images that the encoder sees of a batch. PyTorch's draws are seeded for it."""
        return images

    @abstractmethod
    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module: ...

    def output(self, head: nn.Module, encoder: Encoder, code: Tensor) -> Tensor:
        import torch

        # A dense head costs little in float32, and a word vector needs more than three digits.
        with torch.autocast(code.device.type, enabled=False):
            return head(encoder.flatten(code).float())

    @abstractmethod
    def loss(self, head: Any, output: Tensor, inputs: Tensor, category: Tensor) -> Tensor:
        """A batch's mean loss. `inputs` are the prepared views, and `category` indexes columns."""

    def scores(self, head: Any, output: Tensor) -> Tensor:
        """For one that classifies, how strongly `output` speaks for each class."""
        return output
