"""Every model's credit on each judgment of a set, and the rows of the triplet table it gives."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from labels_matter.analysis.covariances import Covariances
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.behaviour.judgments import Judgments
from labels_matter.common.representations import OF_BOUNDS
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.measures import ceilings
from labels_matter.measures.clustered_means import Sample, clustered_means

COLUMNS = (
    *("model", "seed", "judgments", "source", "representation", "split"),
    *("n", "metric", "value"),
)
# About what the covariances of all the splits take, for each pair of columns.
_PAIR_BYTES = 64


class Split(NamedTuple):
    """The judgments `inside` it, and with `strata` the parts whose means are averaged."""

    name: str
    inside: np.ndarray
    strata: np.ndarray | None = None


class Scoresheet:
    """Credit is held in whole points, so that millions of judgments by many runs fit in memory.

    A byte holds a single draw's credit, which is a number of sixths. With `averaged`, two bytes
    hold a mean of draws to within 0.00001. `capacity` is the most columns that will be added.
    `groups` is each judgment's number of groups, where the taxonomy has them. With `sampled_items`,
    intervals also cover another choice of items.
    """

    def __init__(
        self,
        name: str,
        judgments: Judgments,
        capacity: int,
        averaged: bool,
        groups: np.ndarray | int = 0,
        sampled_items: bool = False,
    ) -> None:
        self.name, self.judgments, self.odd_last = name, judgments, judgments.odd_last()
        self.votes = ceilings.count_votes(self.odd_last)
        self._items = self.odd_last if sampled_items else None
        self._cells = np.broadcast_to(np.int8(groups), len(self.odd_last))
        self._noise = _ImageNoise()
        self._full = 60_000 if averaged else 6
        self._points = np.zeros((len(self.odd_last), capacity), np.min_scalar_type(self._full))
        self._width = 0
        # Each row's model, seed and representation, its column, and that of where it has an answer.
        self._rows: list[tuple[str, int, str, int, int | None]] = []

    @property
    def distinct(self) -> np.ndarray:
        """`odd_last` without the judgments that repeat an answer to a triplet."""
        return self.odd_last[self._answers[0]]

    @cached_property
    def _answers(self) -> tuple[np.ndarray, ...]:
        """Each distinct answer's first judgment, each judgment's answer, and their counts."""
        keys = 3 * self.votes.triplet + self.votes.answer
        return np.unique(keys, return_index=True, return_inverse=True, return_counts=True)[1:]

    def add(
        self,
        run: Run,
        representation: str,
        credit: np.ndarray | float,
        answered: np.ndarray | None = None,
    ) -> None:
        """With `answered`, `credit` is of those judgments alone, and so is the score."""
        if answered is None:
            self._rows.append((*run, representation, self._column(credit), None))
        else:
            columns = self._column(credit, answered), self._column(1, answered)
            self._rows.append((*run, representation, *columns))

    def add_draws(
        self, run: Run, representation: str, draws: list[np.ndarray], resamples: list[np.ndarray]
    ) -> None:
        """Add the mean of the draws' credit on the `distinct` judgments.

        Its spread, or the resamples', widens intervals.
        """
        first, answer, counts = self._answers
        sums = [np.bincount(self._cells[first], one * counts) for one in resamples or draws]
        self._noise.add(self._width, representation, sums, not resamples)
        self.add(run, representation, np.take(np.mean(draws, axis=0), answer))

    def add_bound(self, name: str, credit: np.ndarray | float) -> None:
        self.add(Run(name, NO_SEED), OF_BOUNDS, credit)

    def add_null_bound(self, name: str) -> None:
        known, choice = self.judgments.positions_known, self.judgments.choice
        self.add_bound(name, ceilings.null_credit(choice) if known else ceilings.CHANCE)

    def score_set(self, split: Split) -> ScoreSet | None:
        """The scores in a split. There are none if it is empty or lacks one of its strata."""
        rows, strata = np.flatnonzero(split.inside), split.strata
        if not (rows.size and self._rows):
            return None
        if strata is not None and len(np.unique(strata[rows])) < len(np.unique(strata)):
            return None
        points, participant = self._points[:, : self._width], self.judgments.participant
        sample = Sample(points, rows, self.votes.triplet, participant, strata, self._items)
        means, source, df = _in_least_room(sample)
        means = means / self._full
        labels, columns, slopes = [], [], []
        for *label, column, answered in self._rows:
            if answered is None:
                labels.append((*label, len(rows), means[column]))
                columns.append((column, column))
                slopes.append((1, 0))
            elif share := means[answered]:
                # A ratio of two means, whose variance is by the delta method.
                labels.append((*label, round(share * len(rows)), means[column] / share))
                columns.append((column, answered))
                slopes.append((1 / share, -means[column] / share**2))
        if not labels:
            return None
        table = pd.DataFrame(labels, columns=["model", "seed", "representation", "n", "value"])
        table = table.assign(
            judgments=self.name, source=self.judgments.source, split=split.name, metric="accuracy"
        )
        noise = self._noise.errors(self._width, self._cells, rows, strata)
        used = np.array(columns)
        covariances = Covariances(source, used, np.array(slopes) / self._full, noise[used[:, 0]])
        return ScoreSet(table[list(COLUMNS)], covariances, df)

    def _column(self, credit: np.ndarray | float, rows: np.ndarray | slice = slice(None)) -> int:
        self._points[rows, self._width] = np.rint(credit * self._full)
        self._width += 1
        return self._width - 1


def _in_least_room(sample: Sample) -> tuple[np.ndarray, np.ndarray | Sample, float]:
    """The means, their covariances, and the df. Of many runs, the credit itself is the smaller."""
    if sample.values.nbytes < _PAIR_BYTES * sample.values.shape[1] ** 2:
        return sample.means(), sample, sample.df()
    means, covariances, df = clustered_means(*sample)
    return means, np.array(covariances), df


class _ImageNoise:
    """How accuracy would vary if the prototypes were made from other images.

    It keeps each resample's credit summed within cells, a small whole number per judgment.
    Any set of judgments that is scored, and any stratum, must be made of whole cells.
    """

    def __init__(self) -> None:
        self._sums: dict[str, dict[int, np.ndarray]] = defaultdict(dict)

    def add(
        self, column: int, representation: str, sums: Sequence[np.ndarray], averaged: bool
    ) -> None:
        """`sums` are of resamples or, if `averaged`, of the draws whose mean is the score."""
        if len(sums) > 1:
            divisor = (len(sums) - 1) * (len(sums) if averaged else 1)
            self._sums[representation][column] = (sums - np.mean(sums, axis=0)) / np.sqrt(divisor)

    def errors(
        self, columns: int, cells: np.ndarray, rows: np.ndarray, strata: np.ndarray | None
    ) -> np.ndarray:
        """How each resample moves the columns' means over `rows`. Runs share their resamples."""
        errors = [np.empty((columns, 0))]
        if not self._sums:
            return errors[0]
        stratum = np.zeros(len(rows), int) if strata is None else strata[rows]
        sizes = np.bincount(stratum)
        weights = np.zeros(cells.max() + 1)
        weights[cells[rows]] = 1 / (sizes[stratum] * np.count_nonzero(sizes))
        for by_column in self._sums.values():
            deviations = np.array(list(by_column.values())) @ weights
            errors.append(np.zeros((columns, deviations.shape[1])))
            errors[-1][list(by_column)] = deviations
        return np.hstack(errors)
