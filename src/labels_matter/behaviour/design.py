"""Choosing triplets by how many groups they span, and dealing them to participants."""

from collections.abc import Sequence

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.study.judgments import Design
from labels_matter.study.taxonomy import Taxonomy

# Rows 0 to 2, and rows 3 to 5, each put every item in every position once.
_ORDERS = np.array([[0, 1, 2], [2, 0, 1], [1, 2, 0], [1, 0, 2], [2, 1, 0], [0, 2, 1]])
_TRIALS_PER_CATCH = 4  # at the least, so that a short list is not mostly catch trials


def deal(design: Design, taxonomy: Taxonomy, group_level: str | None) -> np.ndarray:
    """Participants × trials × 3 categories, in screen order. A catch trial shows one twice.

    Within each kind, triplets are seen equally often, give or take one, and nobody sees one twice.
    """
    rng = np.random.default_rng(design.seed)
    groups = np.array(taxonomy.codes(group_level) if group_level else [0] * len(taxonomy.basic))
    wanted, trials = design.triplets, design.trials
    if not group_level:
        wanted, trials = (sum(wanted), 0, 0), (sum(trials), 0, 0)
    by_group = np.argsort(groups, kind="stable")
    kinds = _kinds(groups[by_group])
    sizes = _share_out(wanted, [kind.size for kind in kinds])
    lengths = _share_out(trials, sizes)
    if not any(lengths):
        raise InputError(
            f"The taxonomy's {len(groups)} categories make no triplet of the kinds that the "
            "design asks for."
        )
    people = design.participants
    parts = [
        _lists(by_group[kind.sample(min(size, people * length), rng)], people, length)
        for kind, size, length in zip(kinds, sizes, lengths, strict=True)
        if length
    ]
    catches = min(design.catch_trials, -(-sum(lengths) // _TRIALS_PER_CATCH))
    if catches:
        twice = rng.integers(len(groups), size=people * catches)
        odd = (twice + rng.integers(1, len(groups), size=len(twice))) % len(groups)
        parts.append(_lists(np.stack([twice, twice, odd], axis=1), people, catches))
    return np.stack([rng.permutation(trials) for trials in np.concatenate(parts, axis=1)])


class _Kind:
    """All triplets of one kind, as boxes: three ranges of items, with one item from each.

    Any triplet can be had from its number, so they are sampled without being listed.
    """

    def __init__(self, *boxes: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        self.starts, stops = np.concatenate([np.transpose(box, (1, 2, 0)) for box in boxes], axis=1)
        self.sides = stops - self.starts
        self.ends = np.cumsum(self.sides.prod(axis=1))
        self.size = int(self.ends[-1])

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        numbers = rng.choice(self.size, count, replace=False)
        box = np.searchsorted(self.ends, numbers, side="right")
        rest, triplets = self.ends[box] - 1 - numbers, self.starts[box]
        for column in range(3):
            rest, offset = np.divmod(rest, self.sides[box, column])
            triplets[:, column] += offset
        return triplets


def _kinds(groups: np.ndarray) -> list[_Kind]:
    """For sorted `groups`: the triplets that span one, two and three, by their middle item."""
    item = np.arange(len(groups))
    start, stop = np.searchsorted(groups, groups), np.searchsorted(groups, groups, side="right")
    middle, before, after = (item, item + 1), (start, item), (item + 1, stop)
    earlier, later = (np.zeros_like(item), start), (stop, np.full_like(item, len(item)))
    return [
        _Kind((before, middle, after)),
        _Kind((before, middle, later), (middle, after, earlier)),  # the outsider comes last
        _Kind((earlier, middle, later)),
    ]


def _share_out(wanted: Sequence[int], available: Sequence[int]) -> list[int]:
    """What is wanted of each kind, with any shortfall made up from the other wanted kinds."""
    given = list(map(min, wanted, available))
    for kind in reversed(range(len(wanted))):
        if wanted[kind]:
            given[kind] = min(available[kind], given[kind] + sum(wanted) - sum(given))
    return given


def _lists(triplets: np.ndarray, people: int, length: int) -> np.ndarray:
    """Deal the triplets in a cycle. Each new showing of one rotates its items by one position."""
    showing, row = np.divmod(np.arange(people * length), len(triplets))
    order = (showing + row) % 3 + 3 * ((showing // 3 + row // 3) % 2)
    return np.take_along_axis(triplets[row], _ORDERS[order], axis=1).reshape(people, length, 3)
