"""The ways of reading odd-one-out choices from vectors."""

from dataclasses import dataclass

import numpy as np

from labels_matter.analysis.items import seeded_numbers
from labels_matter.common.representations import CENTRED, LEARNED
from labels_matter.measures.learned_readout import held_out, learned_credit
from labels_matter.measures.odd_one_out import Similarity, credit, similarity_matrix
from labels_matter.measures.vectors import check_rows, check_varied


@dataclass(frozen=True)
class Readout:
    """`plain` compares the vectors as they are, and `centred` less their mean over the items."""

    name: str
    similarity: Similarity

    def scores(self, items: tuple[str, ...], odd_last: np.ndarray) -> np.ndarray:
        """Which of the judgments it can be scored on."""
        if self.name == LEARNED:
            return held_out(odd_last, _places(items))
        return np.ones(len(odd_last), bool)

    def credit(
        self,
        vectors: np.ndarray,
        items: tuple[str, ...],
        odd_last: np.ndarray,
        present: np.ndarray | slice = slice(None),
    ) -> np.ndarray:
        """`vectors` and `odd_last` are of the `present` ones among `items`."""
        names = np.array(items)[present]
        check_rows(vectors, names, nonzero=False)
        check_varied(vectors)
        if self.name == LEARNED:
            return learned_credit(vectors, odd_last, _places(items)[present])
        if self.name == CENTRED:
            vectors = vectors - vectors.mean(axis=0, dtype=np.float64)
        return credit(similarity_matrix(vectors, self.similarity, names), odd_last)


def _places(items: tuple[str, ...]) -> np.ndarray:
    """A shuffle that depends on the items' names alone, and so is the same for every model."""
    return seeded_numbers(np.array(items), 1, "readout")[:, 0].argsort().argsort()
