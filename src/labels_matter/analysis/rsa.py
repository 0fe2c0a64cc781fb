"""How well each run's dissimilarities match people's, with noise ceilings."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis.items import blaming, category_codes
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.storage import TableWriter
from labels_matter.behaviour.dissimilarities import load_dissimilarities
from labels_matter.common.errors import InputError, suggestion
from labels_matter.common.representations import CEILING_LOWER, CEILING_UPPER
from labels_matter.common.runs import NO_SEED, Run, RunFiles
from labels_matter.io.features import Features, read_features
from labels_matter.measures.rsa import Comparison, Distance, Target, dissimilarities
from labels_matter.measures.uncertainty import bootstrap_covariance
from labels_matter.measures.vectors import group_means
from labels_matter.study.taxonomy import Taxonomy

COLUMNS = ("model", "seed", "target", "n", "metric", "value", "source", "pairs", "items")
DRAWS = 1000
CEILINGS = (Run(CEILING_LOWER, NO_SEED), Run(CEILING_UPPER, NO_SEED))


class _Comparer:
    """One target's dissimilarities, against which runs are scored on the same resamples."""

    def __init__(
        self, name: str, source: str, path: Path, of_categories: bool, method: Mapping[str, Any]
    ) -> None:
        people, self._distance = load_dissimilarities(path), method["distance"]
        self.name, self.items, self.people = name, people.items, len(people.rdms)
        with blaming(path):
            draws = np.random.default_rng(0)
            self.target = Target(people.rdms, method["comparison"], method["draws"], draws)
        self._columns = {
            "target": name,
            "n": len(self.items),
            "metric": method["comparison"],
            "source": source,
            "pairs": self.target.pairs,
            "items": "categories" if of_categories else "images",
        }

    def compare(self, vectors: np.ndarray) -> np.ndarray:
        return _flat(self.target.compare(dissimilarities(vectors, self._distance, self.items)))

    def score_set(self, estimates: Mapping[Run, np.ndarray]) -> ScoreSet:
        values = np.array(list(estimates.values()))
        rows = pd.DataFrame(list(estimates)).assign(**self._columns, value=values[:, 0])
        covariance = bootstrap_covariance(values[:, 1:][:, np.isfinite(values[:, 1:]).all(axis=0)])
        return ScoreSet(rows[list(COLUMNS)], covariance, self.target.df)


def _flat(estimate: Any) -> np.ndarray:
    """The value, and then its replicates."""
    return np.array([estimate.value, *estimate.replicates])


def tabulate_rsa(
    targets: Mapping[str, tuple[str, Path, RunFiles]],
    writer: TableWriter,
    distance: Distance = "cosine",
    comparison: Comparison = "spearman",
    draws: int = DRAWS,
    of_categories: Collection[str] = (),
) -> None:
    """A target has its source, that source's dissimilarities, and each run's features.

    For the targets that are `of_categories`, a run's file holds its prototypes instead.
    """
    score_sets, method = [], {"distance": distance, "comparison": comparison, "draws": draws}
    for name, (source, path, features) in targets.items():
        one = _Comparer(name, source, path, name in of_categories, method)
        with blaming(path):
            ceilings = zip(CEILINGS, one.target.ceilings(), strict=True) if one.people > 1 else ()
        estimates = {run: _flat(ceiling) for run, ceiling in ceilings}
        for run, own in features.items():
            file = None if name in of_categories else read_features(own)
            with writer.undefined.noting(own, run):
                vectors = _vectors_of(one.items, file, name) if file else _means(one.items, own)
                estimates[run] = one.compare(vectors)
        score_sets += [one.score_set(estimates)] if estimates else []
    writer.write_scores(score_sets, COLUMNS)


class OfDissimilarities:
    """The sweep. A target has its source, its file, and its images unless it is of categories."""

    def __init__(
        self,
        targets: Mapping[str, tuple[str, Path, str | None]],
        method: Mapping[str, Any],
        taxonomy: Taxonomy,
    ) -> None:
        self._taxonomy = taxonomy
        self._targets = [
            (_Comparer(name, source, path, not images, {**method, "draws": DRAWS}), images)
            for name, (source, path, images) in targets.items()
        ]

    def of_run(self, sets: Mapping[str, Features]) -> dict[str, np.ndarray]:
        kept = {}
        for one, images in self._targets:
            if images:
                vectors = _vectors_of(one.items, sets[images], one.name)
            else:
                train, basic = sets["train"], self._taxonomy.basic
                means = group_means(
                    train.features, category_codes(train, self._taxonomy), train.fresh
                )
                vectors = means[list(map(basic.index, one.items))]
            kept[one.name] = one.compare(vectors)
        return kept

    def across(self, runs: Mapping[Run, Mapping[str, np.ndarray]]) -> Iterator[ScoreSet]:
        for one, _ in self._targets:
            yield one.score_set({run: kept[one.name] for run, kept in runs.items()})


def _means(categories: Sequence[str], path: Path) -> np.ndarray:
    prototypes = load_prototypes(path)
    return prototypes.vectors[list(map(prototypes.basic.index, categories))]


def _vectors_of(items: Sequence[str], file: Features, target: str) -> np.ndarray:
    row_of = {image: row for row, image in enumerate(file.image.tolist())}
    if len(row_of) < len(file.image):
        raise InputError("An `image` id has more than one row.")
    missing = [str(item) for item in items if item not in row_of]
    if missing:
        raise InputError(
            f"{len(missing)} of the {len(items)} items of {target} have no picture, such as "
            f"{missing[0]!r}.{suggestion(missing[0], row_of)}"
        )
    return file.features[[row_of[item] for item in items]]
