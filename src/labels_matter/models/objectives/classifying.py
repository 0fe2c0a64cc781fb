"""What the objectives that name an image's labels share: their classes, true or shuffled."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Columns, Objective

if TYPE_CHECKING:
    from torch import Tensor


class Classifying(Objective):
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
