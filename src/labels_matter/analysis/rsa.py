"""How well each run's dissimilarities match people's, with noise ceilings."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from labels_matter.analysis.items import blaming
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.storage import TableWriter
from labels_matter.behaviour.dissimilarities import load_dissimilarities
from labels_matter.common.errors import InputError, suggestion
from labels_matter.common.representations import CEILING_LOWER, CEILING_UPPER, TRAINING_PROTOTYPES
from labels_matter.common.runs import NO_SEED, Run, RunFiles
from labels_matter.io.features import Features, read_features
from labels_matter.measures.rsa import Comparison, Distance, Target, dissimilarities
from labels_matter.measures.uncertainty import bootstrap_covariance

COLUMNS = ("model", "seed", "target", "n", "metric", "value", "source", "pairs", "items")
CEILINGS = (Run(CEILING_LOWER, NO_SEED), Run(CEILING_UPPER, NO_SEED))


def tabulate_rsa(
    targets: Mapping[str, tuple[str, Path, RunFiles]],
    writer: TableWriter,
    distance: Distance = "cosine",
    comparison: Comparison = "spearman",
    draws: int = 1000,
    of_categories: Collection[str] = (),
) -> None:
    """A target has its source, that source's dissimilarities, and each run's features.

    For the targets that are `of_categories`, a run's file holds its prototypes instead.
    """
    score_sets = []
    for name, (source, path, features) in targets.items():
        people = load_dissimilarities(path)
        kind = "categories" if name in of_categories else "images"
        with blaming(path):
            target = Target(people.rdms, comparison, draws, np.random.default_rng(0))
            ceilings = zip(CEILINGS, target.ceilings(), strict=True) if len(people.rdms) > 1 else ()
        estimates = dict(ceilings)
        for run, own in features.items():
            file = None if name in of_categories else read_features(own)
            with writer.undefined.noting(own, run):
                vectors = (
                    _vectors_of(people.items, file, name) if file else _means(people.items, own)
                )
                estimates[run] = target.compare(dissimilarities(vectors, distance, people.items))
        if not estimates:
            continue
        rows = [
            (*run, name, len(people.items), comparison, estimate.value, source, target.pairs, kind)
            for run, estimate in estimates.items()
        ]
        replicates = np.array([estimate.replicates for estimate in estimates.values()])
        covariance = bootstrap_covariance(replicates[:, np.isfinite(replicates).all(axis=0)])
        score_sets.append(ScoreSet(pd.DataFrame(rows, columns=COLUMNS), covariance, target.df))
    writer.write_scores(score_sets, COLUMNS)


def _means(categories: Sequence[str], path: Path) -> np.ndarray:
    prototypes = load_prototypes(path)
    return prototypes.vectors[TRAINING_PROTOTYPES][0, list(map(prototypes.basic.index, categories))]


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
