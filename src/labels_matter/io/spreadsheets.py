"""Reading CSV, TSV and xlsx as people save them. Every cell comes back as text.

Rows are numbered as a spreadsheet numbers them, from 1 and with the empty ones.
"""

import csv
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from labels_matter.common.errors import InputError

MAX_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**29  # unpacked
MAX_ROWS = 20_000_000
HEAD_ROWS = 50  # the header lies within these
_TITLE_LINES = 10

# In order of precedence: a file with semicolons may well have decimal commas in every row.
_DELIMITERS = "\t;,|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u200e\u200f\u00ad"))
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_FAILED = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


RowTest = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A table with a header. `body` yields the rows below it once, as they are in the file."""

    path: Path
    header: tuple[str, ...]
    header_row: int
    body: Iterator[list[str]]

    def rows(self) -> Iterator[Row]:
        """The rows that hold something, tidied, with a cell for each column."""
        for number, raw in enumerate(self.body, self.header_row + 1):
            cells = self.fitted(number, [tidy(cell) for cell in raw])
            if any(cells):
                yield Row(number, cells)

    def fitted(self, number: int, cells: list[str]) -> list[str]:
        """`cells` at the header's width. Text beyond it means that the columns have shifted."""
        width = len(self.header)
        if any(map(tidy, cells[width:])):
            raise InputError(
                f"{self.path}, row {number} has more cells than the header's {width}. Name every "
                "column, and put quotes around a cell that holds the separator."
            )
        return cells[:width] + [""] * (width - len(cells))


def tidy(cell: str) -> str:
    """A cell in one Unicode form, without stray spaces or invisible marks."""
    return unicodedata.normalize("NFC", " ".join(cell.translate(_INVISIBLE).split()))


def is_missing(text: str) -> bool:
    """Whether a tidied cell is how programs write that there is no value."""
    return text.lower() in ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")


def is_failed(text: str) -> bool:
    """Whether a tidied cell is what a spreadsheet shows for a formula that failed."""
    return bool(_FAILED.fullmatch(text))


def without_point(text: str) -> str:
    """`12.0` as `12`, for a name or an id that a program took for a number."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def find_sheet(path: str | Path, is_header: RowTest) -> Sheet | None:
    """The table below the first row that `is_header`, which is given the names in lower case."""
    rows = raw_rows(path, marks_table=lambda raw: is_header(_names(raw)))
    for number, raw in enumerate(islice(rows, HEAD_ROWS), 1):
        header = _names(raw)
        if is_header(header):
            twice = [name for name, count in Counter(header).items() if name and count > 1]
            if twice:
                raise InputError(f"{path}, row {number}: two columns are called {twice[0]!r}.")
            return Sheet(Path(path), tuple(header), number, rows)
    return None


def read_rows(path: str | Path) -> Iterator[Row]:
    """The tidied rows that hold something, header or not. Spaces alone may separate the cells."""
    for number, raw in enumerate(raw_rows(path, spaces=True), 1):
        if cells := _trimmed(raw):
            yield Row(number, cells)


def raw_rows(
    path: str | Path,
    spaces: bool = False,
    marks_table: RowTest = lambda raw: sum(map(bool, raw)) > 2,
) -> Iterator[list[str]]:
    """Every row as it stands. With `spaces`, a file with no other separator is split at spaces.

    Of a workbook's sheets, the one is read that has a row near its top that `marks_table`.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit for a table, {MAX_BYTES >> 30} GiB.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as .xlsx or CSV.")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    rows = _workbook_rows(path, marks_table) if is_workbook else _text_rows(path, spaces)
    yield from islice(rows, MAX_ROWS)
    if next(rows, None) is not None:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")


def parse_numbers(texts: Sequence[str]) -> list[float | None]:
    """Each text as a number, or None where it is not plainly one.

    A comma is a decimal mark. `1,234` could also be a thousand, so it is read only if another of
    `texts` shows a decimal comma and none has a point.
    """
    numbers = [text if _NUMBER.fullmatch(text) else "" for text in texts]
    commas = any("," in text and not _THOUSANDS.fullmatch(text) for text in numbers)
    commas = commas and not any("." in text for text in numbers)
    return [
        float(text.replace(",", ".")) if text and (commas or "," not in text) else None
        for text in numbers
    ]


def _trimmed(raw: Sequence[str]) -> list[str]:
    cells = [tidy(cell) for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _names(raw: Sequence[str]) -> list[str]:
    return [cell.lower() for cell in _trimmed(raw)]


def _text_rows(path: Path, spaces: bool) -> Iterator[list[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = _delimiter(file.read(2**17).splitlines()[: 4 * HEAD_ROWS])
            file.seek(0)
            if spaces and not delimiter:
                yield from map(str.split, file)
            else:
                reader = csv.reader(
                    file, delimiter=delimiter or "\t", skipinitialspace=True, strict=True
                )
                yield from reader
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or as .xlsx with that suffix."
        ) from None
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: {error}. Is a quotation mark left open?"
        ) from None


def _delimiter(lines: Sequence[str]) -> str | None:
    """The separator that splits the most lines, if one splits half of them."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in lines if line.strip()]
    # A long file's first lines are not counted: they may be a title with commas of its own.
    lines = lines[_TITLE_LINES:] if len(lines) > 2 * _TITLE_LINES else lines
    split = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
    best = max(split, key=split.__getitem__)
    return best if split[best] and 2 * split[best] >= len(lines) else None


def _workbook_rows(path: Path, marks_table: RowTest) -> Iterator[list[str]]:
    import openpyxl  # It is slow to import, and most tables are text.

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(
                    f"{path} unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 20} MiB. "
                    "Save it as CSV."
                )
        with path.open("rb") as file:
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            shown = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            tables = [s for s in shown if any(map(marks_table, islice(_cells(s), HEAD_ROWS)))]
            if len(tables) > 1:
                titles = " and ".join(repr(sheet.title) for sheet in tables)
                raise InputError(
                    f"{path} has tables on the sheets {titles}. Keep or show only one."
                )
            for sheet in tables or shown[:1]:
                yield from _cells(sheet)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for what it cannot parse.
        raise InputError(
            f"{path} cannot be read as an xlsx workbook ({error}). Save it again, or as CSV."
        ) from None


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
    for values in sheet.iter_rows(values_only=True):
        yield list(map(_as_shown, values))


def _as_shown(value: Any) -> str:
    """Some programs store the number 12 as 12.0. Text that reads `12.0` is left as it is."""
    text = "" if value is None else str(value)
    return without_point(text) if isinstance(value, float) else text
