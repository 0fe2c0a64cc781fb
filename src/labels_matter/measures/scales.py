"""Each metric's range, and the scale on which its values are compared."""

from math import inf
from typing import Literal, NamedTuple


class Scale(NamedTuple):
    """`log` is for positive measures, whose spread grows with their size.

    A `share` is a proportion that has been shifted and stretched, as a share of the ceiling is.
    """

    kind: Literal["linear", "proportion", "share", "log"] = "linear"
    least: float = -inf
    most: float = inf


_METRICS = {
    Scale("proportion", 0, 1): (
        *("accuracy", "exact", "top3", "top5", "precision", "recall", "prototype_accuracy"),
    ),
    Scale("linear", -1, 1): ("silhouette", "silhouette_cosine", "spearman", "pearson", "stability"),
    Scale("log", 0, 2): ("between", "within"),
    Scale("log", 0, inf): (
        *("ratio", "calinski_harabasz", "davies_bouldin"),
        *("separation_within_groups", "reconstruction_error"),
    ),
}
SCALES = {metric: scale for scale, metrics in _METRICS.items() for metric in metrics}
