"""A measure's tables on disk: their rows as CSV, and their whole score sets as HDF5."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import pandas as pd

from labels_matter.analysis.covariances import Covariances
from labels_matter.analysis.items import Undefined
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.io.files import written_aside
from labels_matter.io.tables import write_table
from labels_matter.measures.clustered_means import Sample
from labels_matter.measures.scales import Scale

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout

_COLUMNS = ("model", "seed", "n", "metric", "value")
_LARGE_BYTES = 1 << 20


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
            written: dict[str, h5py.Dataset] = {}
            for number, score_set in enumerate(sets):
                group = file.create_group(str(number))
                group["table"] = json.dumps(score_set.rows.to_dict("list"))
                _write_covariances(group, score_set.covariances, written)
                group.attrs["df"] = score_set.df
                group.attrs["scale"] = json.dumps(score_set.scale)


def _write_covariances(
    group: h5py.Group, covariances: Covariances, written: dict[str, h5py.Dataset]
) -> None:
    """Score sets share arrays. `written` has each by its place in memory, so it is stored once."""
    arrays = dict(vars(covariances))
    if isinstance(covariances.source, Sample):
        arrays |= arrays.pop("source")._asdict()
    for name, array in arrays.items():
        if array is None:
            continue
        if (place := str(array.__array_interface__)) in written:
            group[name] = written[place]
        else:
            compression = "lzf" if array.nbytes > _LARGE_BYTES else None
            written[place] = group.create_dataset(name, data=array, compression=compression)


def read_score_sets(sampling: Path) -> list[ScoreSet]:
    @cache
    def read(dataset: h5py.Dataset | None) -> Any:
        return None if dataset is None else dataset[()]

    def covariances(group: h5py.Group) -> Covariances:
        source, *parts = (read(group.get(one.name)) for one in fields(Covariances))
        if source is None:
            source = Sample._make(read(group.get(name)) for name in Sample._fields)
        return Covariances(source, *parts)

    with h5py.File(sampling, "r", locking=False) as file:
        groups = (file[str(number)] for number in range(len(file) - 1))
        return [
            ScoreSet(
                pd.DataFrame(json.loads(group["table"][()])),
                covariances(group),
                float(group.attrs["df"]),
                scale=Scale(*scale) if (scale := json.loads(group.attrs["scale"])) else None,
            )
            for group in groups
        ]


def read_undefined(sampling: Path) -> list[list[str | int]]:
    with h5py.File(sampling, "r", locking=False) as file:
        return json.loads(file["undefined"][()])
