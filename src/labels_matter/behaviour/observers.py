"""Simulated observers, who choose as the SPoSE model says that people do."""

import numpy as np
from scipy.special import softmax

from labels_matter.behaviour.design import deal
from labels_matter.behaviour.judgments import Judgments
from labels_matter.study.judgments import SimulatedJudgments
from labels_matter.study.taxonomy import Taxonomy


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
