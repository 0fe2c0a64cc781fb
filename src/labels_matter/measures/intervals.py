"""Intervals and p-values that cover both the seeds and the sampling of the data."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from labels_matter.measures.tukey import Tukey

ALPHA = 0.05
POWER = 0.8
MOST_SEEDS = 100


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds. `seed_share` of its variance comes from the spread of the seeds.

    That part has `seed_df` degrees of freedom, by default one less than the seeds, and the rest has
    the data's `df`. With `groups` above 2, a method corrects for all pairs of that many means.
    """

    value: float
    error: float
    df: float
    seeds: int = 1
    seed_share: float = 0.0
    seed_df: float = 0.0

    def critical(self, alpha: float = ALPHA, groups: int = 2) -> float:
        return self._distribution(groups).critical(alpha)

    def interval(self, alpha: float = ALPHA, groups: int = 2) -> tuple[float, float]:
        reach = self.critical(alpha, groups) * self.error
        return self.value - reach, self.value + reach

    def proportion_interval(self, n: int) -> tuple[float, float]:
        """Wilson's interval, at the size of a simple random sample that is as precise as this."""
        spread = self.value * (1 - self.value)
        if spread < 1e-12 and not math.isnan(self.error):
            # All right or all wrong shows nothing of the clustering, so assume the worst.
            per_unit = 1 / min(n, self.df + 1)
        else:
            per_unit = self.error**2 / max(spread, 1e-12)
        k = self.critical() ** 2 * per_unit
        reach = math.sqrt(k * max(spread, 0) + k**2 / 4)
        return (self.value + k / 2 - reach) / (1 + k), (self.value + k / 2 + reach) / (1 + k)

    def p(self, groups: int = 2) -> float:
        """Two-sided: the level at which the interval just reaches zero."""
        if self.error == 0:
            return float(self.value == 0)
        return self._distribution(groups).tail(abs(self.value) / self.error)

    def seeds_needed(self, alpha: float = ALPHA) -> float:
        """How many seeds would have an 80% chance to part this from zero, if it is the true value.

        Infinity if `MOST_SEEDS` would not, as when the sampling of the data is too uncertain.
        """
        if self.seeds < 2:
            return math.inf

        def enough(seeds: int) -> bool:
            of_seeds = self.seed_share * self.seeds / seeds
            variance = of_seeds + 1 - self.seed_share
            larger = replace(
                self,
                error=self.error * math.sqrt(variance),
                seed_share=of_seeds / variance,
                seed_df=self._seed_df * (seeds - 1) / (self.seeds - 1),
            )
            return abs(self.value) > (larger.critical(alpha) + ndtri(POWER)) * larger.error

        more = range(self.seeds + 1, MOST_SEEDS + 1)
        first = bisect_left(more, True, key=enough)
        return more[first] if first < len(more) else math.inf

    @property
    def _seed_df(self) -> float:
        return self.seed_df or max(self.seeds - 1, 1)

    def _distribution(self, groups: int) -> Tukey:
        share = 0.0 if math.isnan(self.seed_share) else self.seed_share
        return Tukey(groups, share, self._seed_df, max(self.df, 1))


def over_seeds(
    values: np.ndarray, covariance: np.ndarray, df: float, pooled: tuple[float, float] | None = None
) -> Estimate:
    """The mean of one value per seed, given their covariance (seeds × seeds) over samples.

    Its variance is that of an analysis of variance with seeds and items as crossed random factors.
    `pooled`, a variance and its degrees of freedom, takes the place of these values' own.
    """
    seeds, mean = len(values), float(np.mean(values))
    sampling = float(np.maximum(covariance.mean(), 0))
    if seeds == 1 or math.isnan(sampling):
        return Estimate(mean, math.sqrt(sampling), df, seeds)
    between, seed_df = pooled or (float(np.var(values, ddof=1)), seeds - 1)
    # Seeds also differ because each errs on other items. That noise is in both their spread and
    # the sampling variance, and must count once.
    noise = max(float(covariance.trace()) / seeds - sampling, 0) / (seeds - 1)
    # Unpooled, a few seeds can lie close by chance, but they cannot truly vary less than that.
    variance = max(between / seeds, 0 if pooled else noise) + max(sampling - noise, 0)
    if variance <= 1e-12 * sampling:  # the seeds tie by chance, which shows nothing
        return Estimate(mean, math.sqrt(sampling), df, seeds)
    return Estimate(mean, math.sqrt(variance), df, seeds, between / seeds / variance, seed_df)


def least_of(intervals: Sequence[Callable[[float], tuple[float, float]]]) -> tuple[float, float]:
    """A 95% interval for the smallest of several quantities, given each one's interval by alpha.

    The smallest is above a value only if all are, which needs no correction. It is below a value if
    any one is, which does.
    """
    low = np.min([interval(ALPHA)[0] for interval in intervals])
    high = np.min([interval(ALPHA / len(intervals))[1] for interval in intervals])
    return float(low), float(high)


def seeds_to_settle(estimates: Sequence[Estimate]) -> float:
    """How many seeds would take the interval of `least_of` off zero, if the estimates hold."""
    if below := [one for one in estimates if one.value < 0]:
        return min(one.seeds_needed(ALPHA / len(estimates)) for one in below)
    return max((one.seeds_needed() for one in estimates if one.interval()[0] <= 0), default=0)
