"""The paper's Tables 1 and 7.3, and confusion counts, from the scores in test feature files."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from labels_matter.analysis.items import check_same_images, fresh_order, sample_digest
from labels_matter.analysis.measure import Kept, Runs, Sets
from labels_matter.analysis.score_sets import ScoreSet, image_means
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
    digests, runs, cells = {}, {}, []
    for run, path in tests.items():
        file = read_features(path, vectors=False)
        if "scores" not in file.extras:
            continue
        with writer.undefined.noting(path, run):
            runs[run], order = classify(file), fresh_order(file)
            digests[run] = sample_digest(file, order)
            scores, truth, classes = _predictions(file, order)
            if (counts := classification.confusion(scores, truth)) is not None:
                found = np.argwhere(counts)
                cells += [(*run, classes[i], classes[j], counts[i, j]) for i, j in found]
    check_same_images(digests, "test")
    writer.write_scores(list(classification_scores(runs)), COLUMNS)
    writer.write_rows(cells, CONFUSION_COLUMNS, "confusion")


def classify(file: Features) -> dict[str, np.ndarray]:
    """Each metric's value for each image, and the `sizes` of the classes and the outputs."""
    scores, truth, classes = _predictions(file, fresh_order(file))
    sizes = len(classes), int(file.provenance.get("outputs", len(classes)))
    return {**classification.image_values(scores, truth), "sizes": np.array(sizes)}


def classification_scores(runs: Mapping[Run, Mapping[str, np.ndarray]]) -> Iterator[ScoreSet]:
    for metric in dict.fromkeys(key for kept in runs.values() for key in kept if key != "sizes"):
        values = {run: kept[metric] for run, kept in runs.items() if metric in kept}
        named, widths = np.transpose([runs[run]["sizes"] for run in values])
        means = image_means(values, metric, classes=named, outputs=widths)
        # Rounding could otherwise leave a perfect precision a hair above 1.
        yield means.assign(value=means.rows.value.round(12))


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


class OfLabels:
    """Only the features that the heads read have class scores, so it serves epochs, not layers."""

    def of_run(self, sets: Sets) -> Kept:
        return classify(sets["test"]) if "scores" in sets["test"].extras else {}

    def across(self, runs: Runs) -> Iterable[ScoreSet]:
        return classification_scores(runs)
