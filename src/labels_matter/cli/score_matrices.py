"""`score` for dissimilarities: how well the vectors' distances follow them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from labels_matter.analysis.items import blaming
from labels_matter.behaviour.matrices import joined, matched, read_matrices, renamed, with_ids
from labels_matter.common.errors import InputError
from labels_matter.io.arrays import ARRAY_SUFFIXES
from labels_matter.measures.rsa import Comparison, Distance, Target, dissimilarities
from labels_matter.study.rsa import MatrixReading


class Correlation(NamedTuple):
    correlation: float
    comparison: str
    distance: str
    people: int
    items: int
    pairs: int
    missing_pairs: int
    ceiling_lower: float | None = None
    ceiling_upper: float | None = None

    def __str__(self) -> str:
        lines = [
            f"correlation {self.correlation:.4f} on {self.pairs:,} pairs of {self.items:,} items "
            f"({self.comparison}, {self.distance} distance)"
        ]
        if self.people > 1:
            lines.append(
                f"mean of {self.people:,} people; noise ceiling {self.ceiling_lower:.4f} to "
                f"{self.ceiling_upper:.4f}"
            )
        if self.missing_pairs:
            lines.append(f"left out: {self.missing_pairs:,} with a missing value")
        return "\n".join(lines)


def score_matrices(
    embedding: Path,
    vectors: np.ndarray,
    ids: tuple[str, ...] | None,
    path: Path,
    listed: tuple[str, ...] | None,
    settings: MatrixReading,
    distance: Distance,
    comparison: Comparison,
) -> Correlation:
    """Join by id, or by position where neither file has ids. `listed` serves whichever lacks."""
    by_position = ids is None and listed is None
    if by_position:
        listed = tuple(f"row {row}" for row in range(len(vectors)))
    try:
        parts = read_matrices(path, settings, len(listed) if listed else None)
    except InputError as error:
        if not settings.model_fields_set and path.suffix.lower() not in (*ARRAY_SUFFIXES, ".json"):
            error.add_note(
                "If it holds triplets, name their columns with --read item_columns=a,b,c. If a "
                "fourth bare column is the participant, add --read participant_column=4."
            )
        raise
    is_named = not all(part.is_numbered for part in parts)
    if is_named and by_position:
        raise InputError(
            f"{path} names its items, so name the rows of {embedding} with --items FILE."
        )
    if is_named and ids and listed:
        raise InputError(f"{embedding} and {path} both name their items, so drop --items.")
    ids = ids or listed or ()
    if len(ids) != len(vectors):
        raise InputError(f"--items lists {len(ids)} ids, and {embedding} has {len(vectors)} rows.")
    people = joined(with_ids(path, parts, listed), settings)
    size, row_of = len(people.items), {name: row for row, name in enumerate(ids)}
    people = renamed(people, matched(people.items, {name: name for name in ids}, path, "vector"))
    names = people.items
    with blaming(path):
        target = Target(people.rdms, comparison, 1, np.random.default_rng(0))
        ceilings = [one.value for one in target.ceilings()] if len(people.rdms) > 1 else []
    with blaming(embedding):
        model = dissimilarities(vectors[[row_of[name] for name in names]], distance, names)
        value = target.compare(model).value
    counts = len(people.rdms), len(names), target.pairs, size * (size - 1) // 2 - target.pairs
    return Correlation(value, comparison, distance, *counts, *ceilings)
