"""The clustering of one run's training and test images, with jackknife replicates."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from labels_matter.analysis.items import (
    blaming,
    fresh_codes,
    fresh_order,
    sample_digest,
    seeded_numbers,
)
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import Run
from labels_matter.io.features import Features, read_features
from labels_matter.io.files import write_text
from labels_matter.measures.clustering import WHY_UNDEFINED, measure_levels
from labels_matter.measures.partition import Partition
from labels_matter.measures.vectors import as_matrix, check_varied
from labels_matter.study.taxonomy import BASIC, Taxonomy

FOLDS = 20
TABLES = {"train": "clustering", "test": "clustering_test"}


def measure_clustering(
    train: Path, test: Path, run: Run, taxonomy: Taxonomy, group_level: str | None, output: Path
) -> None:
    """Write JSON with each set's measures, and their values without each fold of images."""
    measured = {}
    for name, path in {"train": train, "test": test}.items():
        file = read_features(path)
        with blaming(path, run):
            measured[name] = measure_set(file, taxonomy, group_level)
    write_text(output, json.dumps(measured))


def measure_set(file: Features, taxonomy: Taxonomy, group_level: str | None) -> dict[str, Any]:
    levels = {level: np.array(taxonomy.codes(level)) for level in taxonomy.levels}
    # The measure asks what superordinate labels teach beyond themselves. Within coarser groups,
    # those labels alone would separate the categories.
    within = "superordinate" if "superordinate" in levels else group_level
    groups = {BASIC: levels[within]} if within else None
    category, image = fresh_codes(file, taxonomy), file.image[file.fresh]
    digest, measured, undefined = sample_digest(file, fresh_order(file)), {}, []
    try:
        matrix = as_matrix(file.features if file.fresh.all() else file.features[file.fresh])
        check_varied(matrix)
        partition = Partition(category, deal_folds(image, category))
        measured = measure_levels(matrix, partition, levels, groups, image)
    except UndefinedError as error:
        undefined.append(str(error))
    measures = []
    for level, metrics in measured.items():
        for metric, values in metrics.items():
            if np.isfinite(values[0]):
                measures.append((level, metric, *values))
            elif metric in WHY_UNDEFINED:
                undefined.append(f"It has no {metric}: {WHY_UNDEFINED[metric]}.")
    return {"n": len(image), "images": digest, "measures": measures, "undefined": undefined}


def deal_folds(image: np.ndarray, category: np.ndarray) -> np.ndarray:
    """Each image's fold: the same for every run, and with each category spread evenly.

    A category with one image cannot be left out in part, so it means one fold and no interval.
    """
    fold = np.zeros(len(image), int)
    if np.bincount(category).min() > 1:
        fold[np.lexsort((seeded_numbers(image, 1, "folds")[:, 0], category))] = (
            np.arange(len(image)) % FOLDS
        )
    return fold
