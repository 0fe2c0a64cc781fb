"""Reading text tables and workbooks as people save them. Every cell comes back as text.

Rows are numbered as a spreadsheet numbers them, from 1 and with the empty ones.
"""

import csv
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from labels_matter.common.errors import InputError
from labels_matter.io.text import open_text

MAX_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**29  # unpacked
MAX_ROWS = 20_000_000
HEAD_ROWS = 50  # the header lies within these
_TITLE_LINES = 10
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

# In order of precedence: a file with semicolons may well have decimal commas in every row.
_DELIMITERS = "\t;,|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u200e\u200f\u00ad"))
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_FAILED = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!)")
# R's write.table parts cells by spaces, and puts quotes around text.
_QUOTED = re.compile(r'"((?:\\"|""|[^"])*)"(?!\S)|(\S+)')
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


def is_text(cell: str) -> bool:
    """Whether a tidied cell is neither a number nor a mark that stands in place of one."""
    return not (_NUMBER.fullmatch(cell) or is_missing(cell) or cell.startswith("#"))


def without_point(text: str) -> str:
    """`12.0` as `12`, for a name or an id that a program took for a number."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def find_sheet(path: str | Path, is_header: RowTest, spaces: bool = False) -> Sheet | None:
    """The table below the first row that `is_header`, which is given the names in lower case."""
    rows = raw_rows(path, spaces, lambda raw: is_header(_names(raw)))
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
    is_workbook = path.suffix.lower() in _WORKBOOKS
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
    with open_text(path) as file:
        lines = file.read(2**17).splitlines()[: 4 * HEAD_ROWS]
        file.seek(0)
        delimiter, is_quoted = _delimiter(lines), bool(lines) and lines[0].startswith('"')
        reader = csv.reader(file, delimiter=delimiter or "\t", skipinitialspace=True, strict=True)
        is_spaced = not delimiter and (spaces or (is_quoted and '" "' in lines[0]))
        rows = map(_split_at_spaces, file) if is_spaced else reader
        try:
            head = list(islice(rows, HEAD_ROWS if is_quoted else 0))
            # R leaves out the header's cell above the rows' names.
            if {len(row) - len(head[0]) for row in head[1:] if row} == {1} and len(head[0]) > 1:
                head[0].insert(0, "")
            yield from chain(head, rows)
        except csv.Error as error:
            raise InputError(
                f"{path}, line {reader.line_num}: {error}. Is a quotation mark left open?"
            ) from None


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or re.sub(r'[\\"]"', '"', quoted) for quoted, bare in _QUOTED.findall(line)]


def _delimiter(lines: Sequence[str]) -> str | None:
    """The separator that splits the most lines, if one splits half of them."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in lines if line.strip()]
    # A long file's first lines are not counted: they may be a title with commas of its own.
    lines = lines[_TITLE_LINES:] if len(lines) > 2 * _TITLE_LINES else lines
    split = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
    best = max(split, key=split.__getitem__)
    return best if split[best] and 2 * split[best] >= len(lines) else None


def _workbook_rows(path: Path, marks_table: RowTest) -> Iterator[list[str]]:
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                    raise InputError(
                        f"{path} unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 20} MiB. "
                        "Save it as CSV."
                    )
        with path.open("rb") as file, load_workbook(file) as book:
            shown = [
                book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again, or as CSV."
        ) from None
    tables = [sheet for sheet in shown if any(map(marks_table, _cells(sheet, HEAD_ROWS)))]
    if len(tables) > 1:
        titles = " and ".join(repr(sheet.name) for sheet in tables)
        raise InputError(f"{path} has tables on the sheets {titles}. Keep or show only one.")
    for sheet in tables or shown[:1]:
        yield from _cells(sheet)


def _cells(sheet: Any, rows: int | None = None) -> Iterator[list[str]]:
    for values in sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True):
        yield list(map(_as_shown, values))


def _as_shown(value: Any) -> str:
    """The number 12 is stored as 12.0, and a failed formula has its mark as its `value`."""
    text = str(getattr(value, "value", value))
    return without_point(text) if isinstance(value, float) else text
