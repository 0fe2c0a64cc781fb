"""THINGS' two formats: three bare columns with the odd one last, and the official table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from labels_matter.behaviour.columns import Column, read_columns
from labels_matter.behaviour.response_table import person_codes, read_responses
from labels_matter.behaviour.screening import UNKNOWN, Responses, repeats_an_item
from labels_matter.common.errors import InputError, suggestion
from labels_matter.io import spreadsheets
from labels_matter.io.spreadsheets import Sheet, is_failed, is_missing, parse_numbers, raw_rows
from labels_matter.study.judgments import Reading
from labels_matter.study.taxonomy import Taxonomy, folded

_COLUMNS = ("first", "second", "third")
_PERSON = "participant"
_FEW_ITEMS = 10
_OFFICIAL_HEADER = {"image1", "image2", "image3", "choice", "rt", "noise_ceiling", "subject_id"}
_OFFICIAL_LAYOUT = {
    "item_columns": ("image1", "image2", "image3"),
    "choice_column": "choice",
    "index_base": 1,
    "position_base": 1,
}


class _Headless(Sheet):
    """Three bare columns and perhaps one of participants, whose names are ours."""


def open_three_columns(path: Path, settings: Reading) -> Sheet | None:
    """The file as a sheet, if it is three columns of numbers with at most a title above them.

    There is a fourth if `participant_column` gives its number.
    """
    names = list(_COLUMNS)
    if settings.participant_column in ("1", "2", "3", "4"):
        names.insert(int(settings.participant_column) - 1, _PERSON)
    width = len(names)
    for number, cells in islice(spreadsheets.read_rows(path), spreadsheets.HEAD_ROWS):
        numbers = sum(value is not None for value in parse_numbers(cells))
        # A first row with a failed or missing cell is a faulty response, and no title.
        faulty = sum(is_missing(cell) or is_failed(cell) for cell in cells)
        if len(cells) <= width and (2 * numbers > len(cells) or numbers + faulty == len(cells)):
            body = islice(raw_rows(path, spaces=True), number - 1, None)
            return _Headless(path, tuple(names), number - 1, body)
        if 2 * numbers > len(cells) or len(cells) == width:
            return None  # other data, or a header with unknown names
    return None


def has_layout(sheet: Sheet) -> bool:
    return isinstance(sheet, _Headless) or set(sheet.header) >= _OFFICIAL_HEADER


def read_things(
    sheet: Sheet, settings: Reading, concepts: Sequence[str], items: Taxonomy
) -> Responses:
    """The responses, with each index into `concepts` replaced by its category's, or by UNKNOWN."""
    read = _read_three_columns if isinstance(sheet, _Headless) else _read_official
    responses = read(sheet, settings, len(concepts))
    place = {_key(concept): index for index, concept in enumerate(concepts)}
    category = np.full(len(concepts), UNKNOWN, np.int32)
    for row, name in enumerate(items.ids.get("things_id", items.basic)):
        if _key(name) in place:
            category[place[_key(name)]] = row
        elif "things_id" in items.ids:
            raise InputError(
                f"The things_id {name!r} is not a THINGS concept." + suggestion(name, concepts)
            )
    return replace(responses, triplets=category[responses.triplets])


def _read_three_columns(sheet: Sheet, settings: Reading, size: int) -> Responses:
    """Read indices below `size`."""
    if settings.index_base or settings.position_base is not None or settings.choice_column:
        raise InputError(
            f"{sheet.path} has three columns and no header, so it counts from 0 and has the odd "
            "one last. For another layout, give the file a header."
        )
    read = read_columns(sheet, sheet.header)[0]
    filled = np.any([column.each(bool, bool) for column in read.values()], axis=0)
    read = {name: column.where(filled) for name, column in read.items()}
    columns = [read[name] for name in _COLUMNS]
    triplets = np.stack([column.indices(0, size) for column in columns], axis=1)
    for column, indices in zip(columns, triplets.T, strict=True):
        column.refuse(
            indices == UNKNOWN,
            lambda text: (
                f"{text!r} is not an index from 0 to {size - 1}. This format counts from 0."
            ),
        )
    columns[0].refuse(repeats_an_item(triplets), lambda _: "the row holds an item twice.")
    _refuse_header(list(read.values()), triplets)
    people = person_codes(read[_PERSON], False) if _PERSON in read else None
    return Responses(triplets, np.full(len(triplets), 2, np.int8), False, people)


def _refuse_header(columns: Sequence[Column], triplets: np.ndarray) -> None:
    """pandas heads unnamed columns with 0, 1, 2, which is also a possible response.

    It is taken for one only among a few items, in a file parted by spaces as numpy writes it.
    """
    path, row = columns[0].path, int(columns[0].rows[0])
    first = [column.texts[column.codes[0]] for column in columns]
    if first not in (list("0123")[: len(first)], list("1234")[: len(first)]):
        return
    has_separator = len(next(islice(raw_rows(path), row - 1, None))) > 1
    if has_separator or triplets.max() >= _FEW_ITEMS:
        raise InputError(
            f"{path}, row {row}: {', '.join(first)} could be a header, as pandas writes one, or a "
            "response. If it is a header, remove it. If it is a response, swap its first two "
            "numbers, which means the same."
        )


def _read_official(sheet: Sheet, settings: Reading, size: int) -> Responses:
    """Read the official table, with indices below `size`."""
    for key, value in _OFFICIAL_LAYOUT.items():
        if getattr(settings, key) not in (None, value):
            raise InputError(
                f"{sheet.path} is THINGS' table, whose {key} is {value}. To read it in another "
                "way, set format to table."
            )
    if not {"image1", "image2", "image3"} <= set(sheet.header):
        raise InputError(
            f"{sheet.path} lacks THINGS' columns image1 to image3. For a table of your own, set "
            "format to table."
        )
    timed = {"time_column": "rt", "time_unit": "ms"} if "rt" in sheet.header else {}
    people = {"participant_column": "subject_id"} if "subject_id" in sheet.header else {}
    numbered = Taxonomy(("",) * size, {}, {})
    return read_responses(
        sheet, settings.model_copy(update=_OFFICIAL_LAYOUT | timed | people), numbered, cleaned=True
    )


def _key(concept: str) -> str:
    return folded(concept).replace(" ", "_")
