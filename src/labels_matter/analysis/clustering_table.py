"""The paper's Tables 2 and 7.4: every run's clustering measures, side by side."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis import clustering
from labels_matter.analysis.covariances import Covariances
from labels_matter.analysis.items import Undefined, check_same_images
from labels_matter.analysis.measure import Kept, Runs, Sets, of_each
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import Run, RunFiles
from labels_matter.measures.uncertainty import jackknife_errors
from labels_matter.study.taxonomy import Taxonomy

COLUMNS = ("model", "seed", "level", "n", "metric", "value")


def tabulate_clustering(measured: RunFiles, images: str, writer: TableWriter) -> None:
    """Join what `measure_clustering` found of the `train` or `test` images, by level and metric."""
    results = {run: json.loads(path.read_bytes())[images] for run, path in measured.items()}
    writer.write_scores(clustering_scores(results, images, writer.undefined), COLUMNS)


def clustering_scores(
    results: Mapping[Run, Any], images: str, undefined: Undefined
) -> list[ScoreSet]:
    digests, rows, replicates = {}, defaultdict(list), defaultdict(list)
    for run, result in results.items():
        digests[run] = result["images"]
        undefined.rows += [(*run, reason) for reason in result["undefined"]]
        for level, metric, value, *without_folds in result["measures"]:
            rows[level, metric].append((*run, level, result["n"], metric, value))
            replicates[level, metric].append(without_folds)
    check_same_images(digests, "training" if images == "train" else images)
    return [
        ScoreSet(
            pd.DataFrame(rows[key], columns=COLUMNS),
            Covariances.of_errors(jackknife_errors(np.array(folds))),
            max(len(folds[0]) - 1, 0),
        )
        for key, folds in replicates.items()
    ]


@dataclass
class OfClustering:
    taxonomy: Taxonomy
    group_level: str | None

    def of_run(self, sets: Sets) -> Kept:
        kept = {}
        for name in clustering.TABLES:
            measured = clustering.measure_set(sets[name], self.taxonomy, self.group_level)
            if measured["undefined"] and not measured["measures"]:
                raise UndefinedError(measured["undefined"][0])
            kept[name] = np.array(json.dumps(measured).encode())
        return kept

    def across(self, runs: Runs) -> Iterator[ScoreSet]:
        for name, table in clustering.TABLES.items():
            results = {run: json.loads(text.item()) for run, text in of_each(runs, name).items()}
            for one in clustering_scores(results, name, Undefined()):
                yield one.assign(measure=table)
