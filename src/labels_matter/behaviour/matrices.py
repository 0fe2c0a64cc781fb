"""Reading dissimilarities in any of the formats, and matching their items to a study's."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np

from labels_matter.behaviour import matrix_files
from labels_matter.behaviour.dissimilarities import (
    MIN_ITEMS,
    Dissimilarities,
    Matrices,
    item_key,
    mean_of_present,
    save_dissimilarities,
)
from labels_matter.behaviour.matrix_tables import from_table
from labels_matter.behaviour.pair_table import open_pairs, read_pairs
from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.sources.source import is_image
from labels_matter.io import arrays
from labels_matter.io.by_position import read_ids
from labels_matter.study.rsa import MatrixReading, RsaTarget
from labels_matter.study.taxonomy import Taxonomy


def prepare_dissimilarities(
    target: RsaTarget, paths: Sequence[Path], store: Path | Taxonomy, output: Path
) -> None:
    """Write a target's matrices, with each item renamed to its image's id or its category's name.

    Under `features_from`, `store` is a feature file, which lists the ids as a store does.
    """
    read = read_target(target, paths)
    if isinstance(store, Taxonomy):
        ids = (name for column in store.ids.values() for name in column)
        known = {name: one for name in (*ids, *store.basic) if (one := store.match(name))}
    else:
        with h5py.File(store, "r", locking=False) as file:
            known = {image: image for image in file["image"].asstr("utf-8")[()].tolist()}
    kind = "category" if isinstance(store, Taxonomy) else "picture"
    save_dissimilarities(renamed(read, matched(read.items, known, target.name, kind)), output)


def read_target(target: RsaTarget, paths: Sequence[Path]) -> Dissimilarities:
    """`paths` are those of the target's `locations`."""
    listed = read_ids(paths[-1]) if target.items else None
    return read_dissimilarities(paths[: len(target.files)], target, listed)


def read_dissimilarities(
    paths: Sequence[Path],
    settings: MatrixReading | None = None,
    listed: tuple[str, ...] | None = None,
) -> Dissimilarities:
    """The matrices of all `paths`, joined by item id, in the first one's order.

    `listed` are the ids of a file that has none, or that only numbers its rows.
    """
    settings = settings or MatrixReading()
    parts = []
    for path in paths:
        parts += with_ids(
            path, read_matrices(path, settings, len(listed) if listed else None), listed
        )
    return joined(parts, settings)


def read_matrices(path: Path, settings: MatrixReading, count: int | None) -> list[Matrices]:
    """`count` is the number of items that is expected of a file without ids."""
    arrays.refuse_pickle(path)
    suffix = path.suffix.lower()
    if suffix in arrays.ARRAY_SUFFIXES:
        return matrix_files.from_arrays(path, settings, count)
    if suffix in arrays.HDF5_SUFFIXES:
        return [matrix_files.from_rsatoolbox(path, settings)]
    if suffix == ".json":
        return matrix_files.from_meadows_json(path, settings)
    if settings.variable:
        raise InputError(f"{path} is read as a table, which has no variable to name.")
    sheet = open_pairs(path, settings)
    return [read_pairs(sheet, settings) if sheet else from_table(path, count)]


def with_ids(
    path: Path, parts: Sequence[Matrices], listed: tuple[str, ...] | None
) -> list[tuple[Path, Matrices]]:
    if not parts:
        raise InputError(f"{path} holds no finished arrangement.")
    if any(part.items is None for part in parts) and not listed:
        raise matrix_files.unnamed(path)
    named = []
    for part in parts:
        size = part.rdms.shape[-1]
        if listed and part.is_numbered and not set(part.items or ()) & set(listed):
            if len(listed) != size:
                raise InputError(f"{path} has {size} items, and there are {len(listed)} ids.")
            part = part._replace(items=listed)
        named.append((path, part))
    return named


def joined(parts: Sequence[tuple[Path, Matrices]], settings: MatrixReading) -> Dissimilarities:
    """Everyone's matrices, with the pairs that all of them have, as rsatoolbox compares them."""
    checked = [_checked(path, part, settings) for path, part in parts]
    first, items = parts[0][0], checked[0].items
    for (path, _), part in zip(parts, checked, strict=True):
        ours, theirs = (Counter(map(_bare_key, ids)) for ids in (items, part.items))
        if odd := ", ".join(sorted((ours - theirs) + (theirs - ours))):
            files = f"The people in {path}" if path == first else f"{first} and {path}"
            raise InputError(f"{files} do not both have {odd}.")
    rdms = np.concatenate([_in_order(part, items).rdms for part in checked])
    if settings.average:
        rdms = mean_of_present(rdms, 0)[None]
    absent, above = np.isnan(rdms), ~np.tri(len(items), dtype=bool)
    shared, rated = above & ~absent.any(axis=0), above & ~absent.all(axis=0)
    if 2 * shared.sum() < rated.sum():
        raise InputError(
            f"{first}: only {shared.sum():,} of the {rated.sum():,} pairs have a value from "
            "everyone, and only those would be scored. To score the people's mean of each pair, "
            "set average to true."
        )
    for number, values in enumerate(rdms[:, shared], 1):
        where = f"{first}, matrix {number}" if len(rdms) > 1 else first
        if len(values) < 3 or np.ptp(values) == 0:
            fault = "under 3 pairs have a" if len(values) < 3 else "all pairs have the same"
            raise InputError(f"{where}: {fault} value, so nothing can be ranked.")
    rdms[:, absent.any(axis=0)] = np.nan
    return Dissimilarities(items, rdms)


