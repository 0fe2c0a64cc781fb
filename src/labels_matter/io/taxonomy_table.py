"""Reading a taxonomy from a spreadsheet, and refusing one that would train the wrong labels."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from labels_matter.common.errors import InputError, suggestion
from labels_matter.io import spreadsheets
from labels_matter.io.spreadsheets import Row, Sheet, parse_numbers, tidy, without_point
from labels_matter.study.taxonomy import BASIC, ID_COLUMNS, Taxonomy, folded

MAX_CATEGORIES = 25_000
MAX_LABEL_LENGTH = 200
_PROBLEMS_SHOWN = 20
# Two categories may each have an image called 1.jpg, but no other id in common.
_UNIQUE = {BASIC, *ID_COLUMNS} - {"exemplar"}
_NOT_LABELS = re.compile(r"(note|comment|remark|description)s?|index|row|n[or]\.?|#|unnamed: \d+")


def read_taxonomy(path: str | Path, levels: Sequence[str] | None = None) -> Taxonomy:
    """Read a row per category. Without `levels`, every column of labels is a level."""
    sheet = spreadsheets.find_sheet(path, lambda names: BASIC in names)
    if not sheet:
        raise InputError(f"{path} needs a header with a column called {BASIC!r}.")
    rows = list(islice(sheet.rows(), MAX_CATEGORIES + 1))
    if not 2 <= len(rows) <= MAX_CATEGORIES:
        raise InputError(f"{path} must list from 2 to {MAX_CATEGORIES:,} categories.")
    level_names = _level_names(sheet, rows, levels)
    id_names = [name for name in ID_COLUMNS if name in sheet.header]
    columns = {
        name: _as_typed([row.cells[sheet.header.index(name)] for row in rows], name in ID_COLUMNS)
        for name in (*level_names, *id_names)
    }
    problems = [
        problem for name, labels in columns.items() for problem in _problems(name, labels, rows)
    ]
    if problems:
        lines = [f"{path}, row {number}: {text}" for number, text in sorted(problems)]
        if len(lines) > _PROBLEMS_SHOWN:
            lines[_PROBLEMS_SHOWN:] = [f"... and {len(lines) - _PROBLEMS_SHOWN} more."]
        if levels is None and any(not all(columns[name]) for name in level_names[1:]):
            lines.append("To leave a column out, list the others under `levels` in the study.")
        raise InputError("\n".join(lines))
    return Taxonomy(
        columns[BASIC],
        {folded(name): columns[name] for name in level_names},
        {name: columns[name] for name in id_names},
    )


def _level_names(sheet: Sheet, rows: Sequence[Row], levels: Sequence[str] | None) -> list[str]:
    free = [name for name in sheet.header if name and name not in ID_COLUMNS]
    if levels is None:
        cells = dict(zip(sheet.header, zip(*(row.cells for row in rows), strict=True), strict=True))
        wanted = [name for name in free if not _NOT_LABELS.fullmatch(name)]
        # The first is the default group level, so an id or a translation must not come first.
        wanted.sort(key=lambda name: len(set(cells[name])) in (1, len(rows)))
    else:
        wanted = [tidy(level).lower() for level in levels]
    for level in wanted:
        if level not in free:
            raise InputError(
                f"{sheet.path} has no level {level!r}. It has {', '.join(free)}."
                + suggestion(level, free)
            )
    return list(dict.fromkeys([BASIC, *wanted]))


def _as_typed(labels: Sequence[str], are_ids: bool) -> tuple[str, ...]:
    """`12.0` and `12` are one label, spelled as it first is, and an id is `12`.

    A column with fractions too, such as a series 0.5, 1.0, 1.5, is left as it is.
    """
    if any(number is not None and not number.is_integer() for number in parse_numbers(labels)):
        return tuple(labels)
    if are_ids:
        return tuple(map(without_point, labels))
    first: dict[str, str] = {}
    return tuple(first.setdefault(without_point(label), label) for label in labels)


def _likeness(label: str) -> str:
    """The same for labels that differ only by a slip of the keyboard."""
    return folded(re.sub(r"[_-]", " ", unicodedata.normalize("NFKC", label))).rstrip(".,;:")


def _problems(column: str, labels: Sequence[str], rows: Sequence[Row]) -> Iterator[tuple[int, str]]:
    seen: dict[str, tuple[int, str]] = {}
    key = folded if column in ID_COLUMNS else _likeness
    for label, (number, _) in zip(labels, rows, strict=True):
        first, spelling = seen.setdefault(key(label), (number, label))
        if not label:
            problem = "is blank. Fill it in; a merged cell fills only its first row"
        elif len(label) > MAX_LABEL_LENGTH:
            problem = f"is over {MAX_LABEL_LENGTH} characters long. Is a quotation mark left open?"
        elif folded(label) == column == BASIC:
            problem = "repeats the header. Delete the row"
        elif label[0] in "=+-@" and column not in ID_COLUMNS:
            problem = f"is {label!r}, which a spreadsheet would run as a formula. Rename it"
        elif spreadsheets.is_failed(label):
            problem = f"is {label!r}, the mark of a formula that failed"
        elif first != number and column in _UNIQUE:
            problem = f"is {label!r}, and {spelling!r} in row {first}. Each category needs its own"
        elif spelling != label and column not in ID_COLUMNS:
            problem = f"is {label!r}, but {spelling!r} in row {first}. Spell them alike"
        else:
            continue
        yield number, f"{column} {problem}{'' if problem.endswith('?') else '.'}"
