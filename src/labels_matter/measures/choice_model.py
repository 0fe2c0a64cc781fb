"""The likelihood of odd-one-out choices: a pair is kept with the softmax of its dot product."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from scipy.special import log_softmax


class ChoiceModel:
    """Judgments as counts of distinct responses, and the pairs of items that they compare."""

    def __init__(self, odd_last: np.ndarray, items: int) -> None:
        shape = (items,) * 3
        ordered = (odd_last[:, :2].min(axis=1), odd_last[:, :2].max(axis=1), odd_last[:, 2])
        responses, self.counts = np.unique(np.ravel_multi_index(ordered, shape), return_counts=True)
        a, b, odd = np.unravel_index(responses, shape)
        left, right = np.stack([a, a, b]), np.stack([b, odd, odd])
        cells = np.minimum(left, right) * items + np.maximum(left, right)
        self.cells, pair = np.unique(cells, return_inverse=True)
        self.pair = pair.reshape(cells.shape)
        row_starts = np.searchsorted(self.cells, np.arange(items + 1) * items)
        self.pattern = (self.cells % items, row_starts)

    def loss(self, vectors: np.ndarray) -> tuple[float, np.ndarray]:
        """The summed negative log-likelihood, and its gradient."""
        similarities = (vectors @ vectors.T).take(self.cells)
        log_chances = log_softmax(similarities[self.pair], axis=0)
        excess = np.exp(log_chances) * self.counts
        excess[0] -= self.counts
        by_pair = np.bincount(self.pair.ravel(), excess.ravel(), len(self.cells))
        slopes = csr_array((by_pair, *self.pattern), shape=(len(vectors),) * 2)
        return -float(log_chances[0] @ self.counts), slopes @ vectors + slopes.T @ vectors

    def scale_free_loss(self, vectors: np.ndarray) -> float:
        """The loss at the vectors' best length, on which their choices do not depend.

        By the plain loss, vectors of zeros beat any that choose well but are too sure of it.
        """
        similarities = (vectors @ vectors.T).take(self.cells)[self.pair]
        return minimize_scalar(
            lambda scale: -log_softmax(scale * similarities, axis=0)[0] @ self.counts, bounds=(0, 4)
        ).fun
