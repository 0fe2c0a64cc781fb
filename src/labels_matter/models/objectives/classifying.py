"""What the objectives that name an image's labels share: their classes, true or shuffled."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.labelling import Labelling
from labels_matter.models.objectives.objective import Columns, Pictures

if TYPE_CHECKING:
    from torch import Generator, Tensor


class Classifying(Labelling):
    shuffled: bool = Field(
        False, description="Deal the categories into groups of the same sizes, anew for each seed."
    )
    stream = "LabelHead"

    def check(self, labels: Columns, encoder: Encoder) -> None:
        for level in self.levels():
            if len(set(labels[level])) < 2:
                raise InputError(f"The level {level!r} has one label, and two are needed.")

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        import torch

        columns = [labels[level] for level in self.levels()]
        levels = [torch.tensor([[x == y for y in dict.fromkeys(c)] for x in c]) for c in columns]
        classes = [name for column in columns for name in dict.fromkeys(column)]
        truth = torch.cat(levels, 1)
        if self.shuffled:
            truth = truth[_shuffled_order(levels, seed)]
            classes = [f"shuffled {number}" for number in range(1, len(classes) + 1)]
        return {"classes": classes, "truth": truth}

    def taught(self, pictures: Pictures, targets: Mapping[str, Any], draws: Generator) -> Tensor:
        """The category whose labels each picture gets, or -1. A wrong one has other labels."""
        import torch

        wrong, missing = self.spoiled(pictures.category, draws)
        distinct, label = targets["truth"].unique(dim=0, return_inverse=True)
        other = torch.randint(1, len(distinct), wrong.shape, generator=draws)
        with_label = label.argsort(stable=True)[label.bincount().cumsum(0) - 1]
        mistaken = with_label[(label[pictures.category] + other) % len(distinct)]
        return torch.where(wrong, mistaken, pictures.category).masked_fill(missing, -1)

    def loss(self, head: Any, output: Tensor, inputs: Tensor, taught: Tensor) -> Tensor:
        if not self.unlabelled:
            return self.error(head, output, head.truth[taught].float())
        labelled = taught >= 0
        if labelled.sum() < 1 + self.compares_images:
            return 0 * output.sum()
        # Every labelled image weighs the same, however many its batch has.
        weight = labelled.float().mean() / (1 - self.unlabelled)
        return weight * self.error(head, output[labelled], head.truth[taught[labelled]].float())

    @abstractmethod
    def error(self, head: Any, output: Tensor, truth: Tensor) -> Tensor:
        """The mean loss of labelled images. `truth` has a 1 for each of an image's classes."""

    @property
    def replayable(self) -> bool:
        return not self.unlabelled

    @property
    def named(self) -> str:
        """Its labels, for its `task`."""
        return f"{'shuffled ' * self.shuffled}{' and '.join(self.levels())} labels"


def _shuffled_order(levels: list[Tensor], seed: int) -> Tensor:
    """Which category's labels each category gets; never the true grouping, if another exists."""
    import torch

    from labels_matter.models.randomness import generator

    together = torch.stack([truth.float() @ truth.float().T for truth in levels])
    can_differ = any(1 < truth.shape[1] < len(truth) for truth in levels)
    draws = generator(seed, "shuffled groups")
    while True:
        order = torch.randperm(len(levels[0]), generator=draws)
        if not can_differ or not together[:, order][:, :, order].equal(together):
            return order
