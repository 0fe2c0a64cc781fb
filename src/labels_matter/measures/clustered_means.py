"""Means of judgments, with a covariance that covers both who judged and which triplets."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from labels_matter.measures.uncertainty import jackknife_covariance
from labels_matter.measures.vectors import row_blocks

_CHUNK = 1 << 19


class Sample(NamedTuple):
    """The arguments of `clustered_means`."""

    values: np.ndarray
    rows: np.ndarray
    triplet: np.ndarray
    participant: np.ndarray | None = None
    stratum: np.ndarray | None = None
    items: np.ndarray | None = None

    def means(self) -> np.ndarray:
        return _Strata(self.values, self.rows, self.stratum).centres.mean(axis=0)

    def df(self) -> float:
        return clustered_means(self.values[:, :1], *self[1:])[2]


def clustered_means(
    values: np.ndarray,
    rows: np.ndarray,
    triplet: np.ndarray,
    participant: np.ndarray | None,
    stratum: np.ndarray | None = None,
    items: np.ndarray | None = None,
) -> tuple[np.ndarray, tuple[np.ndarray, ...], float]:
    """Each column's mean over `rows` of `values` (judgments × columns), covariances, and their df.

    The first covariance is the best estimate, and any others are floors to a variance.
    The codes have an entry per judgment. With `stratum`, it is the mean of the strata's means.
    The covariance is two-way cluster-robust: by participant, plus by triplet, less by both. With
    few clusters that can be too small, even negative, so the one-way covariances are its floors.
    It is NaN if a stratum has a single triplet, which shows nothing of how triplets differ.

    With `items`, each judgment's three, it also covers another choice of items.
    """
    sample = _Strata(values, rows, stratum)
    means = sample.centres.mean(axis=0)
    triplets = _renumbered(triplet[rows])
    if any(np.ptp(triplets[sample.strata == one]) == 0 for one in range(len(sample.sizes))):
        return means, (np.full((len(means), len(means)), np.nan),), 0
    by_triplet = sample.covariance(triplets)
    covariances, df = [by_triplet], sample.df(triplets)
    if participant is not None:
        people = sample.people(participant)
        by_person = sample.covariance(people)
        by_both = sample.covariance(_renumbered(triplets * (np.int64(people.max()) + 1) + people))
        covariances = [by_triplet + by_person - by_both, by_triplet, by_person]
        df = min(df, sample.df(people))
    if items is not None:
        by_item, count = sample.item_jackknife(items)
        # A triplet leaves with each of its items, so the jackknife holds its variance three times.
        covariances.insert(0, covariances[0] + by_item - 3 * by_triplet)
        df = min(df, count - 1)
    return means, tuple(covariances), df


def _renumbered(codes: np.ndarray) -> np.ndarray:
    order = np.argsort(codes)
    ordered = codes[order]
    numbers = np.zeros(len(codes), np.int32)
    numbers[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1], dtype=np.int32)
    return numbers


class _Strata:
    """Some rows of `values`, in strata of equal weight. They are read a chunk at a time."""

    def __init__(self, values: np.ndarray, rows: np.ndarray, stratum: np.ndarray | None) -> None:
        strata = np.zeros(len(rows), np.int8) if stratum is None else _renumbered(stratum[rows])
        self.values, self.rows, self.strata = values, rows, strata
        self.sizes = np.bincount(strata)
        self.weights = 1 / (len(self.sizes) * self.sizes)
        self.chunks = row_blocks(len(rows), values.shape[1], _CHUNK)
        each = np.arange(len(self.sizes))[:, None]
        sums = sum((strata[c] == each) @ values[rows[c]].astype(np.float64) for c in self.chunks)
        self.centres = sums / self.sizes[:, None]

    def people(self, participant: np.ndarray) -> np.ndarray:
        """Cluster numbers. Where a stratum has one participant, its judgments stand alone."""
        clusters = participant[self.rows]
        for stratum, size in enumerate(self.sizes):
            inside = self.strata == stratum
            if np.ptp(clusters[inside]) == 0:
                clusters = clusters.astype(np.int64)
                clusters[inside] = clusters.max() + 1 + np.arange(size)
        return _renumbered(clusters)

    def df(self, clusters: np.ndarray) -> float:
        """One less than the effective number of clusters, which a few large ones bring down."""
        squares = np.bincount(clusters, self.weights[self.strata]) ** 2
        return max(float(squares.sum() ** 2 / (squares @ squares)) - 1, 1)

    def item_jackknife(self, items: np.ndarray) -> tuple[np.ndarray, int]:
        """The means' covariance from leaving out each item in turn, and the number of items.

        It is NaN if one item is in every judgment.
        """
        size = int(items.max()) + 1
        sums, shares = np.zeros((size, self.values.shape[1])), np.zeros(size)
        for chunk in self.chunks:
            rows, strata = self.rows[chunk], self.strata[chunk]
            entries = (self.weights[strata].repeat(3), items[rows].ravel())
            adding = csc_array((*entries, 3 * np.arange(len(rows) + 1)), (size, len(rows)))
            sums += adding @ (self.values[rows] - self.centres[strata])
            shares += adding.sum(axis=1)
        left = 1 - shares[shares > 0, None]
        shifts = sums[shares > 0] / np.where(left > 1e-9, left, np.nan)
        return jackknife_covariance(shifts.T), len(shifts)

    def covariance(self, clusters: np.ndarray) -> np.ndarray:
        cell = clusters * len(self.sizes) + self.strata
        cell_sizes = np.bincount(cell)
        order = np.argsort(clusters, kind="stable")
        width = self.values.shape[1]
        covariance, unfinished, last = np.zeros((width, width)), np.zeros(width), 0
        for chunk in self.chunks:
            at = order[chunk]
            strata = self.strata[at]
            # A large cluster pulls the mean towards itself, which shrinks its residual (CR2).
            weight = self.weights[strata] / np.sqrt(1 - cell_sizes[cell[at]] / self.sizes[strata])
            adding = csr_array((weight, (clusters[at] - last, np.arange(len(at)))))
            sums = adding @ (self.values[self.rows[at]] - self.centres[strata])
            # The previous chunk's last cluster may go on in this one.
            sums[0] += unfinished
            covariance += sums[:-1].T @ sums[:-1]
            unfinished, last = sums[-1], clusters[at[-1]]
        return covariance + np.outer(unfinished, unfinished)
