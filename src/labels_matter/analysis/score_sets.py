"""Measurements made on the same sample of data, with their sampling covariance."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labels_matter.analysis.covariances import Covariances
from labels_matter.common.runs import Run
from labels_matter.measures.scales import Scale
from labels_matter.measures.uncertainty import mean_covariance


@dataclass(frozen=True)
class ScoreSet:
    """Rows of a tidy table that can be compared in pairs, because they share their data.

    `rows` has the columns model, seed, ..., n, metric and value. `covariance` (rows x rows) says
    how the values would vary over new samples of the data, with the trained models held fixed.
    `df` is its degrees of freedom: one less than the number of independent units. A row whose
    sampling variance is unknown has NaN there, and gets no interval. `floors` are other
    covariances, which a contrast uses instead if they give it a larger variance. `Covariances`
    bring their own floors. `scale` is for a metric that is not in `SCALES`.
    """

    rows: pd.DataFrame
    covariance: np.ndarray | Covariances
    df: float
    floors: tuple[np.ndarray, ...] = ()
    scale: Scale | None = None

    def __post_init__(self) -> None:
        if (scores := len(self.covariances.columns)) != len(self.rows):
            raise ValueError(f"{len(self.rows)} rows, but a covariance of {scores}")

    @cached_property
    def covariances(self) -> Covariances:
        given = self.covariance
        return given if isinstance(given, Covariances) else Covariances.of([given, *self.floors])

    def assign(self, **columns: Any) -> "ScoreSet":
        return replace(self, rows=self.rows.assign(**columns))

    def where(self, chosen: ArrayLike) -> "ScoreSet":
        """The score set of the rows that `chosen` marks."""
        rows = np.flatnonzero(chosen)
        table = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, rows=table, covariance=self.covariances.take(rows), floors=())


def image_means(values: Mapping[Run, np.ndarray], metric: str, **keys: Any) -> ScoreSet:
    """Each run's mean of a value for each image. `keys` are further columns."""
    per_image = np.array(list(values.values()), np.float64)
    n, means = per_image.shape[1], per_image.mean(axis=1)
    rows = pd.DataFrame(list(values)).assign(**keys, n=n, metric=metric, value=means)
    return ScoreSet(rows, mean_covariance(per_image), n - 1)
