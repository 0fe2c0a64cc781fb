"""A table as it is shown, whatever the format."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

NOT_MEASURED = "–"


class Cell(NamedTuple):
    estimate: float
    low: float = math.nan
    high: float = math.nan


class Count(Cell):
    """A cell that is shown as a whole number."""


class Probability(Cell):
    """A p value, which is never shown as zero."""


class Column(NamedTuple):
    key: str
    heading: str
    digits: int = 3


class Row(NamedTuple):
    """`cells` is by column key, and leaves out what was not measured."""

    label: str
    cells: Mapping[str, Cell]


class Section(NamedTuple):
    heading: str
    rows: Sequence[Row]


class Shown(NamedTuple):
    """A cell as text. `interval` is empty if it has none."""

    estimate: str
    interval: str

    def __str__(self) -> str:
        return f"{self.estimate} {self.interval}".strip()


def number(value: float, digits: int = 3) -> str:
    return NOT_MEASURED if math.isnan(value) else f"{value:z,.{digits}f}"


def shown(cell: Cell, digits: int = 3) -> Shown:
    if isinstance(cell, Probability) and cell.estimate < 10**-digits:
        return Shown(f"< {10**-digits:.{digits}f}", "")
    digits = 0 if isinstance(cell, Count) else digits
    estimate, low, high = (number(value, digits) for value in cell)
    return Shown(estimate, "" if NOT_MEASURED in (low, high) else f"[{low}, {high}]")


def cells(rows: pd.DataFrame, key: str) -> dict[str, Cell]:
    """Rows of a summary as cells, by their value of `key`, which must tell them apart."""
    if rows[key].duplicated().any():
        raise RuntimeError(f"Several measurements share one {key}:\n{rows}")
    return dict(zip(rows[key], map(Cell, rows.estimate, rows.low, rows.high), strict=True))


@dataclass(frozen=True)
class Table:
    """`name` names its files. `keys` holds what is true of all rows, for the CSV to repeat.

    The page folds a `minor` table away.
    """

    name: str
    title: str
    note: str
    all_columns: Sequence[Column]
    all_sections: Sequence[Section]
    keys: Mapping[str, str] = field(default_factory=dict)
    stub: str = "Model"
    minor: bool = False

    @property
    def sections(self) -> list[Section]:
        return [section for section in self.all_sections if section.rows]

    @property
    def columns(self) -> list[Column]:
        filled = {key for section in self.sections for row in section.rows for key in row.cells}
        return [column for column in self.all_columns if column.key in filled]

    def only(self, columns: Sequence[Column]) -> "Table":
        """The table cut down to these columns, and to the rows that have something in them."""
        keys = {column.key for column in columns}
        sections = [
            Section(heading, [row for row in rows if keys & row.cells.keys()])
            for heading, rows in self.sections
        ]
        return replace(self, all_columns=columns, all_sections=sections)

    def texts(self, row: Row) -> list[Shown]:
        return [shown(row.cells.get(c.key, Cell(math.nan)), c.digits) for c in self.columns]
