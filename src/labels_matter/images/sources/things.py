"""Telling the concepts of THINGS' photographs: by their folders, or else by their names."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath

from labels_matter.images.things_names import things_name
from labels_matter.study.taxonomy import folded

_NEARLY_ALL = 0.9


def is_flat(kind: str, names: Collection[PurePosixPath]) -> bool:
    """Whether folders mean nothing: one holds nearly all the pictures, or several concepts'."""
    concepts = defaultdict(set)
    for name in names:
        concept, letter = things_name(name)
        # THINGSplus' names are bare ids. In another collection, such a name may mean anything.
        if letter or kind == "things_cc0":
            concepts[name.parent].add(folded(concept))
    largest = max(Counter(name.parent for name in names).values(), default=0)
    return largest > _NEARLY_ALL * len(names) or any(len(one) > 1 for one in concepts.values())


def concepts_by_name(names: Collection[PurePosixPath]) -> dict[PurePosixPath, str]:
    """The concept of each `<id>.jpg` or `<id>_01b.jpg`."""
    return {name: folded(things_name(name).concept) for name in names}


def only_wanted(
    concepts: dict[PurePosixPath, str], wanted: Collection[str] | None
) -> dict[PurePosixPath, str]:
    """The pictures of the `wanted` concepts, which are then spelled as there. None wants all."""
    if wanted is None:
        return concepts
    spelling = {folded(concept): concept for concept in wanted}
    return {name: spelling[folded(c)] for name, c in concepts.items() if folded(c) in spelling}
