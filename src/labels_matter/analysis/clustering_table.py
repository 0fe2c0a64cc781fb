"""The paper's Tables 2 and 7.4: every run's clustering measures, side by side."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis.items import check_same_images
from labels_matter.analysis.score_sets import ScoreSet, write_score_sets
from labels_matter.common.runs import Run
from labels_matter.measures.uncertainty import jackknife_covariance

COLUMNS = ("model", "seed", "level", "n", "metric", "value")


def tabulate_clustering(
    measured: Mapping[Run, Path], table: Path, sampling: Path, test_table: Path, test_sampling: Path
) -> None:
    """Join the files that `measure_clustering` wrote, with a score set per level and metric."""
    results = {run: json.loads(path.read_bytes()) for run, path in measured.items()}
    _write({run: one["train"] for run, one in results.items()}, "training", table, sampling)
    _write({run: one["test"] for run, one in results.items()}, "test", test_table, test_sampling)


def _write(results: Mapping[Run, Any], images: str, table: Path, sampling: Path) -> None:
    check_same_images({run: result["images"] for run, result in results.items()}, images)
    rows, replicates = defaultdict(list), defaultdict(list)
    for run, result in results.items():
        for measure in result["measures"]:
            level, metric = key = measure["level"], measure["metric"]
            rows[key].append((*run, level, result["n"], metric, measure["value"]))
            replicates[key].append(measure["replicates"])
    score_sets = [
        ScoreSet(
            pd.DataFrame(rows[key], columns=COLUMNS),
            jackknife_covariance(np.array(folds)),
            max(len(folds[0]) - 1, 0),
        )
        for key, folds in replicates.items()
    ]
    undefined = [row for result in results.values() for row in result["undefined"]]
    write_score_sets(score_sets, table, sampling, COLUMNS, undefined)
