"""Measurements made on the same sample of data, stored with their sampling covariance."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labels_matter.io.files import written_aside
from labels_matter.io.tables import write_table


@dataclass(frozen=True)
class Block:
    """Rows of a tidy table that can be compared in pairs, because they share their data.

    `rows` has the columns model, seed, ..., n, metric and value. `covariance` (rows x rows) says
    how the values would vary over new samples of the data, with the trained models held fixed.
    `df` is its degrees of freedom: one less than the number of independent units. A row whose
    sampling variance is unknown has NaN there, and gets no interval. `floors` are other
    covariances, which a contrast uses instead if they give it a larger variance. `limits` is the
    values' range, for a metric whose range depends on the data.
    """

    rows: pd.DataFrame
    covariance: np.ndarray
    df: float
    floors: tuple[np.ndarray, ...] = ()
    limits: tuple[float, float] = (-np.inf, np.inf)

    def __post_init__(self) -> None:
        if self.covariance.shape != (len(self.rows), len(self.rows)):
            raise ValueError(f"{len(self.rows)} rows, but a {self.covariance.shape} covariance")

    def assign(self, **columns: Any) -> "Block":
        return replace(self, rows=self.rows.assign(**columns))

    def where(self, chosen: ArrayLike) -> "Block":
        """The block of the rows that `chosen` marks."""
        rows = np.flatnonzero(chosen)
        first, *floors = (one[np.ix_(rows, rows)] for one in (self.covariance, *self.floors))
        table = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, rows=table, covariance=first, floors=tuple(floors))


def write_blocks(
    blocks: Sequence[Block],
    table: Path,
    sampling: Path,
    columns: Sequence[str] = ("model", "seed", "n", "metric", "value"),
    undefined: Sequence[tuple[str, int, str]] = (),
) -> None:
    """Write the rows as CSV and the whole blocks as HDF5. `columns` heads a table with no rows.

    `undefined` has the model, seed and reason of each run that lacks a row.
    """
    rows = [block.rows for block in blocks] or [pd.DataFrame(columns=list(columns))]
    write_table(pd.concat(rows), table)
    with written_aside(sampling) as aside, h5py.File(aside, "w", locking=False) as file:
        file["undefined"] = json.dumps(undefined)
        for number, block in enumerate(blocks):
            group = file.create_group(str(number))
            group["rows"] = json.dumps(block.rows.to_dict("list"))
            group["covariance"] = block.covariance
            group["floors"] = block.floors
            group.attrs["df"] = block.df
            group.attrs["limits"] = block.limits


def read_blocks(sampling: Path) -> list[Block]:
    with h5py.File(sampling, "r", locking=False) as file:
        groups = (file[str(number)] for number in range(len(file) - 1))
        return [
            Block(
                pd.DataFrame(json.loads(group["rows"][()])),
                group["covariance"][()],
                float(group.attrs["df"]),
                tuple(group["floors"][()]),
                tuple(group.attrs["limits"]),
            )
            for group in groups
        ]


def read_undefined(sampling: Path) -> list[list[str | int]]:
    with h5py.File(sampling, "r", locking=False) as file:
        return json.loads(file["undefined"][()])
