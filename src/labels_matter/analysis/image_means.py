"""The table of a measure that has a value for each test image."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from labels_matter.analysis.items import check_same_images, fresh_order, sample_digest
from labels_matter.analysis.measure import FeatureFiles, ImageMeasure, Kept, Runs, Sets, of_each
from labels_matter.analysis.score_sets import ScoreSet, image_means
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.runs import Run
from labels_matter.io.features import Features, read_features
from labels_matter.measures.vectors import check_rows, check_varied
from labels_matter.study.taxonomy import Taxonomy


def tabulate_image_means(measure: ImageMeasure, files: FeatureFiles, writer: TableWriter) -> None:
    """Each run's mean over the test images that did not leak."""
    values: dict[str, dict[Run, np.ndarray]] = defaultdict(dict)
    digests = {}
    for run, path in files.test.items():
        train, test = read_features(files.train[run]), read_features(path)
        with writer.undefined.noting(path, run):
            digests[run] = sample_digest(test, fresh_order(test))
            for metric, per_image in image_values(measure, train, test, files.taxonomy).items():
                values[metric][run] = per_image
    check_same_images(digests, "test")
    score_sets = [
        replace(image_means(runs, metric), scale=measure.scales[metric])
        for metric, runs in values.items()
    ]
    writer.write_scores(score_sets)


def image_values(
    measure: ImageMeasure, train: Features, test: Features, taxonomy: Taxonomy
) -> dict[str, np.ndarray]:
    for file in (train, test):
        check_rows(file.features, file.image, nonzero=True)
        check_varied(file.features)
    order = fresh_order(test)
    return {metric: one[order] for metric, one in measure.values(train, test, taxonomy).items()}


@dataclass
class OfImages:
    measure: ImageMeasure
    taxonomy: Taxonomy

    def of_run(self, sets: Sets) -> Kept:
        return image_values(self.measure, sets["train"], sets["test"], self.taxonomy)

    def across(self, runs: Runs) -> Iterator[ScoreSet]:
        for metric, scale in self.measure.scales.items():
            yield replace(image_means(of_each(runs, metric), metric), scale=scale)
