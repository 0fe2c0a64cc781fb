"""Anyone's vectors, a row per item: a table with ids, a feature file, or bare numbers."""

import re
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io import arrays
from labels_matter.io.by_position import (
    counts_up,
    distinct,
    numbers_in,
    read_text_matrix,
    uncommented,
)
from labels_matter.io.features import read_features
from labels_matter.io.spreadsheets import HEAD_ROWS, Row, is_failed, is_text, parse_numbers, tidy
from labels_matter.measures.vectors import name_rows

_ID_COLUMN = re.compile(
    r"|.*[ _.]id|(unique|item|concept|image|file|row)?[ _.]?(id|name)s?|basic|category|concept|item"
    r"|label|word|image|stimulus|index|unnamed: 0"
)


def read_named_vectors(path: Path) -> tuple[tuple[str, ...], np.ndarray]:
    """Distinct ids and a finite row for each, from a table or a feature file (its `image`)."""
    arrays.refuse_pickle(path)
    if path.suffix.lower() in arrays.ARRAY_SUFFIXES:
        raise InputError(f"{path}: save the vectors as a table with a column of ids.")
    if path.suffix.lower() in arrays.HDF5_SUFFIXES:
        file = read_features(path)
        ids, matrix = file.image.tolist(), file.features
    else:
        ids, matrix = _from_table(path)
    if (broken := np.flatnonzero(~np.isfinite(matrix).all(axis=1))).size:
        raise InputError(f"{path}: The vector of {name_rows(broken, ids)} has NaN or infinity.")
    return distinct(ids, f"{path}: "), matrix


def read_vectors(
    path: Path, variable: str | None = None
) -> tuple[tuple[str, ...] | None, np.ndarray]:
    """From an array or a table, with the ids if it has any. Each item's map is flattened."""
    arrays.refuse_pickle(path)
    if path.suffix.lower() in arrays.ARRAY_SUFFIXES:
        found = arrays.read_arrays(path)
        array = found[arrays.chosen_array(path, found, variable)]
        lists = [names for names in arrays.item_names(found) if len(names) == len(array)]
        ids = distinct(lists[0], f"{path}: ") if len(lists) == 1 else None
        return ids, array.reshape(len(array), -1) if array.ndim > 2 else array
    if not _has_ids(path):
        return None, read_text_matrix(path)
    ids, matrix = read_named_vectors(path)
    # These are the rows' own numbers, as pandas writes them.
    return None if ids == tuple(map(str, range(len(ids)))) else ids, matrix


def _has_ids(path: Path) -> bool:
    """Whether most rows hold a text, or the header starts with a column of ids."""
    rows = list(islice(uncommented(path, keep_places=False), HEAD_ROWS))
    texts = sum(any(is_text(cell.strip()) for cell in row.cells) for row in rows)
    is_headed = (
        bool(rows) and _is_heading(rows[0]) and _ID_COLUMN.fullmatch(rows[0].cells[0].lower())
    )
    return bool(is_headed) or 2 * texts > len(rows)


def _from_table(path: Path) -> tuple[list[str], np.ndarray]:
    rows = list(dropwhile(lambda row: len(row.cells) < 2, uncommented(path, keep_places=False)))
    while rows and not any(row.cells[0] for row in rows):
        rows = [Row(number, cells[1:]) for number, cells in rows]
    body = list(dropwhile(_is_heading, rows))
    if len(body) < 2:
        raise InputError(f"{path} needs a row for each item, with its id and then its numbers.")
    header = rows[-len(body) - 1].cells if len(body) < len(rows) else []
    column = next((place for place, cell in enumerate(body[0].cells) if is_text(tidy(cell))), 0)
    # pandas and R number the rows in a column without a name, even if another holds the ids.
    spare = int(bool(column and header) and (not header[0] or len(header) < len(body[0].cells)))
    for place, name in enumerate(header if len(header) == len(body[0].cells) else ()):
        if spare <= place != column and tidy(name) and _ID_COLUMN.fullmatch(tidy(name).lower()):
            raise InputError(f"{path}: the column {name!r} would count as a dimension. Remove it.")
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


def _is_heading(row: Row) -> bool:
    """A title, or a header: of names, or of numbers that count the columns."""
    first, *others = map(tidy, row.cells)
    if not others:
        return is_text(first)
    numbers = [cell for cell in others if cell and not is_text(cell)]
    if not numbers:
        return True
    # Fewer could well be an item's own numbers.
    least = 2 if _ID_COLUMN.fullmatch(first.lower()) else 3
    is_whole = not first or all(map(str.isdecimal, numbers))
    return is_whole and len(numbers) >= least and counts_up(np.array(parse_numbers(numbers), float))
