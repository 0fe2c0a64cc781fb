"""How tight and how far apart the clusters of labelled vectors are."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from labels_matter.common.errors import InputError, UndefinedError
from labels_matter.measures.dispersion import Dispersion
from labels_matter.measures.partition import Partition
from labels_matter.measures.silhouette import cosine_sums, euclidean_sums, silhouettes
from labels_matter.measures.vectors import Names, as_matrix, check_rows, check_scale, group_sums

WHY_UNDEFINED = {
    "between": "a label's vectors average to zero, so its centre has no cosine",
    "ratio": "all of each label's vectors point the same way, so `within` is zero",
    "calinski_harabasz": "all of each label's vectors are equal",
    "davies_bouldin": "two labels have the same centre",
}


@dataclass(frozen=True)
class ClusteringQuality:
    """The last four are as in scikit-learn. Higher is better, except where it says otherwise."""

    between: float
    """The mean cosine distance over pairs of centres: 0 to 2."""
    within: float
    """The mean cosine distance from an item to its centre: 0 to 2, lower is better."""
    ratio: float
    """between / within."""
    silhouette: float
    """By Euclidean distance: -1 to 1."""
    silhouette_cosine: float
    calinski_harabasz: float
    davies_bouldin: float
    """Lower is better."""


def clustering_quality(features: ArrayLike, labels: ArrayLike) -> ClusteringQuality:
    """Measure how `features` (items × dimensions) cluster by `labels` (a number or text per item).

    Raises ValueError for a NaN or a zero vector, a missing label, a single label, a label per
    item, and features so degenerate that a measure is undefined.
    """
    matrix = as_matrix(features)
    codes = _label_codes(labels, len(matrix))
    count = codes.max() + 1
    if not 1 < count < len(matrix):
        raise InputError(
            "Clustering needs at least two labels, and fewer labels than items. "
            f"The {len(matrix)} items have {count}."
        )
    partition = Partition(codes, np.zeros_like(codes))
    measured = measure_levels(matrix, partition, {"labels": np.arange(count)})["labels"]
    values = {metric: float(samples[0]) for metric, samples in measured.items()}
    for metric, reason in WHY_UNDEFINED.items():
        if np.isnan(values[metric]):
            raise UndefinedError(f"`{metric}` is undefined: {reason}.")
    return ClusteringQuality(**values)


def measure_levels(
    matrix: np.ndarray,
    partition: Partition,
    levels: Mapping[str, np.ndarray],
    groups: Mapping[str, np.ndarray] | None = None,
    names: Names = None,
) -> dict[str, dict[str, np.ndarray]]:
    """Every measure at every level: its value, then its value without each fold; NaN if undefined.

    A level gives each category's label, as a code. One with a single label, or a label per item,
    is left out. For a level in `groups`, which gives each label's group, the result also holds
    `separation_within_groups`. No fold may hold all of a category, unless it is the only fold.
    """
    check_rows(matrix, names, nonzero=True)
    check_scale(matrix)
    levels = {name: level for name, level in levels.items() if 0 < level.max() < len(matrix) - 1}
    if not levels:
        return {}
    sums = group_sums(matrix, partition.cell, partition.cells)
    unit_sums = group_sums(matrix, partition.cell, partition.cells, unit=True)
    codes = list(levels.values())
    euclidean = silhouettes(euclidean_sums(matrix, partition), partition, codes)
    cosine = silhouettes(cosine_sums(matrix, partition, unit_sums), partition, codes)
    measured = {}
    for number, (name, level) in enumerate(levels.items()):
        dispersion = Dispersion(matrix, partition, level, sums, unit_sums)
        measured[name] = {
            "between": dispersion.between(),
            "within": dispersion.within(),
            "ratio": dispersion.ratio(),
            "silhouette": euclidean[number],
            "silhouette_cosine": cosine[number],
            "calinski_harabasz": dispersion.calinski_harabasz(),
            "davies_bouldin": dispersion.davies_bouldin(),
        }
        if groups and name in groups:
            separation = dispersion.ratio_within_groups(groups[name])
            measured[name]["separation_within_groups"] = separation
    return measured


def _label_codes(labels: ArrayLike, items: int) -> np.ndarray:
    # As objects, so that 1 and "1" stay two labels and NaN does not become the text "nan".
    given = np.asarray(labels, dtype=object)
    if given.shape != (items,):
        raise InputError(f"There must be a label for each of the {items} items, not {given.shape}.")
    codes: dict[object, int] = {}
    try:
        coded = np.array([codes.setdefault(label, len(codes)) for label in given])
        missing = [code for label, code in codes.items() if label is None or label != label]
    except TypeError as error:
        raise InputError(f"Each label must be a number or text: {error}") from error
    if missing:
        raise InputError(f"The label of row {np.argmax(coded == missing[0])} is missing.")
    return coded
