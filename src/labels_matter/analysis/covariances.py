"""The sampling covariances of many scores, in a form that need not hold every pair of them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from labels_matter.measures.clustered_means import Sample, clustered_means


@dataclass(frozen=True)
class Covariances:
    """A covariance and its floors, for scores that are each a weighted sum of a few means.

    `source` holds the means' covariances (floors and all × means × means), or the judgments from
    which they follow. `columns` says which means enter each score, and `slopes` with what weight.
    `errors` (scores × any number) is how far each of some further, independent errors moves them.
    """

    source: np.ndarray | Sample
    columns: np.ndarray
    slopes: np.ndarray
    errors: np.ndarray

    @classmethod
    def of(cls, matrices: ArrayLike) -> "Covariances":
        source = np.asarray(matrices)
        rows = source.shape[1]
        return cls(source, np.arange(rows)[:, None], np.ones((rows, 1)), np.empty((rows, 0)))

    @classmethod
    def of_errors(cls, errors: np.ndarray) -> "Covariances":
        none = np.zeros((len(errors), 1), int)
        return cls(np.zeros((1, 1, 1)), none, none, errors)

    def take(self, rows: np.ndarray) -> "Covariances":
        return Covariances(self.source, self.columns[rows], self.slopes[rows], self.errors[rows])

    def scaled(self, factor: float, error: np.ndarray) -> "Covariances":
        """Of the scores times `factor`, after one more independent error has moved them."""
        errors = np.column_stack([self.errors, error])
        return replace(self, slopes=factor * self.slopes, errors=factor * errors)

    def matrices(self) -> np.ndarray:
        """The covariance and then its floors, each scores × scores, so `take` few scores first."""
        source, columns = self.source, self.columns
        if isinstance(source, Sample):
            used = np.unique(columns)
            columns = np.searchsorted(used, columns)
            source = np.array(clustered_means(source.values.take(used, axis=1), *source[1:])[1])
        of_means = source[:, columns[..., None, None], columns]
        of_scores = np.einsum("ai,kaibj,bj->kab", self.slopes, of_means, self.slopes)
        return of_scores + self.errors @ self.errors.T
