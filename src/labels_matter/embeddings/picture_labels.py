"""Reading a table of people's labels for each picture, as a distribution over the labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.naming import rows_named
from labels_matter.images.selection import Selection
from labels_matter.io.features import write_features
from labels_matter.io.spreadsheets import (
    Row,
    Sheet,
    find_sheet,
    is_failed,
    is_missing,
    parse_numbers,
    without_point,
)
from labels_matter.study.taxonomy import folded

MAX_CELLS = 500_000_000  # pictures × labels, which are held in memory
_PASSED_OVER = re.compile(r"|(note|comment|remark)s?|index|row|#|unnamed: \d+")
_COUNTS = re.compile(r"^(n|counts?|votes|weight|share|prob(ability)?|p|freq(uency)?|n[ _]\w+)$")
_NO_LABEL = re.compile(
    r"^(total|sum|n|count|entropy|id|participant|subject|rater|worker|response|answer|rt|true)"
    r"($|[ _])"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

Votes = dict[str, Counter[str]]  # By picture, and by label.


def import_picture_labels(
    *, path: Path, sets: Sequence[Selection], classes: Sequence[str] | None, output: Path
) -> None:
    """Write a feature file with a row for each label: its probability for each image of the store.

    Every image of `sets` needs a row in the table. `classes` are the labels allowed, if known.
    """
    sheet = find_sheet(path, lambda names: "image" in names and len(names) > 1)
    if not sheet:
        raise InputError(
            f"{path} needs a header with the column `image`, and either `label` or a column for "
            "each label."
        )
    read = _hard if "label" in sheet.header else _distributions
    votes = read(sheet, set(map(_label, classes or ())))
    opened = [one.open() for one in sets]
    store, pictures = opened[0].store, list(votes)
    try:
        rows = np.concatenate([one.rows for one in opened])
        used = [votes[pictures[k]] for k in rows_named(store.image.tolist(), pictures, rows)]
    except InputError as error:
        raise InputError(f"{path}: {error} Leave a label blank to teach nothing.") from error

    given = sorted({label for counts in used for label, count in counts.items() if count})
    names = list(classes or given)
    place = {_label(name): index for index, name in enumerate(names)}
    if unknown := [label for label in given if label not in place]:
        raise InputError(
            f"{path}: {unknown[0]!r} is not a label of that level.{suggestion(unknown[0], names)}"
        )
    if len(given) < 2 or len(names) * len(store.image) > MAX_CELLS:
        raise InputError(
            f"{path} gives these pictures {len(given):,} labels. Two are needed, and labels times "
            f"pictures may come to {MAX_CELLS:,}."
        )
    shares = np.zeros((len(names), len(store.image)), np.float32)
    for row, counts in zip(rows, used, strict=True):
        for label, count in (+counts).items():
            shares[place[label], row] = count / counts.total()
    for one in opened:
        if not shares[:, one.rows].any():
            raise InputError(f"{path} labels no training picture, or no validation picture.")
    write_features(output, [{"features": shares}], names, names, {})


def _hard(sheet: Sheet, known: Collection[str]) -> Votes:
    """Several rows for one picture are several people's answers."""
    image, label = sheet.header.index("image"), sheet.header.index("label")
    votes: Votes = defaultdict(Counter)
    for number, cells in _named_rows(sheet):
        if is_failed(cells[label]):
            raise InputError(f"{sheet.path}, row {number}: {cells[label]} is a failed formula.")
        answer = _label(cells[label])
        is_blank = is_missing(answer) and answer not in {"none", *known}
        votes[folded(cells[image])].update([] if is_blank else [answer])
    answers = {*known, *(answer for counts in votes.values() for answer in counts)}
    for name in sheet.header:
        if _COUNTS.search(name) or _label(name) in answers - {"image", "label"}:
            raise InputError(
                f"{sheet.path} has both `label` and {name!r}, which looks like counts. Give a row "
                "for each answer, or else a column for each label and none called `label`."
            )
    return votes


def _distributions(sheet: Sheet, known: Collection[str]) -> Votes:
    """Counts or probabilities. An empty cell is zero, and notes and row numbers are passed over."""
    image, rows = sheet.header.index("image"), list(_named_rows(sheet))
    labels = {
        column: _label(name)
        for column, name in enumerate(sheet.header)
        if column != image and (name in known or not _PASSED_OVER.fullmatch(name))
    }
    texts = [cells[column] or "0" for _, cells in rows for column in labels]
    values = np.array(parse_numbers(texts), float).reshape(len(rows), len(labels))
    # Among whole counts, 1.250 may be a thousand and more.
    doubtful = np.array([bool(_THOUSANDS.fullmatch(text)) for text in texts], bool).reshape(
        values.shape
    )
    doubtful &= (values[~doubtful] % 1 == 0).all() and (values[~doubtful] > 1).any()
    for row, place in np.argwhere(~np.isfinite(values) | (values < 0) | doubtful)[:1]:
        column = list(labels)[place]
        raise InputError(
            f"{sheet.path}, row {rows[row].number}: {rows[row].cells[column]!r} under "
            f"{sheet.header[column]!r} is no plain count or probability. A column of labels must "
            "be called `label`."
        )
    for name, own in zip(labels.values(), values.T, strict=True):
        rest = values.sum(axis=1) - own
        is_total = (
            len(labels) > 2
            and own.any()
            and (np.allclose(own, rest) or (np.allclose(rest, 1, atol=0.02) and own.max() > 1))
        )
        if name not in known and (is_total or _NO_LABEL.search(name)):
            raise InputError(
                f"{sheet.path}: the column {name!r} would count as a label. Remove it, call it "
                "`label` if it holds the answers, or name the `level` if it is one of its labels."
            )
    votes: Votes = {}
    for (number, cells), counts in zip(rows, values.tolist(), strict=True):
        if folded(cells[image]) in votes:
            raise InputError(f"{sheet.path}, row {number}: {cells[image]!r} has a row already.")
        votes[folded(cells[image])] = Counter(dict(zip(labels.values(), counts, strict=True)))
    return votes


def _label(text: str) -> str:
    return folded(without_point(text))


def _named_rows(sheet: Sheet) -> Iterator[Row]:
    for row in sheet.rows():
        if not row.cells[sheet.header.index("image")]:
            raise InputError(
                f"{sheet.path}, row {row.number} names no image. A merged cell fills only its "
                "first row."
            )
        yield row
