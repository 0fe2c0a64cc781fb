"""A vector per category, made in each of the ways that the triplet table compares."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from labels_matter.analysis import items
from labels_matter.common import representations as names
from labels_matter.common.errors import InputError, UndefinedError
from labels_matter.images.exemplars import find_exemplars
from labels_matter.io.features import read_features
from labels_matter.io.files import written_aside
from labels_matter.measures.vectors import as_matrix, check_rows, group_means, name_rows
from labels_matter.study.taxonomy import Taxonomy

_TEST_RESAMPLES, _RESAMPLES = "test_resamples", 50


@dataclass(frozen=True)
class Prototypes:
    """`vectors` maps a representation to draws × categories × dimensions, in the order of `basic`.

    A representation in which nothing is drawn at random has one draw. `test_resamples` are test
    prototypes of images drawn again with replacement, or empty where there are no images.
    """

    basic: tuple[str, ...]
    vectors: Mapping[str, np.ndarray]
    test_resamples: np.ndarray


class _Images:
    """A feature file whose rows are known to cover the taxonomy's categories."""

    def __init__(self, path: Path, taxonomy: Taxonomy) -> None:
        file = read_features(path)
        self.vectors, self.image, self.fresh = file.features, file.image, file.fresh
        with items.blaming(path):
            self.codes = items.category_codes(file, taxonomy)
            items.id_order(file)
            matrix = as_matrix(file.features)
            self.counts = np.bincount(items.fresh_codes(file, taxonomy))
        check_rows(matrix, file.image, nonzero=False)

    def means(self) -> np.ndarray:
        return group_means(self.vectors, self.codes, self.fresh)[None]

    def drawn_means(self, sizes: np.ndarray, draws: int, purpose: str) -> np.ndarray:
        """Means of `sizes` images per category, or of all where there are fewer."""
        means = np.empty((draws, len(sizes), self.vectors.shape[1]), np.float32)
        for code, size in enumerate(sizes):
            rows = np.flatnonzero(self.fresh & (self.codes == code))
            picks = rows[
                items.seeded_numbers(self.image[rows], draws, purpose).argsort(axis=0)[:size]
            ]
            for draw, picked in enumerate(picks.T):
                means[draw, code] = self.vectors[picked].mean(axis=0, dtype=np.float64)
        return means

    def resampled_means(self) -> np.ndarray:
        """A bootstrap of `means`. Of n images it draws n - 1, for an unbiased variance."""
        means = np.empty((_RESAMPLES, len(self.counts), self.vectors.shape[1]), np.float32)
        for code in range(means.shape[1]):
            rows = np.flatnonzero(self.fresh & (self.codes == code))
            rows = rows[self.image[rows].argsort()]
            ids = self.image[rows[1:] if rows[1:].size else rows]
            picks = items.seeded_numbers(ids, _RESAMPLES, "resamples")
            drawn = (picks.T % len(rows)).astype(int)
            counts = np.array([np.bincount(one, minlength=len(rows)) for one in drawn])
            means[:, code] = (counts / len(picks)) @ self.vectors[rows]
        return means


def make_prototypes(
    train: Path | None,
    test: Path | None,
    categories: Path | None,
    taxonomy: Taxonomy,
    draws: int,
    output: Path,
) -> None:
    """Write every representation that the given feature files allow.

    `categories` has a row per category, which stands for all three of the paper's representations.
    Where features are not finite, the file holds the reason instead.
    """
    with written_aside(output) as aside, h5py.File(aside, "w", locking=False) as file:
        file.create_dataset("basic", data=taxonomy.basic, dtype=h5py.string_dtype())
        try:
            for name, values in _representations(train, test, categories, taxonomy, draws).items():
                file[name] = values.astype(np.float32)
        except UndefinedError as error:
            file.attrs["undefined"] = str(error)


def _representations(
    train: Path | None, test: Path | None, categories: Path | None, taxonomy: Taxonomy, draws: int
) -> dict[str, np.ndarray]:
    vectors = {}
    ones = np.ones(len(taxonomy.basic), int)
    if categories is not None:
        table = _Images(categories, taxonomy)
        repeated = np.flatnonzero(table.counts > 1)
        if repeated.size:
            raise InputError(
                f"{categories} has more than one row for {name_rows(repeated, taxonomy.basic)}."
            )
        vectors = dict.fromkeys(names.PAPER_REPRESENTATIONS, table.means())
    if test is not None:
        tested = _Images(test, taxonomy)
        vectors[names.TEST_PROTOTYPES] = tested.means()
        vectors[_TEST_RESAMPLES] = tested.resampled_means()
        if "exemplar" in taxonomy.ids:
            with items.blaming(test):
                basic = np.array(taxonomy.basic)[tested.codes]
                rows = find_exemplars(taxonomy, tested.image.tolist(), basic.tolist())
            vectors[names.SINGLE_EXEMPLARS] = tested.vectors[list(rows)][None]
        else:
            vectors[names.SINGLE_EXEMPLARS] = tested.drawn_means(ones, draws, "exemplars")
    if train is not None:
        trained = _Images(train, taxonomy)
        vectors[names.TRAINING_PROTOTYPES] = trained.means()
        vectors[names.TRAINING_PROTOTYPES_ONE] = trained.drawn_means(ones, draws, "one")
        if test is not None:
            few = trained.drawn_means(tested.counts, draws, "few")
            vectors[names.TRAINING_PROTOTYPES_FEW] = few
    return vectors


def load_prototypes(path: Path) -> Prototypes:
    with h5py.File(path, "r", locking=False) as file:
        if "undefined" in file.attrs:
            raise UndefinedError(file.attrs["undefined"])
        return Prototypes(
            tuple(file["basic"].asstr("utf-8")[()]),
            {name: file[name][()] for name in names.OF_CATEGORIES if name in file},
            file[_TEST_RESAMPLES][()] if _TEST_RESAMPLES in file else np.empty(0),
        )
