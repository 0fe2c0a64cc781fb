"""A vector per category, made in each of the ways that the triplet table compares.

The draws can be many times as large as the features, and are quick to make, so none is stored.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labels_matter.analysis import items
from labels_matter.common import representations as names
from labels_matter.images.exemplars import find_exemplars
from labels_matter.io.features import read_features
from labels_matter.measures.vectors import group_means, members
from labels_matter.study.taxonomy import Taxonomy

_RESAMPLES = 50


class Drawn(NamedTuple):
    """`vectors` is draws × categories × dimensions, with one draw where nothing is random.

    `resamples` are the same of images drawn again with replacement, for test prototypes alone.
    """

    representation: str
    vectors: np.ndarray
    resamples: np.ndarray | tuple[()] = ()


def draw_representations(
    prototypes: np.ndarray, features: Mapping[str, Path | None], taxonomy: Taxonomy, draws: int
) -> Iterator[Drawn]:
    """`features` are the files that the training `prototypes` were made from, and so are checked.

    Without images, the prototypes stand for all three of the paper's representations.
    """
    train, test = features["train"], features["test"]
    if not (train and test):
        yield from (Drawn(name, prototypes[None]) for name in names.PAPER_REPRESENTATIONS)
        return
    yield Drawn(names.TRAINING_PROTOTYPES, prototypes[None])
    tested, ones = _Images(test, taxonomy), np.ones(len(taxonomy.basic), int)
    yield Drawn(names.TEST_PROTOTYPES, tested.means(), tested.resampled_means())
    if "exemplar" in taxonomy.ids:
        with items.blaming(test):
            basic = np.array(taxonomy.basic)[tested.codes]
            rows = find_exemplars(taxonomy, tested.image.tolist(), basic.tolist())
        yield Drawn(names.SINGLE_EXEMPLARS, tested.vectors[list(rows)][None].astype(np.float32))
    else:
        yield Drawn(names.SINGLE_EXEMPLARS, tested.drawn_means(ones, draws, "exemplars"))
    trained, few = _Images(train, taxonomy), np.array([len(rows) for rows in tested.rows])
    yield Drawn(names.TRAINING_PROTOTYPES_FEW, trained.drawn_means(few, draws, "few"))
    yield Drawn(names.TRAINING_PROTOTYPES_ONE, trained.drawn_means(ones, draws, "one"))


class _Images:
    """A feature file. `rows` has each category's fresh images, in order of id."""

    def __init__(self, path: Path, taxonomy: Taxonomy) -> None:
        file = read_features(path)
        self.vectors, self.image, self.fresh = file.features, file.image, file.fresh
        self.codes = items.category_codes(file, taxonomy)
        order = items.fresh_order(file)
        self.rows = [order[one] for one in members(self.codes[order], len(taxonomy.basic))]

    def means(self) -> np.ndarray:
        return group_means(self.vectors, self.codes, self.fresh)[None].astype(np.float32)

    def drawn_means(self, sizes: np.ndarray, draws: int, purpose: str) -> np.ndarray:
        """Means of `sizes` images per category, or of all where there are fewer."""
        numbers = _seeded_numbers(tuple(self.image.tolist()), draws, purpose)
        means = np.empty((draws, len(sizes), self.vectors.shape[1]), np.float32)
        for code, (rows, size) in enumerate(zip(self.rows, sizes, strict=True)):
            picks = numbers[rows].argsort(axis=0)[:size].T
            means[:, code] = self._sums(rows, picks) / picks.shape[1]
        return means

    def resampled_means(self) -> np.ndarray:
        """A bootstrap of `means`. Of n images it draws n - 1, for an unbiased variance."""
        numbers = _seeded_numbers(tuple(self.image.tolist()), _RESAMPLES, "resamples")
        means = np.empty((_RESAMPLES, len(self.rows), self.vectors.shape[1]), np.float32)
        for code, rows in enumerate(self.rows):
            picks = (numbers[rows[1:] if rows[1:].size else rows].T % len(rows)).astype(int)
            means[:, code] = self._sums(rows, picks) / picks.shape[1]
        return means

    def _sums(self, rows: np.ndarray, picks: np.ndarray) -> np.ndarray:
        """For each row of `picks`, the sum of the vectors at those places in `rows`."""
        used = np.unique(picks)
        counts = np.zeros((len(picks), len(used)))
        np.add.at(counts, (np.arange(len(picks))[:, None], np.searchsorted(used, picks)), 1)
        return counts @ self.vectors[rows[used]]


@lru_cache(maxsize=4)
def _seeded_numbers(image: tuple[str, ...], count: int, purpose: str) -> np.ndarray:
    """Every run has the same images, so these are worked out once."""
    return items.seeded_numbers(np.array(image), count, purpose)
