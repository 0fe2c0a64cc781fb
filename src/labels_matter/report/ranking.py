"""The order of the conditions on a measure, and which of them the contrasts tell apart."""

from collections.abc import Mapping
from functools import cached_property
from string import ascii_lowercase

import pandas as pd

from labels_matter.measures.intervals import ALPHA
from labels_matter.report.results import Results, where


class Ranking:
    """`keys` pick the measure. `rows` are the conditions' rows of the summary, highest first."""

    def __init__(self, results: Results, keys: Mapping[str, str]) -> None:
        self._results, self._keys = results, keys
        rows = results.summary(**keys)
        rows = rows[rows.model.isin(results.conditions)].dropna(subset="estimate")
        self.rows = rows.sort_values("estimate", ascending=False, kind="stable")
        self.models: list[str] = list(self.rows.model)

    def family(self, name: str) -> pd.DataFrame:
        """A family's contrasts. One that rests on a single training has no p."""
        pairs = self._results["contrasts"]
        if pairs.empty:
            return pd.DataFrame(columns=["model", "other", "estimate", "low", "high", "p_adjusted"])
        pairs = where(pairs, **self._keys, family=name)
        shown = [*self._results.conditions, *self._results.references]
        pairs = pairs[pairs.model.isin(shown) & pairs.other.isin(shown)]
        trained = pairs[["model", "other"]].isin(self._results.conditions).any(axis=1)
        return pairs.assign(p_adjusted=pairs.p_adjusted.mask(trained & (pairs.seeds < 2)))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each pair of conditions once, the higher first, in the order of their ranks."""
        pairs = self.family("conditions")
        turned = pairs.assign(
            model=pairs.other,
            other=pairs.model,
            estimate=-pairs.estimate,
            low=-pairs.high,
            high=-pairs.low,
        )
        rank = {model: place for place, model in enumerate(self.models)}
        both = pd.concat([pairs, turned], ignore_index=True)
        both = both[both.model.map(rank) < both.other.map(rank)]
        return both.sort_values(["model", "other"], key=lambda models: models.map(rank))

    @cached_property
    def clear(self) -> list[tuple[str, str]]:
        """The pairs in which the first is clearly ahead."""
        pairs = self.pairs[(self.pairs.p_adjusted < ALPHA) & (self.pairs.estimate > 0)]
        return list(zip(pairs.model, pairs.other, strict=True))

    def behind(self, model: str) -> list[str]:
        return [other for ahead, other in self.clear if ahead == model]

    def is_above(self, model: str, other: str) -> bool:
        both = {model, other} <= set(self.models)
        return both and self.models.index(model) < self.models.index(other)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """By letter, the largest groups within which no pair is told apart. They can overlap."""
        groups = {frozenset(self.models)}
        for pair in self.clear:
            split = {g - {one} if set(pair) <= g else g for g in groups for one in pair}
            groups = {group for group in split if not any(group < other for other in split)}
        places = sorted(sorted(map(self.models.index, group)) for group in groups)
        return {_letter(n): [self.models[at] for at in group] for n, group in enumerate(places)}

    def letters(self, model: str) -> str:
        return "".join(letter for letter, group in self.groups.items() if model in group)


def _letter(number: int) -> str:
    primes, place = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[place] + "′" * primes
