"""Measurements made on the same sample of data, stored with their sampling covariance."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labels_matter.common.runs import Run
from labels_matter.io.files import written_aside
from labels_matter.io.tables import write_table
from labels_matter.measures.scales import Scale
from labels_matter.measures.uncertainty import mean_covariance

MEAN_COLUMNS = ("model", "seed", "n", "metric", "value")


@dataclass(frozen=True)
class ScoreSet:
    """Rows of a tidy table that can be compared in pairs, because they share their data.

    `rows` has the columns model, seed, ..., n, metric and value. `covariance` (rows x rows) says
    how the values would vary over new samples of the data, with the trained models held fixed.
    `df` is its degrees of freedom: one less than the number of independent units. A row whose
    sampling variance is unknown has NaN there, and gets no interval. `floors` are other
    covariances, which a contrast uses instead if they give it a larger variance. `scale` is for
    a metric that is not in `SCALES`.
    """

    rows: pd.DataFrame
    covariance: np.ndarray
    df: float
    floors: tuple[np.ndarray, ...] = ()
    scale: Scale | None = None

    def __post_init__(self) -> None:
        if self.covariance.shape != (len(self.rows), len(self.rows)):
            raise ValueError(f"{len(self.rows)} rows, but a {self.covariance.shape} covariance")

    def assign(self, **columns: Any) -> "ScoreSet":
        return replace(self, rows=self.rows.assign(**columns))

    def where(self, chosen: ArrayLike) -> "ScoreSet":
        """The score set of the rows that `chosen` marks."""
        rows = np.flatnonzero(chosen)
        first, *floors = (one[np.ix_(rows, rows)] for one in (self.covariance, *self.floors))
        table = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, rows=table, covariance=first, floors=tuple(floors))


def image_means(values: Mapping[Run, np.ndarray], metric: str, **keys: Any) -> ScoreSet:
    """Each run's mean of a value for each image. `keys` are further columns."""
    per_image = np.array(list(values.values()), np.float64)
    n, means = per_image.shape[1], per_image.mean(axis=1)
    rows = pd.DataFrame(list(values)).assign(**keys, n=n, metric=metric, value=means)
    return ScoreSet(rows, mean_covariance(per_image), n - 1)


def write_score_sets(
    score_sets: Sequence[ScoreSet],
    table: Path,
    sampling: Path,
    columns: Sequence[str] = MEAN_COLUMNS,
    undefined: Sequence[tuple[str, int, str]] = (),
) -> None:
    """Write the rows as CSV and the whole score sets as HDF5. `columns` heads a table with no rows.

    `undefined` has the model, seed and reason of each run that lacks a row.
    """
    rows = [score_set.rows for score_set in score_sets] or [pd.DataFrame(columns=list(columns))]
    write_table(pd.concat(rows), table)
    with written_aside(sampling) as aside, h5py.File(aside, "w", locking=False) as file:
        file["undefined"] = json.dumps(undefined)
        for number, score_set in enumerate(score_sets):
            group = file.create_group(str(number))
            group["rows"] = json.dumps(score_set.rows.to_dict("list"))
            group["covariance"] = score_set.covariance
            group["floors"] = score_set.floors
            group.attrs["df"] = score_set.df
            group.attrs["scale"] = json.dumps(score_set.scale)


def read_score_sets(sampling: Path) -> list[ScoreSet]:
    with h5py.File(sampling, "r", locking=False) as file:
        groups = (file[str(number)] for number in range(len(file) - 1))
        return [
            ScoreSet(
                pd.DataFrame(json.loads(group["rows"][()])),
                group["covariance"][()],
                float(group.attrs["df"]),
                tuple(group["floors"][()]),
                Scale(*scale) if (scale := json.loads(group.attrs["scale"])) else None,
            )
            for group in groups
        ]


def read_undefined(sampling: Path) -> list[list[str | int]]:
    with h5py.File(sampling, "r", locking=False) as file:
        return json.loads(file["undefined"][()])