def renamed(read: Dissimilarities, names: tuple[str, ...]) -> Dissimilarities:
    """In the order of the new names, and without the items that are in no pair.

    Those are dropped only once they have been matched, since a mistyped id is in no pair either.
    """
    pairs = (~np.isnan(read.rdms[0])).sum(axis=0) - 1
    kept = sorted(name for name, count in zip(names, pairs, strict=True) if count)
    return _in_order(Dissimilarities(names, read.rdms), kept)


def _in_order(part: Dissimilarities, items: Sequence[str]) -> Dissimilarities:
    exact = {item: row for row, item in enumerate(part.items)}
    alike = {key(item): row for key in (_bare_key, item_key) for item, row in exact.items()}
    order = [exact.get(one, alike.get(item_key(one), alike[_bare_key(one)])) for one in items]
    return Dissimilarities(tuple(items), part.rdms[:, order][:, :, order])


def _checked(path: Path, part: Matrices, settings: MatrixReading) -> Dissimilarities:
    """Complete a matrix that is given as one triangle, and refuse what is no dissimilarity."""
    items, rdms = part.items or (), np.array(part.rdms, float)
    if len(items) < MIN_ITEMS:
        raise InputError(f"{path} has fewer than {MIN_ITEMS} items.")
    if len(set(map(item_key, items)) - {""}) < len(items):
        raise InputError(f"{path}: an item id is empty or is given twice.")
    are_similar = (part.values or settings.values) == "similarities"
    apart, above = ~np.eye(len(items), dtype=bool), ~np.tri(len(items), dtype=bool)
    for number, rdm in enumerate(rdms, 1):
        where = f"{path}, matrix {number}" if len(rdms) > 1 else str(path)
        for half in (above, above.T):
            # A triangle of zeros was left unfilled, unless the zeros are all that the matrix has.
            if not np.nan_to_num(rdm[half]).any() and np.nan_to_num(rdm[half.T]).any():
                rdm[half] = np.nan
        rdm[:] = np.where(np.isnan(rdm), rdm.T, rdm)
        finite = np.where(np.isfinite(rdm), rdm, 0)
        tolerance = 1e-6 * np.abs(finite).max()
        faults = {
            "{} and {} have an infinite value.": np.isinf(rdm) & apart,
            "{} against {} should be 0 or empty. If these are similarities, set values to "
            "similarities.": (np.abs(rdm) > tolerance) & ~apart & (not are_similar),
            "{} and {} have two different values. Make the matrix symmetric, or leave one "
            "triangle empty.": np.abs(finite - finite.T) > tolerance,
        }
        for message, cells in faults.items():
            if cells.any():
                pair = (repr(items[index]) for index in np.argwhere(cells)[0])
                raise InputError(f"{where}: {message.format(*pair)}")
    rdms = (rdms + rdms.mT) / 2
    # Only correlations are taken, so a change of sign is all that similarities need.
    return Dissimilarities(items, np.where(apart, -rdms if are_similar else rdms, 0))


def matched(
    items: Sequence[str], known: Mapping[str, str], target: str | Path, kind: str
) -> tuple[str, ...]:
    """What `known` gives for each item, which may have or lack a picture's folder and suffix."""
    named = defaultdict(set)
    for whole in known:
        for name in (whole, whole.rpartition("/")[2]):
            named[_bare_key(name)].add(whole)
    found: list[str] = []
    problems: list[str] = []
    for item in items:
        alike = named.get(_bare_key(item), set())
        exact = {item} & alike or {name for name in alike if f"/{name}".endswith(f"/{item}")}
        meant = {known[name] for name in exact or alike}
        if not meant:
            near = suggestion(item, named) if len(problems) < 20 else ""
            problems.append(f"{item!r} has no {kind}.{near}")
        elif len(meant) > 1:
            problems.append(f"{item!r} could be {' or '.join(sorted(meant))}.")
        else:
            found += meant
    problems += [f"{name} is named twice." for name, n in Counter(found).items() if n > 1]
    if problems:
        raise InputError(f"Each item of {target} needs one {kind}:\n  " + "\n  ".join(problems))
    return tuple(found)


def _bare_key(name: str) -> str:
    return item_key(name.rpartition(".")[0] if is_image(name) else name)
