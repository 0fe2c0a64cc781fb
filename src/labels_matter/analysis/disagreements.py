"""The triplets on which each model and the judges differ most."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from labels_matter.analysis.categories import rows_of
from labels_matter.analysis.inputs import Categories
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.behaviour.judgments import ODD_LAST, load_judgments
from labels_matter.common.errors import UndefinedError
from labels_matter.measures.ceilings import Votes, count_votes
from labels_matter.measures.odd_one_out import Similarity, credit, similarity_matrix

PER_MODEL = 10
DISAGREEMENT_COLUMNS = [
    *("judgments", "source", "model", "first", "second", "third"),
    *("people_choice", "people_share", "model_choice", "n"),
]


def disagreements(given: Categories, similarity: Similarity) -> Iterator[tuple[Any, ...]]:
    """From each model's training prototypes, with its choices pooled over its seeds."""
    for name, path in given.judgments.items():
        judgments = load_judgments(path)
        votes = count_votes(judgments.odd_last())
        each_last = votes.items[:, ODD_LAST].reshape(-1, 3)
        picks: dict[str, np.ndarray] = {}
        for run, file in given.prototypes.items():
            with suppress(UndefinedError):  # which the triplet table lists
                loaded = load_prototypes(file)
                rows = rows_of(name, judgments.items, loaded.basic)
                earned = credit(similarity_matrix(loaded.vectors[rows], similarity), each_last)
                picks[run.model] = picks.get(run.model, 0) + np.rint(6 * earned).reshape(-1, 3)
        for model, sixths in picks.items():
            for row in _largest(votes, sixths, judgments.items):
                yield name, judgments.source, model, *row


def _largest(votes: Votes, picks: np.ndarray, items: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    """`picks` are a model's votes on the distinct triplets."""
    counts, shares = votes.counts, picks / picks.sum(axis=1, keepdims=True)
    n, theirs, ours = counts.sum(axis=1), counts.argmax(axis=1), picks.argmax(axis=1)
    # As if each answer had one more vote, so that 9 of 10 ranks above 1 of 1.
    gap = (counts.max(axis=1) - (shares * counts).sum(axis=1)) / (n + 3)
    differing = np.flatnonzero(_one_top(counts) & _one_top(picks) & (ours != theirs))
    for row in differing[np.argsort(-gap[differing], kind="stable")[:PER_MODEL]]:
        names = [items[item] for item in votes.items[row]]
        yield *names, names[theirs[row]], counts[row].max() / n[row], names[ours[row]], n[row]


def _one_top(counts: np.ndarray) -> np.ndarray:
    return (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) == 1
