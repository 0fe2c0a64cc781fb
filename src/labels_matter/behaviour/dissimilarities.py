"""Measured dissimilarities between items: one matrix per person, with the items' ids."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.files import written_aside
from labels_matter.io.spreadsheets import without_point
from labels_matter.study.rsa import Values
from labels_matter.study.taxonomy import folded

MIN_ITEMS = 4
MAX_CELLS = 200_000_000


class Matrices(NamedTuple):
    """People × n × n as a file has them, with its ids and its kind of values if it tells them."""

    items: tuple[str, ...] | None
    rdms: np.ndarray
    values: Values | None = None

    @property
    def is_numbered(self) -> bool:
        """Whether it has no ids but, at most, the rows' own numbers."""
        size = self.rdms.shape[-1]
        return self.items in (None, *(tuple(map(str, range(n, size + n))) for n in (0, 1)))


@dataclass(frozen=True)
class Dissimilarities:
    """`rdms` is people × n × n, symmetric, with a zero diagonal. A missing pair is NaN for all."""

    items: tuple[str, ...]
    rdms: np.ndarray


def item_key(item: str) -> str:
    return folded(without_point(item))


def mean_of_present(values: np.ndarray, axis: int) -> np.ndarray:
    counts = (~np.isnan(values)).sum(axis=axis)
    return np.nansum(values, axis, float) / np.where(counts, counts, np.nan)


def refuse_too_many(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"{path}: people × items × items is over the limit of {MAX_CELLS:,}. Average the "
            "people first."
        )


def save_dissimilarities(dissimilarities: Dissimilarities, path: Path) -> None:
    with written_aside(path) as aside, h5py.File(aside, "w", locking=False) as file:
        file.create_dataset("items", data=dissimilarities.items, dtype=h5py.string_dtype())
        file["rdms"] = dissimilarities.rdms


def load_dissimilarities(path: Path) -> Dissimilarities:
    with h5py.File(path, "r", locking=False) as file:
        return Dissimilarities(tuple(file["items"].asstr()[()]), file["rdms"][()])
