"""Means with 95% t intervals, and the tidy summary of an outcome over its corpora."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from labels_matter.measures.intervals import ALPHA
from labels_matter.simulation.experiment import METRICS, Outcome
from labels_matter.simulation.stimuli import ITEMS, OBSERVERS, observer_accuracy
from labels_matter.study.simulation import Simulation

LEARNERS = ("unlabelled", "labelled", "gain")


def interval(values: np.ndarray, alpha: float = ALPHA) -> tuple[np.ndarray, ...]:
    """The mean over the first axis, whose entries are independent, and its interval's two ends."""
    n = len(values)
    mean = values.mean(axis=0)
    half = stats.t.ppf(1 - alpha / 2, n - 1) * values.std(axis=0, ddof=1) / np.sqrt(n)
    return mean, mean - half, mean + half


def tidy(axes: dict[str, Sequence], **columns: np.ndarray | int) -> pd.DataFrame:
    """A row for each combination of `axes`, from arrays that have those axes in that order."""
    keys = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
    return keys.assign(**{k: np.ravel(v) if np.ndim(v) else v for k, v in columns.items()})


def over_corpora(settings: Simulation, outcome: Outcome) -> pd.DataFrame:
    """The last epoch of each learner and observer. The corpus is the unit, not the network."""
    last = outcome.scores[:, :, :, -1].mean(axis=2)
    learners = np.concatenate([last, np.diff(last, axis=1)], axis=1)
    observers = np.array([observer_accuracy(settings, corpus) for corpus in outcome.corpora])
    return pd.concat(
        [_summary(learners, LEARNERS, METRICS), _summary(observers, OBSERVERS, ["accuracy"])]
    )


def _summary(values: np.ndarray, learners: Sequence[str], metrics: Sequence[str]) -> pd.DataFrame:
    estimate, low, high = interval(values)
    return tidy(
        {"learner": learners, "items": ITEMS, "metric": metrics},
        n=len(values),
        estimate=estimate,
        low=low,
        high=high,
        sd=values.std(axis=0, ddof=1),
    )
