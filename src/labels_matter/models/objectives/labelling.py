"""What all objectives with labels share: some of the labels may be wrong, or missing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.models.objectives.objective import Objective

if TYPE_CHECKING:
    from torch import Generator, Tensor


class Labelling(Objective):
    wrong: float = Field(
        0, ge=0, le=1, description="The share of the labelled pictures that get another label."
    )
    unlabelled: float = Field(
        0, ge=0, lt=1, description="The share of the pictures that get no label."
    )

    def spoiled(self, category: Tensor, draws: Generator) -> tuple[Tensor, Tensor]:
        """Which images are labelled wrongly, and which not at all. Categories share them evenly."""
        import torch

        missing = _share_of(category, self.unlabelled, draws)
        if missing.all():
            raise InputError(
                f"`unlabelled: {self.unlabelled}` leaves no label among {len(category)} pictures."
            )
        wrong = torch.zeros_like(missing)
        wrong[~missing] = _share_of(category[~missing], self.wrong, draws)
        return wrong, missing

    @property
    def flaws(self) -> str:
        """For the end of its `task`."""
        shares = {"of the images unlabelled": self.unlabelled, "of the labels wrong": self.wrong}
        parts = [f"{100 * share:g}% {what}" for what, share in shares.items() if share]
        return f", with {' and '.join(parts)}" if parts else ""


def _share_of(category: Tensor, share: float, draws: Generator) -> Tensor:
    """A mask. With the same draws, a larger share takes in all that a smaller one does."""
    import torch

    shuffled = torch.randperm(len(category), generator=draws)
    order = shuffled[category[shuffled].argsort(stable=True)]
    counts, own = category.bincount(), category[order]
    rank = torch.arange(len(order)) - (counts.cumsum(0) - counts)[own]
    place = (rank + torch.rand(len(counts), generator=draws)[own]) / counts[own]
    chosen = torch.zeros(len(category), dtype=torch.bool)
    chosen[order[place.argsort(stable=True)[: round(share * len(order))]]] = True
    return chosen
