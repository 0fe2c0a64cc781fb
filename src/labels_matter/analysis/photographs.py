"""Which of the THINGS benchmark's photographs stand for each concept."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from labels_matter.behaviour.judgments import Judgments
from labels_matter.common.errors import InputError
from labels_matter.common.representations import CONCEPT_PROTOTYPES, REFERENCE_IMAGES
from labels_matter.images.things_names import SEEN, has_letter
from labels_matter.study.taxonomy import folded

ALL, SEEN_BY_PARTICIPANTS, FIRST_BY_NAME = "all", "seen by participants", "first by name"


class Photographs(NamedTuple):
    """`concept` is each picture's index among the concepts, or -1 if it stands for none."""

    concept: np.ndarray
    chosen: str

    def covers(self, concepts: int) -> np.ndarray:
        return np.isin(np.arange(concepts), self.concept)


def choose_photographs(
    image: np.ndarray, basic: np.ndarray, fresh: np.ndarray, concepts: tuple[str, ...]
) -> dict[str, Photographs]:
    """By representation. Only `fresh` pictures are used.

    A reference picture is the one that participants saw. Where a collection has none of those, it
    is each concept's first by name.
    """
    code = {folded(name): index for index, name in enumerate(concepts)}
    codes = np.array([code.get(folded(name), -1) for name in basic.tolist()], int)
    concept = np.where(fresh, codes, -1)
    seen = np.array([has_letter(name, SEEN) for name in image.tolist()], bool)
    candidates = np.flatnonzero((concept >= 0) & (seen | ~seen.any()))
    candidates = candidates[image[candidates].argsort()]
    first = candidates[np.unique(concept[candidates], return_index=True)[1]]
    reference = np.full(len(image), -1)
    reference[first] = concept[first]
    how = SEEN_BY_PARTICIPANTS if seen.any() else FIRST_BY_NAME
    return {
        CONCEPT_PROTOTYPES: Photographs(concept, ALL),
        REFERENCE_IMAGES: Photographs(reference, how),
    }


def count_scored(
    name: str, judgments: Judgments, chosen: Mapping[str, Photographs]
) -> dict[str, int]:
    """How many judgments each representation has pictures for. It refuses none at all."""
    covered = {key: one.covers(len(judgments.items)) for key, one in chosen.items()}
    counts = {key: int(has[judgments.triplets].all(axis=1).sum()) for key, has in covered.items()}
    if not counts[CONCEPT_PROTOTYPES]:
        raise InputError(
            f"None of the {len(judgments.choice):,} triplets of {name!r} has a photograph of all "
            f"three concepts: {covered[CONCEPT_PROTOTYPES].sum():,} of its "
            f"{len(judgments.items):,} concepts have one. Give more photographs, named or filed "
            "by THINGS concept id, or turn the benchmark off."
        )
    return counts
