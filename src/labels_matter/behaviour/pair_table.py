"""A table with a row per rating: two items, their dissimilarity, and perhaps who gave it."""

import re
from pathlib import Path

import numpy as np

from labels_matter.behaviour.columns import read_columns
from labels_matter.behaviour.dissimilarities import Matrices, item_key, refuse_too_many
from labels_matter.behaviour.headers import CONDITION, find_column, pair_columns, refuse_conditions
from labels_matter.behaviour.response_table import flags, person_codes
from labels_matter.common.errors import InputError
from labels_matter.io.spreadsheets import Sheet, find_sheet
from labels_matter.study.rsa import MatrixReading, Values


def open_pairs(path: Path, settings: MatrixReading) -> Sheet | None:
    sheet = find_sheet(path, lambda header: bool(pair_columns(header, settings)), spaces=True)
    if settings.item_columns and not sheet:
        raise InputError(
            f"{path} has no header with {' and '.join(settings.item_columns)} and a column of "
            "values, which value_column can name."
        )
    return sheet


def read_pairs(sheet: Sheet, settings: MatrixReading) -> Matrices:
    """A person's ratings of one pair, in either order, are averaged."""
    pair, *rivals = pair_columns(sheet.header, settings)
    if rivals:
        raise InputError(
            f"{sheet.path}: the items could be in {pair} or in {rivals[0]}. Set item_columns."
        )
    rated = find_column(sheet, "value", settings.value_column)
    assert rated, "a header without one is not taken for that of pairs"
    kind = _kind(sheet.path, rated, settings.values)
    person = find_column(sheet, "participant", settings.participant_column)
    person = person or next((name for name in sheet.header if name == "rdm_index"), None)
    marks = [find_column(sheet, role, None) for role in ("practice", "catch")]
    conditions = [name for name in sheet.header if CONDITION.fullmatch(name) and name != person]
    names = [name for name in (*pair, person, *marks, *conditions) if name]
    columns, values = read_columns(sheet, names, rated)
    assert values is not None

    kept = ~np.isnan(values)
    for name in filter(None, marks):
        kept[kept] = ~flags(columns[name].where(kept))
    if not kept.any():
        raise InputError(f"{sheet.path} holds no ratings.")
    columns, values = {name: one.where(kept) for name, one in columns.items()}, values[kept]
    refuse_conditions(sheet.path, {name: columns[name].used() for name in conditions})
    items: dict[str, str] = {}
    for column in map(columns.__getitem__, pair):
        column.refuse(~column.each(bool, bool), lambda _: "the item is blank.")
        for text in column.used():
            items.setdefault(item_key(text), text)
    place = {key: row for row, key in enumerate(items)}
    first, second = np.sort([columns[n].each(lambda t: place.get(item_key(t), 0)) for n in pair], 0)
    who = np.zeros_like(first)
    if person:
        who = np.unique(person_codes(columns[person], False), return_inverse=True)[1]
    shape = int(who.max()) + 1, len(items), len(items)
    refuse_too_many(sheet.path, shape[0] * shape[1] * shape[2])
    cells, cell = np.unique(np.ravel_multi_index((who, first, second), shape), return_inverse=True)
    means = np.bincount(cell, values) / np.bincount(cell)

    others = [name for name in sheet.header if name and name not in (*names, rated)]
    if not person and others and not np.allclose(means[cell], values):
        raise InputError(
            f"{sheet.path} rates a pair more than once, and does not say by whom. Set "
            f"participant_column to one of {', '.join(others)} or, for one person's ratings, "
            "remove those columns."
        )
    same = first == second
    if kind == "dissimilarities" and 0 < same.mean() < 1 and values[same].mean() > values.mean():
        raise InputError(
            f"{sheet.path}: an item is rated further from itself than from the others. If these "
            "are similarities, name the column so."
        )
    rdms = np.full(shape, np.nan)
    rdms.flat[cells] = means
    rdms[:, np.eye(len(items), dtype=bool)] = np.nan
    return Matrices(tuple(items.values()), rdms, kind)


def _kind(path: Path, column: str, stated: Values | None) -> Values:
    """A rating could run either way, so the column's name or the settings must say which."""
    named: Values | None = None
    if re.search(r"dis[ _-]?sim|dist", column):
        named = "dissimilarities"
    elif re.search(r"similar|(?<![a-z])sim(?![a-z])", column):
        named = "similarities"
    # rsatoolbox calls its column `dissimilarity`, whatever it was given.
    if named == "similarities" and stated == "dissimilarities":
        raise InputError(f"{path}: values is {stated}, but the column is called {column!r}.")
    if kind := stated or named:
        return kind
    raise InputError(
        f"{path} does not say whether a high {column!r} means alike or different. Set values to "
        "similarities or to dissimilarities."
    )
