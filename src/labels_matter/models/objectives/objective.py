"""The interface of an objective: one thing that a network is trained to output."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.study.base import Kind
from labels_matter.study.network import Augmentation

if TYPE_CHECKING:
    from torch import Generator, Tensor, nn

    from labels_matter.workflow.input_files import InputFiles

# Each level's column of the taxonomy, with a label for each category.
Columns = Mapping[str, tuple[str, ...]]


class Pictures(NamedTuple):
    """The training or the validation images: their rows in the store, and their categories.

    `vectors` is what the objective's `table_file` holds.
    """

    rows: Tensor
    category: Tensor
    vectors: Mapping[str, Tensor]


class Objective(Kind):
    """It adds a head to the encoder, and a loss to its stage's."""

    weight: float = Field(1.0, gt=0, description="This objective's weight in its stage's loss.")
    augment: tuple[Augmentation, ...] = Field(
        (), description="Changes to the images that it sees, beside those of `training.augment`."
    )
    stream: ClassVar[str] = "head"  # The random stream of the head's first weights.
    reconstructs: ClassVar[bool] = False  # Whether the head's output is the encoder's input.
    copies: ClassVar[int] = 1  # How often it sees each image of a batch, augmented anew.
    compares_images: ClassVar[bool] = False  # Whether an image's loss depends on its batch.
    reads_features: ClassVar[bool] = False  # Whether its loss is of the features, with no head.

    @property
    def replayable(self) -> bool:
        """Whether a GPU may record its step: it reads no value back, and draws on the device."""
        return False

    @property
    def uses_spose(self) -> bool:
        return False

    @property
    def task(self) -> str:
        """For the methods: what a network is trained to do, such as "to name its labels"."""
        return f"with the objective {self.kind}"

    def levels(self) -> tuple[str, ...]:
        """The levels of the taxonomy that it needs."""
        return ()

    def table_file(self, files: InputFiles) -> Path | None:
        """Ask `files` for the table of named vectors that `targets` and `taught` need."""
        return None

    def check(self, labels: Columns, encoder: Encoder) -> None:
        """Raise an InputError if it cannot work with these."""

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        """Tensors and plain values that are saved with the weights, and set on the head.

        One that classifies gives `classes`, their names, and `truth`, categories × classes.
        """
        return {}

    def taught(self, pictures: Pictures, targets: Mapping[str, Any], draws: Generator) -> Tensor:
        """A row for each picture, which `loss` is given. By default it is the category's index."""
        return pictures.category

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
    def loss(self, head: Any, output: Tensor, inputs: Tensor, taught: Tensor) -> Tensor:
        """A batch's mean loss. `inputs` are the prepared views, and `taught` the batch's rows."""

    def scores(self, head: Any, output: Tensor) -> Tensor:
        """For one that classifies, how strongly `output` speaks for each class."""
        return output
