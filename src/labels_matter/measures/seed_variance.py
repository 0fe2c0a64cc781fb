"""How much conditions vary from seed to seed, estimated from all of them together."""

import numpy as np
from scipy.special import fdtrc

# Setting a steady condition aside shrinks the pooled variance, so the evidence must be strong.
_ERRATIC_ALPHA = 0.01


def steady_conditions(values: np.ndarray) -> np.ndarray:
    """The rows of `values` (conditions × seeds) that vary no more than the others do.

    This is Cochran's test for an outlying variance, on the residuals of conditions by seeds. It is
    repeated until it finds none.
    """
    kept, seeds = np.arange(len(values)), values.shape[1]
    while len(kept) > 2:
        count = len(kept)
        squares = (_residuals(values[kept]) ** 2).sum(axis=1)
        own = squares.max() * count / (count - 1)
        others = max(squares.sum() - own, 1e-300) / (count - 2)
        with np.errstate(over="ignore"):
            p = fdtrc(seeds - 1, (count - 2) * (seeds - 1), own / others)
        if p * count >= _ERRATIC_ALPHA:
            break
        kept = np.delete(kept, squares.argmax())
    return kept


def pooled_variance(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """One seed's variance in the weighted sum of the rows of `values`, and its degrees of freedom.

    `values` is conditions × seeds, and the conditions vary alike.
    What a seed does to all conditions at once counts only as far as the weights do not cancel it.
    """
    conditions, seeds = values.shape
    dfs = np.array([(conditions - 1) * (seeds - 1), seeds - 1])
    interaction = (_residuals(values) ** 2).sum() / dfs[0]
    parts = np.array(
        [
            interaction * ((weights - weights.mean()) ** 2).sum(),
            values.mean(axis=0).var(ddof=1) * weights.sum() ** 2,
        ]
    )
    if not parts.any():
        return 0.0, dfs[0]
    shares = parts / parts.sum()
    return float(parts.sum()), float(1 / (shares**2 / dfs).sum())


def _residuals(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred - centred.mean(axis=0)
