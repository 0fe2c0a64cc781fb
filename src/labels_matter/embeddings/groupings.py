"""Putting categories into groups: by clustering their vectors, or at random."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.measures.vectors import check_rows, unit_rows


def clustered(vectors: np.ndarray, basic: Sequence[str], groups: int) -> list[str]:
    """Each category's group, by Ward's method on unit vectors, so finer groups nest in coarser.

    A group is named after its most central category.
    """
    from scipy.cluster.hierarchy import cut_tree, ward

    check_rows(vectors, basic, nonzero=True)
    unit = unit_rows(vectors)
    _check_count(groups, len(np.unique(unit.round(9), axis=0)), "categories with their own vector")
    group = cut_tree(ward(unit), groups)[:, 0]
    centres = np.array([unit[group == one].mean(axis=0) for one in range(groups)])
    central = np.vecdot(unit, centres[group]).round(9)
    names = [basic[int(np.where(group == one, central, -2).argmax())] for one in range(groups)]
    return [names[one] for one in group]


def evenly(count: int, groups: int) -> list[str]:
    _check_count(groups, count, "categories")
    return [str(row % groups) for row in range(count)]


def dealt(like: Sequence[str], seed: int, level: str) -> list[str]:
    """Groups of the sizes of those in `like`, at random. Each `level` has draws of its own."""
    sizes = sorted(Counter(like).values(), reverse=True)
    labels = [f"group {number}" for number, size in enumerate(sizes, 1) for _ in range(size)]
    entropy = int.from_bytes(hashlib.sha256(f"{seed} {level}".encode()).digest()[:8])
    draws, can_differ = np.random.default_rng(entropy), 1 < len(sizes) < len(like)
    while True:
        drawn = draws.permutation(labels).tolist()
        if not can_differ or len({*zip(drawn, like, strict=True)}) > len(sizes):
            return drawn


def _check_count(groups: int, most: int, what: str) -> None:
    if groups > most:
        raise InputError(f"{groups} groups cannot be made of {most} {what}.")
