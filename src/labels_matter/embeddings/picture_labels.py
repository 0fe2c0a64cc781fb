"""Reading a table of people's labels for each picture, as a distribution over the labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.naming import rows_named
from labels_matter.images.selection import Selection
from labels_matter.io.features import write_features
from labels_matter.io.spreadsheets import (
    Sheet,
    find_sheet,
    is_failed,
    is_missing,
    parse_numbers,
    without_point,
)
from labels_matter.io.taxonomy_table import NOT_LABELS
from labels_matter.study.taxonomy import folded

MAX_CELLS = 500_000_000  # pictures × labels, which are held in memory
_SUMMARIES = ("total", "sum", "n", "count", "entropy", "id", "true_label")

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
    votes = _hard(sheet) if "label" in sheet.header else _distributions(sheet)
    opened = [one.open() for one in sets]
    store, pictures = opened[0].store, list(votes)
    try:
        rows = np.concatenate([one.rows for one in opened])
        used = [votes[pictures[k]] for k in rows_named(store.image.tolist(), pictures, rows)]
    except InputError as error:
        raise InputError(f"{path}: {error} Leave a label blank to teach nothing.") from error

    given = sorted({label for counts in used for label, count in counts.items() if count})
    names = list(classes or given)
    place = {folded(without_point(name)): index for index, name in enumerate(names)}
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


def _hard(sheet: Sheet) -> Votes:
    """Several rows for one picture are several people's answers."""
    image, label = sheet.header.index("image"), sheet.header.index("label")
    votes: Votes = defaultdict(Counter)
    for number, cells in sheet.rows():
        if is_failed(cells[label]):
            raise InputError(
                f"{sheet.path}, row {number}: {cells[label]} is a formula that failed."
            )
        answers = [] if is_missing(cells[label]) else [folded(without_point(cells[label]))]
        votes[folded(cells[image])].update(answers)
    return votes


def _distributions(sheet: Sheet) -> Votes:
    """Counts or probabilities. An empty cell is zero, and notes and row numbers are passed over."""
    image = sheet.header.index("image")
    names = [(k, name) for k, name in enumerate(sheet.header) if name and k != image]
    columns = [k for k, name in names if not NOT_LABELS.fullmatch(name)]
    if summed := [name for _, name in names if name in _SUMMARIES]:
        raise InputError(
            f"{sheet.path}: the column {summed[0]!r} would count as a label. Remove it."
        )
    rows = list(sheet.rows())
    numbers = iter(parse_numbers([cells[k] or "0" for _, cells in rows for k in columns]))
    votes: Votes = {}
    for number, cells in rows:
        counts: Counter[str] = Counter()
        for column, value in zip(columns, numbers, strict=False):
            if value is None or not 0 <= value < np.inf:
                raise InputError(
                    f"{sheet.path}, row {number}: {cells[column]!r} under {sheet.header[column]!r} "
                    "is no count or probability. A column of labels must be called `label`."
                )
            counts[folded(without_point(sheet.header[column]))] += value  # type: ignore[assignment]
        if votes.setdefault(folded(cells[image]), counts) is not counts:
            raise InputError(f"{sheet.path}, row {number}: {cells[image]!r} has a row already.")
    return votes
