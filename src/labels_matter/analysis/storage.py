"""A measure's tables on disk: their rows as CSV, and their whole score sets as HDF5."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import pandas as pd

from labels_matter.analysis.items import Undefined
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.io.files import written_aside
from labels_matter.io.tables import write_table
from labels_matter.measures.scales import Scale

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout

_COLUMNS = ("model", "seed", "n", "metric", "value")


class TableWriter:
    """`name` is the main table's. The runs that are noted in `undefined` are stored with it."""

    def __init__(self, layout: "Layout", name: str) -> None:
        self.layout, self._name, self.undefined = layout, name, Undefined()

    def write_rows(self, rows: Iterable[Any], columns: Sequence[str], name: str = "") -> None:
        """A table without sampling errors: the main one, unless another is named."""
        write_table(pd.DataFrame(rows, columns=columns), self.layout.table(name or self._name))

    def write_scores(self, sets: Sequence[ScoreSet], columns: Sequence[str] = _COLUMNS) -> None:
        """`columns` come first, and head a table with no rows."""
        table = pd.concat([one.rows for one in sets]) if sets else pd.DataFrame(columns=[*columns])
        order = dict.fromkeys([*(name for name in columns if name in table), *table])
        write_table(table[list(order)], self.layout.table(self._name))
        sampling = self.layout.sampling(self._name)
        with written_aside(sampling) as aside, h5py.File(aside, "w", locking=False) as file:
            file["undefined"] = json.dumps(self.undefined.rows)
            for number, score_set in enumerate(sets):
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
