"""Representational similarity: do two sets of dissimilarities rise and fall together?

Dissimilarities are passed as the upper triangle of their matrix, row by row.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from labels_matter.common.errors import InputError, UndefinedError
from labels_matter.measures.odd_one_out import similarity_matrix
from labels_matter.measures.vectors import Names, as_matrix, check_rows, name_rows, row_blocks

Distance = Literal["cosine", "correlation", "euclidean"]
Comparison = Literal["spearman", "pearson"]

# Distances are rounded to this many digits, so that rounding errors do not rank equal ones.
_DIGITS = 12
# A resample whose standardised dissimilarities vary less than this has no correlation.
_FLAT = 1e-4


class Resampled(NamedTuple):
    """A correlation, and its value in each resample (NaN in one that has too few items)."""

    value: float
    replicates: np.ndarray


def upper_triangle(matrices: np.ndarray) -> np.ndarray:
    return matrices[..., _above_diagonal(matrices.shape[-1])]


def dissimilarities(
    vectors: ArrayLike, distance: Distance = "cosine", names: Names = None
) -> np.ndarray:
    """The distance between each pair of rows; `euclidean` as a share of the largest."""
    matrix = as_matrix(vectors)
    if distance == "euclidean":
        squares = -upper_triangle(similarity_matrix(matrix, "euclidean", names))
        return np.sqrt(np.round(squares / (squares.max() or 1), _DIGITS).clip(min=0))
    if distance == "correlation":
        check_rows(matrix, names, nonzero=False)
        flat = np.flatnonzero(matrix.max(axis=1) == matrix.min(axis=1))
        if flat.size:
            raise UndefinedError(
                f"The vector of {name_rows(flat, names)} is constant, so it has no correlation."
            )
        matrix = matrix - matrix.mean(axis=1, keepdims=True, dtype=np.float64)
    return np.round(1 - upper_triangle(similarity_matrix(matrix, "cosine", names)), _DIGITS)


def standardised(values: np.ndarray, comparison: Comparison = "spearman") -> np.ndarray:
    """`values`, or their ranks, with mean 0 and variance 1: a mean product is a correlation."""
    if not np.isfinite(values).all():
        raise InputError("The dissimilarities have NaN or infinity.")
    if len(values) < 3 or values.min() == values.max():
        raise UndefinedError(
            "A correlation needs three or more items that are not all equally far apart."
        )
    if comparison == "spearman":
        _, position, ties = np.unique(values, return_inverse=True, return_counts=True)
        values = (np.cumsum(ties) - ties / 2)[position]
    centred = values - values.mean(dtype=np.float64)
    return centred / centred.std()


def centred_kernel(vectors: ArrayLike, names: Names = None) -> np.ndarray:
    """The centred linear kernel as a vector, scaled so that a mean product of two is their CKA.

    This is the linear CKA of Kornblith et al. (2019), from 0 to 1.
    """
    matrix = as_matrix(vectors)
    check_rows(matrix, names, nonzero=False)
    if (matrix == matrix[0]).all():
        raise UndefinedError("All the vectors are equal, so they have no CKA.")
    kernel = similarity_matrix(matrix - matrix.mean(axis=0, dtype=np.float64), "dot")
    kernel /= kernel.diagonal().max()
    cells = np.concatenate([np.sqrt(2) * upper_triangle(kernel), kernel.diagonal()])
    return cells / np.sqrt(np.mean(cells**2))


def mean_products(rows: Sequence[np.ndarray]) -> np.ndarray:
    """The mean product of each pair of long rows."""
    products = np.zeros((len(rows), len(rows)))
    for columns in row_blocks(len(rows[0]), len(rows)):
        block = np.array([row[columns] for row in rows], np.float64)
        products += block @ block.T
    return products / len(rows[0])


class Target:
    """People's dissimilarity matrices (people × items × items), for models to be compared with.

    Every comparison uses the same `draws` resamples of items and of people, so they pair up.
    Dissimilarities are ranked once. A resample then weights each pair of items by how often both
    were drawn, which makes all the resamples one matrix product. A pair of an item with its own
    copy is left out, since any model gets it right. So is a pair that anyone lacks (NaN).
    """

    def __init__(
        self, rdms: np.ndarray, comparison: Comparison, draws: int, rng: np.random.Generator
    ) -> None:
        people, items, _ = rdms.shape
        self.comparison = comparison
        self._scored = _above_diagonal(items) & ~np.isnan(rdms).any(axis=0)
        self.pairs = int(self._scored.sum())
        self.people = np.array([standardised(rdm[self._scored], comparison) for rdm in rdms])
        self.item_counts = _counts(items, draws, rng).astype(np.float32)
        self.person_shares = _counts(people, draws, rng) / people
        self._pairs_drawn = self._sums(np.ones(self.pairs))
        self._moments = [self._mean_and_spread(person) for person in self.people]

    @property
    def df(self) -> int:
        """One less than the number of items or of people, whichever resampled set is smaller."""
        people, items = len(self.people), len(self._scored)
        return (min(people, items) if people > 1 else items) - 1

    def compare(self, model: np.ndarray) -> Resampled:
        """The mean over people of their correlation with the model's dissimilarities."""
        scored = model[upper_triangle(self._scored)]
        values, replicates = self._correlate(scored, range(len(self.people)))
        return Resampled(float(values.mean()), (self.person_shares.T * replicates).sum(axis=0))

    def ceilings(self) -> tuple[Resampled, Resampled]:
        """The lower and upper noise ceilings (Nili et al., 2014), given two or more people.

        Each person is compared with the mean of the others, then with the mean of all.
        """
        total, everyone = self.people.sum(axis=0), range(len(self.people))
        # Rounded, so that pairs whose ranks have the same sum stay tied.
        apart = [self._correlate(np.round(total - self.people[p], 10), [p]) for p in everyone]
        lower = [np.concatenate(part) for part in zip(*apart, strict=True)]
        upper = self._correlate(np.round(total, 10), everyone)
        low, high = (
            Resampled(float(values.mean()), replicates.mean(axis=0) + shift)
            for (values, replicates), shift in zip((lower, upper), self._pool_shifts(), strict=True)
        )
        return low, high

    def _pool_shifts(self) -> np.ndarray:
        """How each resample of people moves the two ceilings: 2 × draws.

        Other people make another mean to be compared with. Short of ranking that mean again, its
        correlations follow from those between people.
        """
        between = self.people @ self.people.T / self.people.shape[1]
        shares = np.vstack([np.full(len(between), 1 / len(between)), self.person_shares])
        with_all = shares @ between
        pooled = np.vecdot(with_all, shares)[:, None]
        # A person's own copies are all left out of the mean of the others.
        others = pooled - 2 * shares * with_all + shares**2
        with_others = (with_all - shares) / np.sqrt(np.where(others > _FLAT**2, others, np.nan))
        ceilings = np.array([np.vecdot(shares, with_others), np.sqrt(pooled[:, 0].clip(min=0))])
        # A resample of one person's copies has no others, and leaves the lower ceiling unmoved.
        return np.nan_to_num(ceilings[:, 1:] - ceilings[:, :1])

    def _correlate(self, model: np.ndarray, people: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
        """Per person, the correlation and its value in each resample of items."""
        scores = standardised(model, self.comparison)
        mean, spread = self._mean_and_spread(scores)
        values, replicates = [], []
        for person in people:
            products = scores * self.people[person]
            their_mean, their_spread = self._moments[person]
            values.append(products.mean())
            replicates.append((self._means(products) - mean * their_mean) / (spread * their_spread))
        return np.array(values), np.array(replicates)

    def _mean_and_spread(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = self._means(scores)
        variance = self._means(scores**2) - mean**2
        return mean, np.sqrt(np.where(variance > _FLAT, variance, np.nan))

    def _means(self, per_pair: np.ndarray) -> np.ndarray:
        """The mean of a value per pair of items, in each resample."""
        return self._sums(per_pair) / np.where(self._pairs_drawn > 0, self._pairs_drawn, np.nan)

    def _sums(self, per_pair: np.ndarray) -> np.ndarray:
        matrix = np.zeros(self._scored.shape, np.float32)
        matrix[self._scored] = per_pair
        return np.vecdot(self.item_counts @ matrix, self.item_counts).astype(np.float64)


def _counts(units: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """How often each unit is drawn, in resamples with replacement: draws × units."""
    return rng.multinomial(units, np.full(units, 1 / units), draws)


def _above_diagonal(items: int) -> np.ndarray:
    return ~np.tri(items, dtype=bool)
