"""Measures in two parts, for sweeps: what is kept of one run, and the scores of all the runs."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from labels_matter.analysis import choices, classification, clustering, image_means
from labels_matter.analysis.clustering_table import clustering_scores
from labels_matter.analysis.inputs import Choices, Circular
from labels_matter.analysis.items import Undefined
from labels_matter.analysis.measure import ImageMeasure
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.score_sets import image_means as means_of
from labels_matter.analysis.triplets import without_circular
from labels_matter.common.errors import UndefinedError
from labels_matter.common.representations import PLAIN
from labels_matter.common.runs import Run
from labels_matter.io.features import Features
from labels_matter.study.taxonomy import Taxonomy

Sets = Mapping[str, Features]
Kept = Mapping[str, np.ndarray]
Runs = Mapping[Run, Kept]


def of_each(runs: Runs, key: str) -> dict[Run, np.ndarray]:
    return {run: kept[key] for run, kept in runs.items() if key in kept}


@dataclass
class OfImages:
    measure: ImageMeasure
    taxonomy: Taxonomy

    def of_run(self, sets: Sets) -> Kept:
        return image_means.image_values(self.measure, sets["train"], sets["test"], self.taxonomy)

    def across(self, runs: Runs) -> Iterator[ScoreSet]:
        for metric, scale in self.measure.scales.items():
            yield replace(means_of(of_each(runs, metric), metric), scale=scale)


class OfLabels:
    """Only the features that the heads read have class scores, so it serves epochs, not layers."""

    def of_run(self, sets: Sets) -> Kept:
        return classification.classify(sets["test"]) if "scores" in sets["test"].extras else {}

    def across(self, runs: Runs) -> Iterable[ScoreSet]:
        return classification.classification_scores(runs)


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


@dataclass
class OfChoices:
    """It scores each set's first representation: training prototypes, or concepts' means."""

    sets: Sequence[Choices]
    readouts: Sequence[str]
    circular: Circular

    def of_run(self, sets: Sets) -> Kept:
        return {
            f"{one.name} {readout}": choices.earned_sixths(one, sets[one.images], readout)
            for one in self.sets
            for readout in self.readouts
        }

    def across(self, runs: Runs) -> Iterator[ScoreSet]:
        for one in self.sets:
            for readout in self.readouts:
                found = choices.score_sets(one, of_each(runs, f"{one.name} {readout}"), readout)
                for scores in without_circular(found, self.circular):
                    yield scores if readout == PLAIN else scores.assign(readout=readout)
