"""The noise ceiling of a set of judgments: the accuracy of the best possible predictions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.scoresheet import Scoresheet, Split
from labels_matter.behaviour.judgments import Judgments
from labels_matter.common import representations as names
from labels_matter.measures import ceilings
from labels_matter.measures.ceilings import CHANCE, CLOSE, LEAST_REPEATS
from labels_matter.measures.intervals import Estimate
from labels_matter.measures.scales import Scale


class Ceiling:
    """It is exact for simulated observers. For others it lies between two bounds.

    The most frequent answer to a triplet is too good a prediction, since it is fitted to the
    answers that it scores, and the most frequent of the other answers is too poor. Where the two
    are close, the first is the ceiling, as in the THINGS papers.
    """

    def __init__(self, name: str, judgments: Judgments) -> None:
        self.judgments = judgments
        self._bounds = Scoresheet(name, judgments, 2, averaged=False)
        votes = self._bounds.votes
        self._repeated = votes.repeated
        self._bounds.add_bound(names.BAYES_BOUND, np.nan_to_num(ceilings.majority_credit(votes)))
        self._exact = None
        if judgments.best_chance is None:
            lower = np.nan_to_num(ceilings.majority_credit(votes, leave_out=True))
            self._bounds.add_bound(names.CEILING_LOWER, lower)
        else:
            self._exact = Scoresheet(name, judgments, 1, averaged=True)
            self._exact.add_bound(names.NOISE_CEILING, judgments.best_chance)

    def score_sets(self, split: Split, scores: ScoreSet) -> Iterator[ScoreSet]:
        """The bounds and, where the ceiling is known, it and each score's share of it."""
        bounds = self._bounds.score_set(split._replace(inside=split.inside & self._repeated))
        ceiling = self._exact.score_set(split) if self._exact else None
        if not self._exact and bounds and self._close(bounds, split):
            ceiling = bounds.where(bounds.rows.model == names.BAYES_BOUND).assign(
                model=names.NOISE_CEILING
            )
        shares = _shares(scores, ceiling) if ceiling else None
        yield from filter(None, (bounds, ceiling, shares))

    def _close(self, bounds: ScoreSet, split: Split) -> bool:
        upper, lower = bounds.rows.value
        # Of a triplet that was judged once, nothing is known but that it lies from chance to 1.
        once = 1 - self._repeated[split.inside].mean()
        gap = (1 - once) * (upper - lower) + once * (1 - CHANCE)
        return gap <= CLOSE and bounds.rows.n[0] >= LEAST_REPEATS


def _shares(scores: ScoreSet, ceiling: ScoreSet) -> ScoreSet | None:
    """How far each model gets from chance to the ceiling, whose error is added as independent."""
    scores = scores.where(scores.rows.representation != names.OF_BOUNDS)
    headroom = ceiling.rows.value.item() - CHANCE
    variance = ceiling.covariances.matrices().max()
    # A share of the way to a ceiling that may be at chance has no bounded interval.
    low, _ = Estimate(headroom, np.sqrt(variance), ceiling.df).interval()
    if scores.rows.empty or not low > 0:
        return None
    shares = (scores.rows.value - CHANCE) / headroom
    return replace(
        scores,
        rows=scores.rows.assign(metric="ceiling_share", value=shares),
        covariance=scores.covariances.scaled(1 / headroom, np.sqrt(variance) * shares),
        scale=Scale("share", -CHANCE / headroom, (1 - CHANCE) / headroom),
    )
