"""How well each run's dissimilarities match people's, with noise ceilings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from labels_matter.analysis.items import blaming
from labels_matter.analysis.representations import CEILING_LOWER, CEILING_UPPER
from labels_matter.analysis.score_sets import ScoreSet, write_score_sets
from labels_matter.analysis.undefined import Undefined
from labels_matter.behaviour.dissimilarities import load_dissimilarities
from labels_matter.common.errors import InputError, suggestion
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.io.features import Features, read_features
from labels_matter.measures.rsa import Comparison, Distance, Target, dissimilarities
from labels_matter.measures.uncertainty import bootstrap_covariance

COLUMNS = ("model", "seed", "target", "n", "metric", "value", "source")
CEILINGS = (Run(CEILING_LOWER, NO_SEED), Run(CEILING_UPPER, NO_SEED))


def tabulate_rsa(
    targets: Mapping[str, tuple[Path, Mapping[Run, Path]]],
    sources: Mapping[str, str],
    table: Path,
    sampling: Path,
    distance: Distance = "cosine",
    comparison: Comparison = "spearman",
    draws: int = 1000,
) -> None:
    """`targets` maps a name to people's dissimilarities and each run's features of the items.

    `sources` says whose dissimilarities each target holds.
    """
    score_sets, undefined = [], Undefined()
    for name, (path, features) in targets.items():
        people = load_dissimilarities(path)
        with blaming(path):
            target = Target(people.rdms, comparison, draws, np.random.default_rng(0))
            estimates = (
                dict(zip(CEILINGS, target.ceilings(), strict=True)) if len(people.rdms) > 1 else {}
            )
        for run, source in features.items():
            file = read_features(source)
            with undefined.noting(source, run):
                vectors = _vectors_of(people.items, file, name)
                estimates[run] = target.compare(dissimilarities(vectors, distance, people.items))
        if not estimates:
            continue
        rows = [
            (*run, name, len(people.items), comparison, estimate.value, sources[name])
            for run, estimate in estimates.items()
        ]
        replicates = np.array([estimate.replicates for estimate in estimates.values()])
        covariance = bootstrap_covariance(replicates[:, np.isfinite(replicates).all(axis=0)])
        score_sets.append(ScoreSet(pd.DataFrame(rows, columns=COLUMNS), covariance, target.df))
    write_score_sets(score_sets, table, sampling, COLUMNS, undefined.rows)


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
