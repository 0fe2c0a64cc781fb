"""Tukey's studentised range, for a standard error that has two estimated parts.

A share of the variance comes from a few seeds, and the rest from the data. As in the
Behrens-Fisher test, the tail is averaged over what each part's true variance could be. With one
part it is Tukey's distribution, and with two groups as well it is Student's t. SciPy has the
one-part case only, and takes a tenth of a second for each critical value.
"""

import math
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, ndtr

# Integrals are sums over these normal scores.
_SCORES = np.arange(-8, 6.1, 0.25)
_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_RANGES = np.linspace(0, 16, 4001)


class Tukey:
    """The largest absolute t among all pairs of `groups` equal means."""

    def __init__(self, groups: int, share: float, df: float, other_df: float) -> None:
        """`share` of the variance has `df` degrees of freedom, and the rest has `other_df`."""
        first, first_weights = _true_variances(share, df)
        second, second_weights = _true_variances(1 - share, other_df)
        self._to_range = np.sqrt(2 / np.add.outer(first, second)).ravel()
        self._weights = np.outer(first_weights, second_weights).ravel()
        self._log_tail = _log_range_tail(groups)

    def tail(self, t: float) -> float:
        """The chance of a t at least this large."""
        logs = np.interp(t * self._to_range, _RANGES, self._log_tail)
        return min(float(self._weights @ np.exp(logs)), 1.0)

    def critical(self, alpha: float) -> float:
        """The t whose tail is `alpha`."""
        root = brentq(lambda x: math.log(self.tail(math.exp(x)) / alpha), -3, 20, xtol=1e-8)
        return math.exp(root)


def _true_variances(estimated: float, df: float) -> tuple[np.ndarray, np.ndarray]:
    """What an estimated variance could really be, with a weight for each value."""
    if estimated == 0 or math.isinf(df):
        return np.array([estimated]), np.ones(1)
    return estimated * _ratios(df), _WEIGHTS


@lru_cache(maxsize=1024)
def _ratios(df: float) -> np.ndarray:
    return df / chdtri(df, ndtr(-_SCORES))


@cache
def _log_range_tail(groups: int) -> np.ndarray:
    """The log of the chance that `groups` standard normal values span more than each range."""
    largest = np.arange(-7, 15, 0.125)
    below = ndtr(largest)
    far_below = np.minimum(ndtr(largest - _RANGES[:, None]) / below, 1 - 1e-16)
    density = np.exp(-(largest**2) / 2) * below ** (groups - 1)
    return np.log(-np.expm1((groups - 1) * np.log1p(-far_below)) @ density / density.sum())
