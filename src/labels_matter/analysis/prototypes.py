"""A vector per category, made in each of the ways that the triplet table compares."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from labels_matter.analysis.items import (
    blaming,
    category_codes,
    fresh_codes,
    id_order,
    seeded_numbers,
)
from labels_matter.analysis.representations import (
    OF_CATEGORIES,
    PAPER_REPRESENTATIONS,
    SINGLE_EXEMPLARS,
    TEST_PROTOTYPES,
    TRAINING_PROTOTYPES,
    TRAINING_PROTOTYPES_FEW,
    TRAINING_PROTOTYPES_ONE,
)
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


@dataclass(frozen=True)
class _Images:
    """A feature file whose rows are known to cover the taxonomy's categories."""

    vectors: np.ndarray
    image: np.ndarray
    codes: np.ndarray
    fresh: np.ndarray

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.fresh])

    def means(self) -> np.ndarray:
        return group_means(self.vectors, self.codes, self.fresh)[None]

    def drawn_means(self, sizes: np.ndarray, draws: int, purpose: str) -> np.ndarray:
        """Means of `sizes` images per category, or of all where there are fewer."""
        means = np.empty((draws, len(sizes), self.vectors.shape[1]), np.float32)
        for code, size in enumerate(sizes):
            rows = np.flatnonzero(self.fresh & (self.codes == code))
            picks = rows[seeded_numbers(self.image[rows], draws, purpose).argsort(axis=0)[:size]]
            for draw, picked in enumerate(picks.T):
                means[draw, code] = self.vectors[picked].mean(axis=0, dtype=np.float64)
        return means

    def resampled_means(self) -> np.ndarray:
        """A bootstrap of `means`. Of n images it draws n - 1, for an unbiased variance."""
        means = np.empty((_RESAMPLES, len(self.counts()), self.vectors.shape[1]), np.float32)
        for code in range(means.shape[1]):
            rows = np.flatnonzero(self.fresh & (self.codes == code))
            rows = rows[self.image[rows].argsort()]
            picks = seeded_numbers(
                self.image[rows[1:] if rows[1:].size else rows], _RESAMPLES, "resamples"
            )
            counts = np.array(
                [np.bincount(one, minlength=len(rows)) for one in (picks.T % len(rows)).astype(int)]
            )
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
        table = _read(categories, taxonomy)
        repeated = np.flatnonzero(table.counts() > 1)
        if repeated.size:
            raise InputError(
                f"{categories} has more than one row for {name_rows(repeated, taxonomy.basic)}."
            )
        vectors = dict.fromkeys(PAPER_REPRESENTATIONS, table.means())
    if test is not None:
        tested = _read(test, taxonomy)
        vectors[TEST_PROTOTYPES] = tested.means()
        vectors[_TEST_RESAMPLES] = tested.resampled_means()
        if "exemplar" in taxonomy.ids:
            with blaming(test):
                basic = np.array(taxonomy.basic)[tested.codes]
                rows = find_exemplars(taxonomy, tested.image.tolist(), basic.tolist())
            vectors[SINGLE_EXEMPLARS] = tested.vectors[list(rows)][None]
        else:
            vectors[SINGLE_EXEMPLARS] = tested.drawn_means(ones, draws, "exemplars")
    if train is not None:
        trained = _read(train, taxonomy)
        vectors[TRAINING_PROTOTYPES] = trained.means()
        vectors[TRAINING_PROTOTYPES_ONE] = trained.drawn_means(ones, draws, "one")
        if test is not None:
            vectors[TRAINING_PROTOTYPES_FEW] = trained.drawn_means(tested.counts(), draws, "few")
    return vectors


def load_prototypes(path: Path) -> Prototypes:
    with h5py.File(path, "r", locking=False) as file:
        if "undefined" in file.attrs:
            raise UndefinedError(file.attrs["undefined"])
        return Prototypes(
            tuple(file["basic"].asstr("utf-8")[()]),
            {name: file[name][()] for name in OF_CATEGORIES if name in file},
            file[_TEST_RESAMPLES][()] if _TEST_RESAMPLES in file else np.empty(0),
        )


def _read(path: Path, taxonomy: Taxonomy) -> _Images:
    features = read_features(path)
    with blaming(path):
        codes = category_codes(features, taxonomy)
        id_order(features)
        matrix = as_matrix(features.features)
        fresh_codes(features, taxonomy)
    check_rows(matrix, features.image, nonzero=False)
    return _Images(features.features, features.image, codes, features.fresh)
