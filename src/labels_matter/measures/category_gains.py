"""How much categories vary, how well their prototypes classify, and how the two go together."""

import numpy as np

from labels_matter.measures.intervals import Estimate
from labels_matter.measures.uncertainty import jackknife_covariance
from labels_matter.measures.vectors import group_sums, row_blocks, unit_rows


def variability(vectors: np.ndarray, codes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each category's mean cosine distance from its images to its centre."""
    directions = group_sums(vectors, codes, len(centres), unit=True)
    return 1 - np.vecdot(directions, unit_rows(centres)) / np.bincount(codes)


def prototype_credit(
    vectors: np.ndarray, codes: np.ndarray, sums: np.ndarray, leave_out: bool = False
) -> np.ndarray:
    """Per image: 1 if its own category's prototype is the nearest by cosine. Ties share the 1.

    `sums` has each category's summed training vectors. With `leave_out`, `vectors` are those
    training vectors, and each is taken out of its own prototype.
    """
    prototypes, earned = unit_rows(sums), np.empty(len(vectors))
    for rows in row_blocks(*vectors.shape):
        units, own = unit_rows(vectors[rows]), (np.arange(rows.stop - rows.start), codes[rows])
        cosines = units @ prototypes.T
        if leave_out:
            others = sums[codes[rows]] - vectors[rows]
            lengths = np.linalg.norm(others, axis=1)
            alone = np.full(len(units), -np.inf)
            cosines[own] = np.divide(np.vecdot(units, others), lengths, alone, where=lengths > 0)
        nearest = cosines >= cosines.max(axis=1, keepdims=True) - 1e-12
        earned[rows] = nearest[own] / nearest.sum(axis=1)
    return earned


def correlation(measures: np.ndarray) -> tuple[float, float, float, float]:
    """The correlation across categories of two measures, its 95% interval, and the seeds it needs.

    `measures` is seeds × measures × categories, and is averaged over seeds. Measures after the
    first two are held equal (a partial correlation). The variance of Fisher's z covers the
    sampling of categories, and a jackknife adds that of the seeds. NaN where it is undefined.
    """
    seeds, count, categories = measures.shape
    z, df = _fisher_z(measures.mean(axis=0)), categories - count - 1
    if df < 1:
        return float(np.tanh(z)), np.nan, np.nan, np.inf
    of_seeds = 0.0
    if seeds > 1:
        without = [_fisher_z(np.delete(measures, seed, 0).mean(axis=0)) for seed in range(seeds)]
        of_seeds = jackknife_covariance(np.array([without])).item()
    variance = 1 / df + of_seeds
    estimate = Estimate(z, np.sqrt(variance), np.inf, seeds, of_seeds / variance)
    value, low, high = np.tanh([z, *estimate.interval()]).tolist()
    return value, low, high, estimate.seeds_needed()


def _fisher_z(measures: np.ndarray) -> float:
    pair, held = measures[:2].T, np.vstack([np.ones(measures.shape[1]), measures[2:]]).T
    residuals = pair - held @ np.linalg.lstsq(held, pair)[0]
    lengths = np.linalg.norm(residuals, axis=0)
    if lengths.min() < 1e-12:
        return np.nan
    r = residuals[:, 0] @ residuals[:, 1] / lengths.prod()
    return float(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)))
