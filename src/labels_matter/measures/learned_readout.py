"""A linear transform of vectors, fitted to judgments and scored on items that the fit never saw.

It follows the probe of Muttenthaler et al. (2023): a softmax over the dot products of transformed
vectors, cross-validated over items. The penalty pulls the transform towards a multiple of the
identity, so that with few judgments it stays near the centred vectors' own similarities.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from labels_matter.common.errors import UndefinedError
from labels_matter.measures.choice_model import ChoiceModel
from labels_matter.measures.odd_one_out import credit

FOLDS = 3
COMPONENTS = 128
# Against the summed log-likelihood, from the strongest down.
PENALTIES = (1000.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1)
_OPTIMISER = {"maxiter": 100, "ftol": 1e-5, "maxcor": 5}


def held_out(odd_last: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Which judgments can be scored: those whose three items are in one fold.

    `place` is each item's place in a shuffled order, in which they are dealt into folds.
    """
    return np.ptp((place % FOLDS).astype(np.int8)[odd_last], axis=1) == 0


def learned_credit(vectors: np.ndarray, odd_last: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Each `held_out` judgment's credit, from a fit to the other folds' items. The rest get 0."""
    earned = np.zeros(len(odd_last))
    for fold in range(FOLDS):
        known = place % FOLDS != fold
        scored = ~known[odd_last].any(axis=1)
        if scored.any():
            points = _components(vectors, known)
            fitted = _among(odd_last, known)
            points = points @ _transform(points[known], fitted, place[known] // FOLDS % FOLDS == 0)
            unseen = points[~known]
            earned[scored] = credit(unseen @ unseen.T, _among(odd_last, ~known))
    return earned


def _among(odd_last: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The judgments of `chosen` items alone, numbered among those."""
    return (np.cumsum(chosen) - 1)[odd_last[chosen[odd_last].all(axis=1)]]


def _components(vectors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Unit vectors in the space of the `known` items' first principal components."""
    centred = vectors - vectors[known].mean(axis=0, dtype=np.float64)
    if not np.ptp(vectors[known], axis=0).any():
        raise UndefinedError("All the vectors are equal, so no readout can be learned.")
    basis = centred[known]
    count = min(COMPONENTS, *basis.shape)
    variances, axes = eigh(basis @ basis.T, subset_by_index=(len(basis) - count, len(basis) - 1))
    real = variances > 1e-10 * variances.max()
    points = centred @ (basis.T @ (axes[:, real] / np.sqrt(variances[real])))
    return points / np.linalg.norm(points, axis=1, keepdims=True).clip(min=1e-300)


def _transform(points: np.ndarray, odd_last: np.ndarray, tuning: np.ndarray) -> np.ndarray:
    """The fit to all of `odd_last`, at the penalty that does best on the `tuning` items.

    To choose it, the judgments without those items are fitted, and those with two or more tested.
    """
    best, chosen, least = np.eye(points.shape[1]), PENALTIES[0], np.inf
    fitted, tested = _among(odd_last, ~tuning), odd_last[tuning[odd_last].sum(axis=1) > 1]
    if not (len(fitted) and len(tested)):
        return best
    train, test = ChoiceModel(fitted, (~tuning).sum()), ChoiceModel(tested, len(points))
    for penalty in PENALTIES:
        transform = _fit(points[~tuning], train, penalty, best)
        loss = test.scale_free_loss(points @ transform)
        if loss > least:
            break
        best, chosen, least = transform, penalty, loss
    return _fit(points, ChoiceModel(odd_last, len(points)), chosen, best)


def _fit(points: np.ndarray, choices: ChoiceModel, penalty: float, start: np.ndarray) -> np.ndarray:
    identity = np.eye(len(start))

    def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
        transform = weights.reshape(start.shape)
        loss, gradient = choices.loss(points @ transform)
        bent = transform - identity * transform.trace() / len(start)
        return loss + penalty * (bent**2).sum(), (points.T @ gradient + 2 * penalty * bent).ravel()

    found = minimize(penalised, start.ravel(), jac=True, method="L-BFGS-B", options=_OPTIMISER)
    return found.x.reshape(start.shape)
