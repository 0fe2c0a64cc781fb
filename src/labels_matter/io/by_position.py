"""Reading lists of ids and text matrices, in which a row's place says which item it is.

One row too many or too few would give every later item its neighbour's data. So nothing that
could be an item's row is passed over, and nothing that could be a header is counted.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.spreadsheets import Row, parse_numbers, raw_rows, tidy
from labels_matter.study.taxonomy import folded

_ID_HEADER = re.compile(r"(unique|things|item|concept|image)?[ _]?(id|name)s?|items?|concepts?|v1")
# A comment has a space after its #, as in numpy.savetxt. A spreadsheet's #N/A or #WERT! has none.
_COMMENT = re.compile(r"#+\s|#$")


def read_ids(path: Path) -> tuple[str, ...]:
    """One id per line, with none blank or repeated."""
    lines = [list(filter(None, map(tidy, row))) for row in raw_rows(path)]
    while lines and not lines[-1]:
        lines.pop()
    for number, cells in enumerate(lines, 1):
        if len(cells) != 1:
            raise InputError(f"{path}, line {number}: there must be exactly one id on each line.")
    ids = [cells[0] for cells in lines]
    if len(ids) > 1 and _is_header(*ids[:2]):
        raise InputError(
            f"{path}, line 1: {ids[0]!r} looks like a header, which would shift every id by one. "
            "Remove that line or, if it is an item, rename it."
        )
    return distinct(ids, f"{path}: ")


def distinct(ids: Sequence[str], place: str = "") -> tuple[str, ...]:
    twice = [name for name, count in Counter(map(folded, ids)).items() if count > 1]
    if twice:
        raise InputError(
            f"{place}The id {twice[0]!r} appears twice, if case and spacing are ignored."
        )
    return tuple(ids)


def _is_header(first: str, second: str) -> bool:
    # pandas heads a list with 0, and R with x. Among numbers or letters, those are items.
    unnamed = first in ("0", "x") and len(second) > 1 and not second.isdecimal()
    return unnamed or bool(_ID_HEADER.fullmatch(first.lower()))


def read_text_matrix(path: Path) -> np.ndarray:
    """Numbers alone, with at most comments above and below them."""
    rows: list[np.ndarray] = []
    places: list[int] = []
    for number, cells in uncommented(path):
        values = numbers_in(cells, path, number)
        if rows and len(values) != len(rows[0]):
            raise InputError(
                f"{path}, row {number} has {len(values)} numbers, and the first has {len(rows[0])}."
            )
        rows.append(values)
        places.append(number)
    if not rows:
        raise InputError(f"{path} holds no vectors.")
    # Python's csv module, on Windows, can leave an empty line after every row.
    steps = np.diff(places)
    gaps = np.flatnonzero(steps > (2 if (steps > 1).all() else 1))
    if len(gaps):
        raise _no_vector(path, places[gaps[0]] + 1)
    matrix = np.array(rows)
    # By default pandas writes a header and an index that count up, which must not pass for data.
    # It takes three numbers to recognise them, or two if no later row is all whole numbers.
    shortest = 3 if (matrix[1:] == np.rint(matrix[1:])).all(axis=1).any() else 2
    for line, name in ((matrix[0], "row"), (matrix[:, 0], "column")):
        if len(line) >= shortest and counts_up(line):
            raise InputError(
                f"The first {name} of {path} counts up from {line[0]:g}, like a header or an "
                f"index. Remove that {name} or, if it is data, save as .npy."
            )
    return matrix


def counts_up(line: np.ndarray) -> bool:
    return line[0] in (0, 1) and bool((np.diff(line) == 1).all())


def uncommented(path: Path, keep_places: bool = True) -> Iterator[Row]:
    """The rows that hold something.

    With `keep_places`, empty cells above one are refused: that is how pandas writes a missing row.
    """
    emptied = None
    for number, cells in enumerate(raw_rows(path, spaces=True), 1):
        width = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        if not cells:
            emptied = emptied or (number if width > 1 else None)
        elif not _COMMENT.match(cells[0]):
            if emptied and keep_places:
                raise _no_vector(path, emptied)
            yield Row(number, cells)


def _no_vector(path: Path, number: int) -> InputError:
    return InputError(
        f"{path}, row {number} holds no numbers, and leaving it out would shift the later rows. "
        "Fill it in or, if it stands for no item, delete it."
    )


def numbers_in(cells: list[str], path: Path, number: int) -> np.ndarray:
    try:
        return np.array(cells, np.float64)
    except ValueError:
        # Several times slower, but it reads decimal commas and finds the cell at fault.
        values = parse_numbers([cell.strip() for cell in cells])
    if None in values:
        raise InputError(
            f"{path}, row {number}: {cells[values.index(None)]!r} is not a number. Each item needs "
            "a full row of numbers."
        )
    return np.array(values)
