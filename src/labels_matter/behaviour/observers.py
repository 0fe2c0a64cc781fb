"""Simulated observers, who choose as the SPoSE model says that people do."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

from labels_matter.behaviour.design import deal
from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.common.errors import InputError
from labels_matter.io.features import read_features
from labels_matter.study.judgments import SimulatedJudgments
from labels_matter.study.taxonomy import Taxonomy


def simulate_judgments(
    settings: SimulatedJudgments,
    embedding: Path,
    taxonomy: Taxonomy,
    group_level: str | None,
    output: Path,
) -> None:
    """Simulate observers from `embedding`, a feature file with a row per category."""
    features = read_features(embedding)
    row = {name: number for number, name in enumerate(features.basic)}
    missing = [
        name
        for name in taxonomy.basic
        if name not in row or not np.isfinite(features.features[row[name]]).all()
    ]
    if missing:
        raise InputError(f"{embedding} has no finite vector for {', '.join(missing)}.")
    vectors = features.features[[row[name] for name in taxonomy.basic]]
    save_judgments(simulate(settings, vectors, taxonomy, group_level), output)


def simulate(
    settings: SimulatedJudgments, vectors: np.ndarray, taxonomy: Taxonomy, group_level: str | None
) -> Judgments:
    """Each observer keeps a pair with the softmax of its dot product; the third item is odd."""
    lists = deal(settings.design.model_copy(update={"catch_trials": 0}), taxonomy, group_level)
    triplets = lists.reshape(-1, 3).astype(np.int32)
    points = vectors.astype(np.float64)
    without_each = (points @ points.T)[triplets[:, [1, 0, 0]], triplets[:, [2, 2, 1]]]
    # The largest value after Gumbel noise is a draw from the softmax, with nothing to overflow.
    noise = np.random.default_rng([settings.seed, 1]).gumbel(size=without_each.shape)
    return Judgments(
        taxonomy.basic,
        triplets,
        (without_each + settings.temperature * noise).argmax(axis=1).astype(np.int8),
        np.repeat(np.arange(len(lists), dtype=np.int32), lists.shape[1]),
        source="simulated",
        positions_known=True,
        best_chance=softmax(without_each / settings.temperature, axis=1).max(axis=1),
    )
