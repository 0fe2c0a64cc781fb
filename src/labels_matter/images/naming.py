"""Finding a study's images among the names that someone else's file gives them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from posixpath import basename, dirname, splitext

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.study.taxonomy import folded

_SHOWN = 5


def rows_named(image: Sequence[str], names: Sequence[str], wanted: np.ndarray) -> np.ndarray:
    """For each of the rows `wanted` of a store's `image` ids, its index in the distinct `names`.

    A name is an id, a path that ends in one, or a file's name that only one image has. Its suffix
    may be left out.
    """
    ids = [folded(one) for one in image]
    owners, folders = Counter(key for one in ids for key in _keys(one)), {*map(dirname, ids)}
    given = defaultdict(list)
    for index, name in enumerate(names):
        parts = folded(name).replace("\\", "/").split("/")
        # A file in one class's folder is not the file of that name in another's.
        starts = range(len(parts) - (len(parts) > 1 and parts[-2] in folders))
        endings = ("/".join(parts[start:]) for start in starts)
        given[next((ending for ending in endings if ending in owners), None)].append(index)
    found, missing = [], []
    for row in wanted.tolist():
        own = sorted(i for key in _keys(ids[row]) if owners[key] == 1 for i in given.get(key, ()))
        if own[1:]:
            raise InputError(f"{names[own[0]]!r} and {names[own[1]]!r} both name {image[row]!r}.")
        found += own
        missing += [] if own else [image[row]]
    if missing:
        raise InputError(
            f"It has no row for {len(missing):,} of the {len(wanted):,} pictures, such as "
            f"{', '.join(map(repr, missing[:_SHOWN]))}. Name each in that way or, if no other has "
            "the same, by its file's name."
        )
    return np.array(found, int)


def _keys(image: str) -> set[str]:
    return {key for whole in (image, basename(image)) for key in (whole, splitext(whole)[0])}
