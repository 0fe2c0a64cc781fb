"""Matrices as tables: with the items' ids as header and first column, or of numbers alone."""

import math
import re
from collections.abc import Sequence
from itertools import cycle, dropwhile
from pathlib import Path

import numpy as np

from labels_matter.behaviour.dissimilarities import MIN_ITEMS, Matrices, item_key
from labels_matter.behaviour.matrix_files import square, unnamed
from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.spreadsheets import Row, is_missing, is_text, parse_numbers, read_rows


def from_table(path: Path, count: int | None) -> Matrices:
    """`count` is the number of items that is expected of a table without ids."""
    rows = list(read_rows(path))
    if bare := _without_ids(path, rows, count):
        return bare
    # A title above the header has fewer cells.
    rows = list(dropwhile(lambda row: sum(map(bool, row.cells)) < MIN_ITEMS, rows))
    if len(rows) < 2:
        raise InputError(
            f"{path} needs a header of at least {MIN_ITEMS} item ids, and below it a row per item "
            "that starts with the item's id. A table of pairs needs the columns item1, item2 and "
            "dissimilarity, or others that item_columns and value_column name."
        )
    filled = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell})
    rows = [Row(number, [cells[i] for i in filled if i < len(cells)]) for number, cells in rows]
    header = rows[0].cells
    header, body = _completed(header, [row for row in rows if row.cells != header])
    labels = [item_key(row.cells[0]) for row in body]
    # R leaves out the header's cell above the row ids.
    corner = item_key(header[0]) not in labels or item_key(header[0]) in map(item_key, header[1:])
    items = tuple(header[1:] if corner else header)
    column = {item_key(item): index for index, item in enumerate(items)}
    if len(column) < len(items) or "" in column:
        raise InputError(f"{path}, row {rows[0].number}: an item id is empty or is given twice.")
    for row, label in zip(body, labels, strict=True):
        if label not in column:
            raise InputError(
                f"{path}, row {row.number}: {row.cells[0]!r} is not among the header's item ids. "
                "The first column must hold the same ids." + suggestion(row.cells[0], items)
            )
    values = _values(path, body, len(items))
    matrices = []
    for start in range(0, len(body), len(items)):
        block = labels[start : start + len(items)]
        if absent := sorted(column.keys() - block):
            raise InputError(
                f"{path}: the matrix from row {body[start].number} on has no row for {absent[0]!r}."
            )
        matrices.append(values[start + np.argsort([column[label] for label in block])])
    if not matrices:
        raise InputError(f"{path} has no rows below its header.")
    return Matrices(items, np.array(matrices))


def _without_ids(path: Path, rows: Sequence[Row], count: int | None) -> Matrices | None:
    """A square matrix, or one row or column of pairs, if that is all that the table holds."""
    rows = list(dropwhile(_is_title, rows))
    if not rows or any(is_text(cell) for row in rows for cell in row.cells):
        return None
    width = max(len(row.cells) for row in rows)
    if min(width, len(rows)) > 1:
        # Ids may be numbers too. Then the corner is empty, or the header is short of it.
        header, labels = rows[0].cells, {item_key(row.cells[0]) for row in rows[1:]}
        diagonal = rows[1].cells[1:2]
        has_corner = not header[0] and (diagonal != [""] or not count or len(rows) != count)
        is_short = len(header) == len(labels) > 2
        if (has_corner or is_short) and labels.issuperset(map(item_key, filter(None, header))):
            return None
    if not count:
        raise unnamed(path)
    values = _values(path, [Row(number, ["", *cells]) for number, cells in rows], width)
    if values.shape == (count, count):
        return Matrices(None, values[None])
    if values.size == max(values.shape) == math.comb(count, 2):
        return Matrices(None, square(values.reshape(1, -1), count))
    raise InputError(
        f"{path} has {len(rows)} × {width} numbers and no ids. For {count} items, that must be a "
        f"square matrix or one line of {math.comb(count, 2)} pairs, with NaN for a missing value."
    )


def _is_title(row: Row) -> bool:
    is_short = sum(map(bool, row.cells)) < MIN_ITEMS
    return (is_short or row.cells[0] == "#") and any(map(is_text, row.cells))


def _completed(header: list[str], body: list[Row]) -> tuple[list[str], list[Row]]:
    """The ids on both sides, where R has changed the header's, or the rows were saved without."""
    labels = [row.cells[0] for row in body[: len(header)]]
    has_no_labels = all(map(is_text, header)) and not any(map(is_text, labels))
    if (
        has_no_labels
        and all(len(row.cells) == len(header) for row in body)
        and len(body) % len(header) == 0
    ):
        return header, [Row(n, [id, *cells]) for (n, cells), id in zip(body, cycle(header))]
    for ids in (header, header[1:]):
        own = labels[: len(ids)]
        by_r = [re.sub(r"^(?=[\d_])", "X", re.sub(r"[^\w.]", ".", label)) for label in own]
        if ids in (by_r, [f"V{number}" for number in range(1, len(own) + 1)]):
            return ["", *own], body
    return header, body


def _values(path: Path, body: Sequence[Row], width: int) -> np.ndarray:
    """The rows' numbers, with NaN for an empty cell."""
    cells: list[str] = []
    for row in body:
        if len(row.cells) - 1 > width:
            raise InputError(f"{path}, row {row.number} has more values than the {width} items.")
        cells += row.cells[1:] + [""] * (width + 1 - len(row.cells))
    values = np.array(parse_numbers(cells), float)
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        if not is_missing(cells[index]):
            raise InputError(
                f"{path}, row {body[index // width].number}: {cells[index]!r} is not plainly a "
                "number. Write it with a decimal point, and with no unit or thousands separator."
            )
    return values.reshape(len(body), width)
