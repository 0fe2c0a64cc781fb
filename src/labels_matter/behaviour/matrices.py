"""Reading dissimilarity matrices, and matching their items to images."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

import h5py
import numpy as np

from labels_matter.behaviour.dissimilarities import Dissimilarities, save_dissimilarities
from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.sources.source import is_image
from labels_matter.io.matlab import item_ids, read_structs
from labels_matter.io.spreadsheets import Row, is_missing, parse_numbers, read_rows, without_point
from labels_matter.study.rsa import RsaTarget
from labels_matter.study.taxonomy import folded

MIN_ITEMS = 4


def prepare_dissimilarities(
    target: RsaTarget, paths: Sequence[Path], store: Path, output: Path
) -> None:
    """Write a target's matrices, with each item renamed to its image's id in `store`.

    Under `features_from`, that is a feature file, which lists the ids as a store does.
    """
    read = read_dissimilarities(paths, target.variable)
    with h5py.File(store, "r", locking=False) as file:
        matched = _matched_images(
            read.items, file["image"].asstr("utf-8")[()].tolist(), target.name
        )
    save_dissimilarities(_in_order(Dissimilarities(matched, read.rdms), sorted(matched)), output)


def read_dissimilarities(paths: Sequence[Path], variable: str | None = None) -> Dissimilarities:
    """The matrices of all `paths`, joined by item id, in the first one's order."""
    parts = [_from_matlab(path, variable) if variable else _from_table(path) for path in paths]
    items = parts[0].items
    for path, part in zip(paths, parts, strict=True):
        if odd := set(map(_key, items)) ^ set(map(_key, part.items)):
            raise InputError(f"{paths[0]} and {path} do not both have {', '.join(sorted(odd))}.")
    return Dissimilarities(items, np.concatenate([_in_order(part, items).rdms for part in parts]))


def _key(item: str) -> str:
    return folded(without_point(item))


def _in_order(part: Dissimilarities, items: Sequence[str]) -> Dissimilarities:
    position = {item: row for row, item in enumerate(part.items)}
    by_key = {_key(item): row for item, row in position.items()}
    order = [position.get(item, by_key[_key(item)]) for item in items]
    return Dissimilarities(tuple(items), part.rdms[:, order][:, :, order])


def _from_matlab(path: Path, variable: str) -> Dissimilarities:
    people = np.atleast_1d(read_structs(path, variable, "RDM"))
    scans = [scan for person in people.reshape(len(people), -1) for scan in person]
    size = len(np.atleast_1d(scans[0]))
    if any(np.shape(scan) != (size, size) for scan in scans):
        raise InputError(f"{path}: each {variable}.RDM must be a square matrix of one size.")
    means = np.array(scans, float).reshape(len(people), -1, size, size).mean(axis=1)
    return _checked(path, item_ids(size), means)


def _from_table(path: Path) -> Dissimilarities:
    # A title above the header has fewer cells.
    rows = list(dropwhile(lambda row: sum(map(bool, row.cells)) < MIN_ITEMS, read_rows(path)))
    if len(rows) < 2:
        raise InputError(
            f"{path} needs a header of at least {MIN_ITEMS} item ids, and below it a row per item "
            "that starts with the item's id."
        )
    filled = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell})
    rows = [Row(number, [cells[i] for i in filled if i < len(cells)]) for number, cells in rows]
    header = rows[0].cells
    body = [row for row in rows if row.cells != header]
    labels = [_key(row.cells[0]) for row in body]
    # R leaves out the header's cell above the row ids.
    corner = _key(header[0]) not in labels or _key(header[0]) in map(_key, header[1:])
    items = tuple(header[1:] if corner else header)
    column = {_key(item): index for index, item in enumerate(items)}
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
    return _checked(path, items, np.array(matrices))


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


def _checked(path: Path, items: tuple[str, ...], rdms: np.ndarray) -> Dissimilarities:
    """Complete a matrix that is given as one triangle, and refuse what is no dissimilarity."""
    if len(items) < MIN_ITEMS:
        raise InputError(f"{path} has fewer than {MIN_ITEMS} items.")
    rdms = np.where(np.isnan(rdms), rdms.transpose(0, 2, 1), rdms)
    apart = ~np.eye(len(items), dtype=bool)
    for number, rdm in enumerate(rdms, 1):
        where = f"{path}, matrix {number}" if len(rdms) > 1 else str(path)
        tolerance = 1e-6 * np.abs(np.nan_to_num(rdm)).max()
        faults = {
            "{} and {} have no value. Every pair needs one.": np.isnan(rdm) & apart,
            "{} against {} should be 0 or empty. If these are similarities, subtract them from "
            "their maximum.": (np.abs(rdm) > tolerance) & ~apart,
            "{} and {} have two different values. Make the matrix symmetric, or leave one "
            "triangle empty.": np.abs(rdm - rdm.T) > tolerance,
        }
        for message, cells in faults.items():
            if cells.any():
                pair = (repr(items[index]) for index in np.argwhere(cells)[0])
                raise InputError(f"{where}: {message.format(*pair)}")
        if np.ptp(rdm[apart]) == 0:
            raise InputError(f"{where}: all pairs have the same value, so nothing can be ranked.")
    return Dissimilarities(items, np.where(apart, (rdms + rdms.transpose(0, 2, 1)) / 2, 0))


def _matched_images(items: Sequence[str], images: Sequence[str], target: str) -> tuple[str, ...]:
    """Each item's image. It may be named with or without its folder and its suffix."""
    named = defaultdict(set)
    for image in images:
        for name in (image, image.rpartition("/")[2]):
            named[_key(_bare(name))].add(image)
    matched: list[str] = []
    problems = []
    for item in items:
        alike = named.get(_key(_bare(item)), set())
        found = {image for image in alike if f"/{image}".endswith(f"/{item}")} or alike
        if not found:
            problems.append(f"{item!r} has no picture.{suggestion(item, named)}")
        elif len(found) > 1:
            problems.append(f"{item!r} could be {' or '.join(sorted(found))}.")
        else:
            matched += found
    problems += [f"{image} is named twice." for image, n in Counter(matched).items() if n > 1]
    if problems:
        raise InputError(
            f"The items of {target} do not match its pictures:\n  " + "\n  ".join(problems)
        )
    return tuple(matched)


def _bare(name: str) -> str:
    return name.rpartition(".")[0] if is_image(name) else name
