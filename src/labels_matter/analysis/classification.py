"""The paper's Tables 1 and 7.3, and confusion counts, from the scores in test feature files."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from labels_matter.analysis.items import check_same_images, fresh_order, sample_digest
from labels_matter.analysis.score_sets import ScoreSet, write_score_sets
from labels_matter.analysis.undefined import Undefined
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.features import Features, read_features
from labels_matter.io.tables import write_table
from labels_matter.measures import classification
from labels_matter.measures.uncertainty import mean_covariance
from labels_matter.measures.vectors import check_varied

COLUMNS = ("model", "seed", "classes", "outputs", "n", "metric", "value")
CONFUSION_COLUMNS = ("model", "seed", "true", "predicted", "count")


def tabulate_classification(
    tests: Mapping[Run, Path], table: Path, sampling: Path, confusion: Path
) -> None:
    """Score every run that has class scores, on the test images that did not leak."""
    rows, values = defaultdict(list), defaultdict(list)
    digests, cells, undefined = {}, [], Undefined()
    for run, path in tests.items():
        file = read_features(path, vectors=False)
        if "scores" not in file.extras:
            continue
        scores = None
        with undefined.noting(path, run):
            order = fresh_order(file)
            scores, truth, classes = _predictions(file, order)
        if scores is None:
            continue
        digests[run] = sample_digest(file, order)
        outputs = int(file.provenance.get("outputs", len(classes)))
        for metric, per_image in classification.image_values(scores, truth).items():
            # Rounding could otherwise leave a perfect precision a hair above 1.
            value = round(per_image.mean(), 12)
            rows[metric].append((*run, len(classes), outputs, len(order), metric, value))
            values[metric].append(per_image)
        counts = classification.confusion(scores, truth)
        if counts is not None:
            cells += [(*run, classes[i], classes[j], counts[i, j]) for i, j in np.argwhere(counts)]
    check_same_images(digests, "test")
    score_sets = [
        ScoreSet(
            pd.DataFrame(rows[metric], columns=COLUMNS),
            mean_covariance(np.array(per_image)),
            len(per_image[0]) - 1,
        )
        for metric, per_image in values.items()
    ]
    write_score_sets(score_sets, table, sampling, COLUMNS, undefined.rows)
    write_table(pd.DataFrame(cells, columns=CONFUSION_COLUMNS), confusion)


def _predictions(file: Features, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    if not {"truth", "classes"} <= file.extras.keys():
        raise InputError("`scores` needs `truth` and `classes` beside it.")
    scores, truth, classes = (file.extras[name] for name in ("scores", "truth", "classes"))
    if scores.shape != (len(file.image), len(classes)):
        raise InputError("`scores` must have a row per image, and a column for each of `classes`.")
    classification.check_predictions(scores, truth, file.image)
    if not rows.size:
        raise InputError("Every test image is a near-duplicate of a training image.")
    check_varied(scores[rows])
    return scores[rows], truth[rows], classes.tolist()
