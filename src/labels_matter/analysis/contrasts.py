"""Estimates from a score set: any weighted sum of its measurements, paired by seed and by data."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.measures.intervals import ALPHA, Estimate, over_seeds
from labels_matter.measures.scales import SCALES, Scale
from labels_matter.measures.seed_variance import pooled_variance, steady_conditions

# Variances that cancel leave an error of up to this size, from rounding.
_NO_ERROR = 1e-7
_ANGLES = np.linspace(0, 2 * np.pi, 361)


class ModelRows(NamedTuple):
    """One model's positions in the score set's rows. A model that is not trained has no `seeds`."""

    positions: tuple[int, ...]
    seeds: tuple[int, ...] = ()

    def at(self, seeds: Sequence[int]) -> list[int]:
        return [self.positions[self.seeds.index(seed) if self.seeds else 0] for seed in seeds]


Terms = Sequence[tuple[float, ModelRows]]


class Pool(NamedTuple):
    """Measurements that share one estimate of the seeds' variance, with their rows of `values`."""

    rows: Mapping[ModelRows, int]
    values: np.ndarray


class _Logs(NamedTuple):
    """A sum split into what is `added` and what is `taken` off, whose logs are compared.

    When the log of their ratio errs by 1, the log of `taken` errs by `slope` on average, and by
    `error` around that.
    """

    added: float
    taken: float
    slope: float
    error: float


@dataclass(frozen=True)
class Contrast:
    """A weighted sum on the measure's own scale. `test` is on the scale that suits the measure."""

    value: float
    test: Estimate
    limits: tuple[float, float]
    logs: _Logs | None = None

    def interval(self, alpha: float = ALPHA, groups: int = 2) -> tuple[float, float]:
        """It leaves out zero exactly where the test's does, and never leaves the limits."""
        if self.logs is None:
            ends = np.array(self.test.interval(alpha, groups))
        else:
            # The sum's values around the confidence ellipse of the two logs.
            added, taken, slope, error = self.logs
            critical = self.test.critical(alpha, groups)
            apart = critical * self.test.error * np.cos(_ANGLES)
            both = slope * apart + critical * error * np.sin(_ANGLES)
            ends = np.exp(both.clip(-99, 99)) * (added * np.exp(apart.clip(-99, 99)) - taken)
        low, high = np.clip([ends.min(), ends.max()], *self.limits)
        return float(low), float(high)


