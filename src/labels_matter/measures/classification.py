"""Top-k accuracy, precision and recall, with tied scores sharing their places.

`scores` is images × classes, higher for a likelier class. `truth` is a boolean array of the same
shape, with the same number of true classes in each row: one for each level that the model names.
"""

import numpy as np

from labels_matter.common.errors import InputError, UndefinedError
from labels_matter.measures.vectors import Names, name_rows

TOP_K = (3, 5)


def check_predictions(scores: np.ndarray, truth: np.ndarray, names: Names = None) -> None:
    if scores.ndim != 2 or scores.shape != truth.shape or not scores.size or truth.dtype != bool:
        raise InputError("`scores` and the boolean `truth` must both be images × classes.")
    if np.ptp(truth.sum(axis=1)) or not truth[0].any():
        raise InputError("`truth` must mark the same number of classes, at least one, in each row.")
    broken = np.flatnonzero(np.isnan(scores).any(axis=1))
    if broken.size:
        raise UndefinedError(f"The scores of {name_rows(broken, names)} have NaN.")


def image_values(scores: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    """For each metric, a value per image. Their mean is the metric, and their spread its error.

    A metric that no model could fail, or none could pass, is left out.
    """
    labels, classes = int(truth[0].sum()), truth.shape[1]
    if labels == classes:
        return {}
    values = {"exact": all_in_top(scores, truth, labels)}
    values |= {f"top{k}": all_in_top(scores, truth, k) for k in TOP_K if labels <= k < classes}
    chosen = predictions(scores, labels)
    hits = chosen * truth
    if labels > 1:
        # As many labels are chosen as are true, so precision and recall over samples are equal.
        return values | dict.fromkeys(("precision", "recall"), hits.sum(axis=1) / labels)
    seen = truth.any(axis=0) | chosen.any(axis=0)
    return values | {
        "precision": _macro_average(hits[:, seen], chosen[:, seen]),
        "recall": _macro_average(hits[:, seen], truth[:, seen]),
    }


def all_in_top(scores: np.ndarray, truth: np.ndarray, k: int) -> np.ndarray:
    """Per image, the chance that every true class is among the top k, if ties fall at random."""
    lowest = np.where(truth, scores, np.inf).min(axis=1, keepdims=True)
    level = scores == lowest
    places, tied = k - (scores > lowest).sum(axis=1), level.sum(axis=1)
    needed = (level & truth).sum(axis=1)
    chance = np.ones(len(scores))
    for placed in range(needed.max()):
        rows = needed > placed
        chance[rows] *= np.clip((places[rows] - placed) / (tied[rows] - placed), 0, 1)
    return chance


def predictions(scores: np.ndarray, k: int) -> np.ndarray:
    """Images × classes: the chance that a class is among the top k, if ties fall at random."""
    last = np.partition(scores, -k, axis=1)[:, [-k]]
    above, level = scores > last, scores == last
    return above + level * ((k - above.sum(axis=1)) / level.sum(axis=1))[:, None]


def confusion(scores: np.ndarray, truth: np.ndarray) -> np.ndarray | None:
    """True × predicted counts over the first level's classes, which must be the leading columns.

    None if `truth` does not show where they end.
    """
    true = np.nonzero(truth)[1].reshape(len(truth), -1)
    classes = truth.shape[1]
    if true.shape[1] > 1:
        classes = true[:, 1].min()
        if true[:, 0].max() + 1 != classes:
            return None
    return truth[:, :classes].T @ predictions(scores[:, :classes], 1)


def _macro_average(hits: np.ndarray, out_of: np.ndarray) -> np.ndarray:
    """The mean over classes of hits / out_of (0 for 0 / 0), plus each image's influence on it."""
    totals = out_of.sum(axis=0)
    inverse = np.divide(1, totals, where=totals > 0, out=np.zeros(len(totals)))
    rates = hits.sum(axis=0) * inverse
    return rates.mean() + len(hits) * ((hits - rates * out_of) @ inverse) / len(rates)
