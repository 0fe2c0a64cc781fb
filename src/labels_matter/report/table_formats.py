"""A table as CSV, Markdown and plain text. In each, users' text stays text."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator

import pandas as pd
from tabulate import tabulate

from labels_matter.report.table import Cell, Table

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|$&~#]")
_TERMINAL_WIDTH, _TERMINAL_COLUMNS = 80, 2


def as_frame(table: Table) -> pd.DataFrame:
    """A row for each of the table's rows, with unrounded numbers and the intervals beside them."""
    rows = [(section.heading, row) for section in table.sections for row in section.rows]
    frame = pd.DataFrame(
        {**table.keys, "section": heading, table.stub.lower(): row.label} for heading, row in rows
    )
    for key, *_ in table.columns:
        values = [row.cells.get(key, Cell(math.nan)) for _, row in rows]
        numbers = pd.DataFrame(values, columns=[key, f"{key}_low", f"{key}_high"])
        frame = frame.join(numbers.dropna(axis="columns", how="all"))
    return frame


def _lines(table: Table, text: Callable[[str], str], heading: str) -> Iterator[list[str]]:
    """The table's body. A section's `heading`, a format, has a line to itself."""
    for section in table.sections:
        if section.heading:
            yield [heading % text(section.heading)]
        for row in section.rows:
            yield [text(row.label), *map(str, table.texts(row))]


def _headings(table: Table) -> list[str]:
    return [table.stub, *(column.heading for column in table.columns)]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _one_line(text))


def as_markdown(table: Table) -> str:
    body = tabulate(
        _lines(table, markdown_text, "*%s*"),
        [markdown_text(heading) for heading in _headings(table)],
        tablefmt="pipe",
        disable_numparse=True,
        colglobalalign="right",
        colalign=["left"],
    )
    return f"**{markdown_text(table.title)}**\n\n{body}\n\n{markdown_text(table.note)}\n"


def as_text(table: Table) -> str:
    """For a terminal: a wide table is cut into several, each with the rows that it fills."""
    parts = [table.title]
    for start in range(0, len(table.columns), _TERMINAL_COLUMNS):
        part = table.only(table.columns[start : start + _TERMINAL_COLUMNS])
        headings = [textwrap.fill(heading, 21) for heading in _headings(part)]
        parts.append(tabulate(_lines(part, _one_line, "%s:"), headings, disable_numparse=True))
    return "\n\n".join([*parts, textwrap.fill(table.note, _TERMINAL_WIDTH)]) + "\n"
