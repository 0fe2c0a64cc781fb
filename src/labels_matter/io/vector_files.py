"""Anyone's vectors, a row per item: a table with ids, a feature file, or bare numbers."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.by_position import counts_up, distinct, numbers_in, uncommented
from labels_matter.io.features import read_features
from labels_matter.io.spreadsheets import Row, is_failed, is_missing, parse_numbers, tidy
from labels_matter.measures.vectors import name_rows

HDF5_SUFFIXES = (".h5", ".hdf5")
_ARRAY_SUFFIXES = (".npy", ".npz", ".mat", ".pt", ".pth", ".pkl")
_ID_COLUMN = re.compile(
    r"|.*[ _.]id|(unique|item|concept|image|file|row)?[ _.]?(id|name)s?|basic|category|concept|item"
    r"|label|word|image|stimulus|index|unnamed: 0"
)


def read_named_vectors(path: Path) -> tuple[tuple[str, ...], np.ndarray]:
    """Distinct ids and a finite row for each, from a table or a feature file (its `image`)."""
    if path.suffix.lower() in _ARRAY_SUFFIXES:
        raise InputError(f"{path} names no items. Save the vectors as a table with an id column.")
    if path.suffix.lower() in HDF5_SUFFIXES:
        file = read_features(path)
        ids, matrix = file.image.tolist(), file.features
    else:
        ids, matrix = _from_table(path)
    if (broken := np.flatnonzero(~np.isfinite(matrix).all(axis=1))).size:
        raise InputError(f"{path}: The vector of {name_rows(broken, ids)} has NaN or infinity.")
    return distinct(ids, f"{path}: "), matrix


def read_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a NumPy array of numbers: {error}") from error


def _from_table(path: Path) -> tuple[list[str], np.ndarray]:
    rows = list(dropwhile(lambda row: len(row.cells) < 2, uncommented(path, keep_places=False)))
    while rows and not any(row.cells[0] for row in rows):
        rows = [Row(number, cells[1:]) for number, cells in rows]
    body = list(dropwhile(_is_heading, rows))
    if len(body) < 2:
        raise InputError(f"{path} needs a row for each item, with its id and then its numbers.")
    header = rows[-len(body) - 1].cells if len(body) < len(rows) else []
    column = next((place for place, cell in enumerate(body[0].cells) if _is_text(cell)), 0)
    # pandas and R number the rows in a column without a name, even if another holds the ids.
    spare = int(bool(column and header) and (not header[0] or len(header) < len(body[0].cells)))
    ids, vectors = [], []
    for number, cells in body:
        if len(cells) != len(body[0].cells):
            raise InputError(
                f"{path}, row {number} has {len(cells)} cells, and row {body[0].number} has "
                f"{len(body[0].cells)}."
            )
        ids.append(tidy(cells[column]))
        if not ids[-1] or is_failed(ids[-1]):
            raise InputError(f"{path}, row {number} has no id.")
        vectors.append(numbers_in(cells[spare:column] + cells[column + 1 :], path, number))
    if None not in (numbers := parse_numbers(ids)) and any(n and n % 1 for n in numbers):
        raise InputError(f"{path} has no column of ids. Put each item's id before its numbers.")
    matrix = np.array(vectors)
    if len(matrix) > 2 and counts_up(matrix[:, 0]):
        raise InputError(f"{path}: the first column of numbers counts the rows. Remove it.")
    return ids, matrix


def _is_text(cell: str) -> bool:
    text = tidy(cell)
    return not (is_missing(text) or is_failed(text) or parse_numbers([text, "0,5"])[0] is not None)


def _is_heading(row: Row) -> bool:
    """A title, or a header: of names, or of numbers that count the columns."""
    first, *others = (tidy(cell) for cell in row.cells)
    if all(_is_text(cell) for cell in others if cell):
        return True
    is_named = bool(_ID_COLUMN.fullmatch(first.lower()))
    counted: Sequence[str] = [cell for cell in others if cell.isdecimal()]
    is_whole = len(counted) + sum(map(_is_text, others)) == len(others)
    return is_whole and len(counted) >= (2 if is_named else 3) and counts_up(np.array(counted, int))
