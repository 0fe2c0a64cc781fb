"""The triplets on which each model and the judges differ most."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis.categories import rows_of
from labels_matter.analysis.inputs import Categories
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.representations import TRAINING_PROTOTYPES
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.common.errors import UndefinedError
from labels_matter.measures.ceilings import count_votes
from labels_matter.measures.odd_one_out import Similarity, credit, similarity_matrix

PER_MODEL = 10
_COLUMNS = [
    *("judgments", "source", "model", "first", "second", "third"),
    *("people_choice", "people_share", "model_choice", "n"),
]


class _Choices:
    """Each model's odd one out in a set's distinct triplets, pooled over its seeds."""

    def __init__(self, name: str, judgments: Judgments) -> None:
        self._name, self._judgments = name, judgments
        self._votes = count_votes(judgments.odd_last())
        self._each_last = self._votes.items[:, [[1, 2, 0], [0, 2, 1], [0, 1, 2]]].reshape(-1, 3)
        self._picks: dict[str, np.ndarray] = {}

    def add(self, model: str, similarities: np.ndarray) -> None:
        sixths = np.rint(6 * credit(similarities, self._each_last)).reshape(-1, 3)
        self._picks[model] = self._picks.get(model, 0) + sixths

    def disagreements(self) -> Iterator[tuple[Any, ...]]:
        source, counts = self._judgments.source, self._votes.counts
        n, theirs = counts.sum(axis=1), counts.argmax(axis=1)
        for model, picks in self._picks.items():
            ours = picks.argmax(axis=1)
            shares = picks / picks.sum(axis=1, keepdims=True)
            # As if each answer had one more vote, so that 9 of 10 ranks above 1 of 1.
            gap = (counts.max(axis=1) - (shares * counts).sum(axis=1)) / (n + 3)
            differing = np.flatnonzero(_one_top(counts) & _one_top(picks) & (ours != theirs))
            for row in differing[np.argsort(-gap[differing], kind="stable")[:PER_MODEL]]:
                names = [self._judgments.items[item] for item in self._votes.items[row]]
                judged = names[theirs[row]], counts[row].max() / n[row]
                yield self._name, source, model, *names, *judged, names[ours[row]], n[row]


def _one_top(counts: np.ndarray) -> np.ndarray:
    return (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) == 1


def disagreement_table(given: Categories, similarity: Similarity) -> pd.DataFrame:
    """From each model's training prototypes."""
    found: list[tuple[Any, ...]] = []
    for name, path in given.judgments.items():
        judgments = load_judgments(path)
        choices = _Choices(name, judgments)
        for run, file in given.prototypes.items():
            with suppress(UndefinedError):  # which the triplet table lists
                loaded = load_prototypes(file)
                rows = rows_of(name, judgments.items, loaded.basic)
                for vectors in loaded.vectors.get(TRAINING_PROTOTYPES, ()):
                    choices.add(run.model, similarity_matrix(vectors[rows], similarity))
        found += choices.disagreements()
    return pd.DataFrame(found, columns=_COLUMNS)
