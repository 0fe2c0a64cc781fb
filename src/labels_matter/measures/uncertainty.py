"""How measurements of several runs on one sample would vary together over new samples.

A covariance is runs x runs, and is NaN if there is only one unit to resample.
"""

import numpy as np


def mean_covariance(values: np.ndarray) -> np.ndarray:
    """The covariance of the row means of `values` (runs x n), whose columns are independent."""
    return bootstrap_covariance(values) / np.shape(values)[1]


def jackknife_covariance(replicates: np.ndarray) -> np.ndarray:
    """The covariance of statistics, from their values without each group (runs x groups)."""
    errors = jackknife_errors(replicates)
    return errors @ errors.T


def jackknife_errors(replicates: np.ndarray) -> np.ndarray:
    """How far each group moves each statistic. Their products add up to the covariance."""
    runs, groups = np.shape(replicates)
    if groups < 2:
        return np.full((runs, 1), np.nan)
    values = np.asarray(replicates, np.float64)
    return (values - values.mean(axis=1, keepdims=True)) * np.sqrt((groups - 1) / groups)


def bootstrap_covariance(replicates: np.ndarray) -> np.ndarray:
    """The covariance of statistics, from their values in each resample (runs x draws)."""
    runs, draws = np.shape(replicates)
    if draws < 2:
        return np.full((runs, runs), np.nan)
    return np.cov(np.asarray(replicates, np.float64)).reshape(runs, runs)
