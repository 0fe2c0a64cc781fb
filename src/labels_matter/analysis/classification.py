"""The paper's Tables 1 and 7.3, and confusion counts, from the scores in test feature files."""

from collections import defaultdict

import numpy as np

from labels_matter.analysis.items import check_same_images, fresh_order, sample_digest
from labels_matter.analysis.score_sets import image_means
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run, RunFiles
from labels_matter.io.features import Features, read_features
from labels_matter.measures import classification
from labels_matter.measures.vectors import check_varied

COLUMNS = ("model", "seed", "classes", "outputs", "n", "metric", "value")
CONFUSION_COLUMNS = ("model", "seed", "true", "predicted", "count")


def tabulate_classification(tests: RunFiles, writer: TableWriter) -> None:
    """Score every run that has class scores, on the test images that did not leak."""
    values: dict[str, dict[Run, np.ndarray]] = defaultdict(dict)
    digests, sizes, cells = {}, {}, []
    for run, path in tests.items():
        file = read_features(path, vectors=False)
        if "scores" not in file.extras:
            continue
        with writer.undefined.noting(path, run):
            order = fresh_order(file)
            scores, truth, classes = _predictions(file, order)
            digests[run] = sample_digest(file, order)
            sizes[run] = len(classes), int(file.provenance.get("outputs", len(classes)))
            for metric, per_image in classification.image_values(scores, truth).items():
                values[metric][run] = per_image
            if (counts := classification.confusion(scores, truth)) is not None:
                found = np.argwhere(counts)
                cells += [(*run, classes[i], classes[j], counts[i, j]) for i, j in found]
    check_same_images(digests, "test")
    score_sets = []
    for metric, runs in values.items():
        named, widths = np.transpose([sizes[run] for run in runs])
        means = image_means(runs, metric, classes=named, outputs=widths)
        # Rounding could otherwise leave a perfect precision a hair above 1.
        score_sets.append(means.assign(value=means.rows.value.round(12)))
    writer.write_scores(score_sets, COLUMNS)
    writer.write_rows(cells, CONFUSION_COLUMNS, "confusion")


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