class Contrasts:
    """`conditions` are the models that have seeds. A score set holds one metric."""

    def __init__(self, score_set: ScoreSet, conditions: Collection[str]) -> None:
        self.score_set, self._conditions = score_set, conditions
        self._values = score_set.rows.value.to_numpy(float)
        self._models, self._seeds = score_set.rows.model.tolist(), score_set.rows.seed.tolist()
        self.scale = score_set.scale or SCALES.get(score_set.rows.metric.iloc[0], Scale())

    def measurement(self, positions: Iterable[int]) -> ModelRows:
        rows = tuple(map(int, positions))
        trained = self._models[rows[0]] in self._conditions
        return ModelRows(rows, tuple(self._seeds[row] for row in rows if trained))

    def find(self, **keys: str) -> ModelRows | None:
        """The measurement with these values in its columns, if the score set has one."""
        columns = self.score_set.rows.reindex(columns=list(keys))
        found = np.flatnonzero((columns == list(keys.values())).all(axis=1))
        return self.measurement(found) if found.size else None

    def pool(self, measurements: Iterable[ModelRows]) -> Pool | None:
        """Those that share one estimate of the seeds' variance: the steady ones with every seed."""
        trained = [one for one in measurements if len(one.seeds) > 1]
        seeds = sorted({seed for one in trained for seed in one.seeds})
        whole = [one for one in trained if len(one.seeds) == len(seeds)]
        if self.scale.kind == "log":
            whole = [one for one in whole if self._values[one.at(seeds)].mean() > 0]
        if len(whole) < 2:
            return None
        values = self._on_scale(whole, seeds)
        steady = steady_conditions(values)
        return Pool({whole[one]: row for row, one in enumerate(steady)}, values[steady])

    def contrast(self, terms: Terms, pool: Pool | None = None) -> Contrast:
        """The sum of the weighted measurements, over the seeds that all of them have."""
        weights = np.array([weight for weight, _ in terms], float)
        measurements = [one for _, one in terms]
        trained = [set(one.seeds) for one in measurements if one.seeds]
        seeds = sorted(set.intersection(*trained)) if trained else [0]
        ends = np.sort([[w * self.scale.least, w * self.scale.most] for w in weights]).sum(axis=0)
        limits = (ends[0], ends[1])
        if not seeds:
            return Contrast(np.nan, Estimate(np.nan, np.nan, self.score_set.df, seeds=0), limits)
        means = self._values[np.array([one.at(seeds) for one in measurements])].mean(axis=1)
        value = float(weights @ means)
        estimate = partial(self._estimate, measurements, seeds, pool)
        if self.scale.kind != "log":
            return Contrast(value, self._not_certain(estimate(weights), len(weights)), limits)
        if means.min() <= 0:
            return Contrast(value, self._estimate(measurements, seeds, None, weights), limits)

        # To first order, the log of a sum errs by its terms' errors over that sum.
        up, down = weights.clip(min=0), -weights.clip(max=0)
        added, taken = float(up @ means), float(down @ means)
        of_added, of_taken = up / added, down / (taken or 1)
        test, slope, error = estimate(of_added - of_taken), 0.0, 0.0
        if taken and test.error:
            first, second = estimate(of_added).error ** 2, estimate(of_taken).error ** 2
            slope = float(np.clip((first - second) / test.error**2 - 1, -2, 0)) / 2
            error = np.sqrt(max(second - (slope * test.error) ** 2, 0))
        test = replace(test, value=np.log(added / (taken or 1)))
        return Contrast(value, test, limits, _Logs(added, taken, slope, error))

    def _not_certain(self, estimate: Estimate, terms: int) -> Estimate:
        """Two models that agree on every unit of a sample may still differ on the next one."""
        # A single proportion gets Wilson's interval, which allows for this by itself.
        of_proportions = self.scale.kind == "proportion" and terms > 1
        if estimate.error < _NO_ERROR and (of_proportions or self.scale.kind == "share"):
            one_unit = (self.scale.most - self.scale.least) / (self.score_set.df + 1)
            return replace(estimate, error=one_unit, seed_share=0)
        return estimate

    def _estimate(
        self,
        measurements: Sequence[ModelRows],
        seeds: Sequence[int],
        pool: Pool | None,
        weights: np.ndarray,
    ) -> Estimate:
        positions = np.array([one.at(seeds) for one in measurements])
        values = self._values[positions]
        matrices = self.score_set.covariances.take(positions.ravel()).matrices()
        by_seed = matrices.reshape(-1, *positions.shape, *positions.shape)
        covariances = np.einsum("a,kasbt,b->kst", weights, by_seed, weights)
        pooled = None
        if pool and all(one in pool.rows for one in measurements if one.seeds) and len(seeds) > 1:
            units = values.mean(axis=1) if self.scale.kind == "log" else 1
            of_pool = np.zeros(len(pool.values))
            for one, weight in zip(measurements, weights * units, strict=True):
                if one.seeds:
                    of_pool[pool.rows[one]] += weight
            pooled = pooled_variance(pool.values, of_pool)
        return over_seeds(weights @ values, max(covariances, key=np.sum), self.score_set.df, pooled)

    def _on_scale(self, measurements: Sequence[ModelRows], seeds: Sequence[int]) -> np.ndarray:
        """Measurements × seeds. For a log scale, each row is in units of its own mean."""
        values = self._values[np.array([one.at(seeds) for one in measurements])]
        return values / values.mean(axis=1, keepdims=True) if self.scale.kind == "log" else values
