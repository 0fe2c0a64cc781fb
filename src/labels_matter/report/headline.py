"""The few measures by which a study is first read, and how the conditions rank on them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

import pandas as pd

from labels_matter.analysis import representations as codes
from labels_matter.measures.intervals import ALPHA
from labels_matter.report import words
from labels_matter.report.results import Results, where
from labels_matter.report.table import Cell, Column, Count, Row, Section, Table, cells

_BOUNDS = [
    codes.NOISE_CEILING,
    codes.CEILING_UPPER,
    codes.BAYES_BOUND,
    codes.CEILING_LOWER,
    codes.NULL_BOUND,
]


class Headline(NamedTuple):
    """`keys` picks its rows of the summary and contrasts. `ranks`: conditions compete on it."""

    key: str
    heading: str
    keys: Mapping[str, str]
    generator: str | None = None
    ranks: bool = True
    of_people: bool = False

    @property
    def of_choices(self) -> bool:
        return self.keys["table"] == "triplets"

    def under(self, readout: str) -> dict[str, str]:
        return {**self.keys, "table": "readouts", "readout": readout}

    def bounds(self, results: Results) -> pd.DataFrame:
        """Its bounds' rows of the summary. A known ceiling takes the place of those around it."""
        of_bounds = {"representation": codes.OF_BOUNDS} if "representation" in self.keys else {}
        rows = results.summary(**{**self.keys, **of_bounds})
        known = (rows.model == codes.NOISE_CEILING).any()
        return rows[rows.model.isin([codes.NOISE_CEILING, codes.NULL_BOUND] if known else _BOUNDS)]


def _of_judgments(judgments: words.Judges, rows: pd.DataFrame) -> Headline:
    if not (rows.representation == codes.CONCEPT_PROTOTYPES).any():
        items, representation, split = (
            "Trained categories",
            codes.TRAINING_PROTOTYPES,
            "sample_mean",
        )
    elif (rows.split == "unseen").any():
        items, representation, split = "New concepts", codes.CONCEPT_PROTOTYPES, "unseen"
    else:
        items, representation, split = "THINGS concepts", codes.CONCEPT_PROTOTYPES, "all"
    keys = {"judgments": judgments.name, "representation": representation, "split": split}
    return Headline(
        f"triplets_{judgments.name}_{judgments.source}",
        f"{items}, judged by {judgments}",
        {"table": "triplets", **keys, "metric": "accuracy"},
        judgments.generator,
        of_people=not judgments.simulated,
    )


def headline_measures(results: Results) -> list[Headline]:
    """Agreement with people first, as that is the question."""
    sets = [*results.judgment_sets(benchmark=False), *results.judgment_sets(benchmark=True)]
    measures = [_of_judgments(*one) for one in sets]
    measures += [
        Headline(
            f"rsa_{name}", f"RSA with {title}", {"table": "rsa", "target": name}, of_people=human
        )
        for name, (title, human) in results.targets.items()
    ]
    measures.sort(key=lambda measure: not measure.of_people)
    measures += [
        Headline(
            f"{one.kind}_{metric}",
            words.capitalised(one.title) + f": {metric}" * (len(one.scales) > 1),
            {"table": one.kind, "metric": metric},
        )
        for one in results.added_measures
        for metric in one.scales
    ]
    measures += [
        Headline(
            "clustering_ratio",
            "Clustering ratio, basic level",
            {"table": "clustering", "level": "basic", "metric": "ratio"},
        ),
        Headline(
            "classification_exact",
            "Accuracy on its own labels",
            {"table": "classification", "metric": "exact"},
            ranks=False,  # Each condition has its own task.
        ),
    ]
    return [measure for measure in measures if len(results.summary(**measure.keys))]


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


def contests(results: Results) -> list[tuple[Headline, Ranking]]:
    """The measures on which the conditions compete, each with its ranking."""
    ranked = [(one, Ranking(results, one.keys)) for one in headline_measures(results) if one.ranks]
    return [(measure, ranking) for measure, ranking in ranked if ranking.models]


def compared_readouts(results: Results) -> Iterator[tuple[Headline, pd.DataFrame]]:
    """The measures that have more than the plain readout, each with its rows under all of them."""
    for measure in headline_measures(results):
        others = results.summary(**{**measure.keys, "table": "readouts"})
        if measure.of_choices and len(others):
            yield (
                measure,
                pd.concat([results.summary(**measure.keys).assign(readout=codes.PLAIN), others]),
            )


def headline_table(results: Results) -> Table:
    measures = headline_measures(results)
    found: dict[str, dict[str, Cell]] = {}
    for measure in measures:
        rows = pd.concat([results.summary(**measure.keys), measure.bounds(results)])
        for model, cell in cells(rows.drop_duplicates("model"), "model").items():
            if model != measure.generator:
                found.setdefault(model, {})[measure.key] = cell
    groups = {"": results.conditions, "References": results.references, "Bounds": _BOUNDS}
    sections = [
        Section(heading, [Row(results.title(m), found[m]) for m in models if m in found])
        for heading, models in groups.items()
    ]
    sizes = {measure.key: Count(results.summary(**measure.keys).n.max()) for measure in measures}
    sections.append(Section("Sample size", [Row("Judgments or images", sizes)]))
    notes = [results.intervals]
    if results.judgment_sets(benchmark=False):
        notes.append(
            "For trained categories, a score is the share of odd-one-out choices that training "
            "prototypes predict."
        )
    if results.judgment_sets(benchmark=True):
        notes.append(
            "For new concepts it is that of THINGS' triplets with no trained category, from each "
            "concept's mean photograph."
        )
        for measure in measures:
            if measure.keys.get("representation") == codes.CONCEPT_PROTOTYPES:
                notes += results.partly_scored(results.summary(**measure.keys))
        notes += [words.SPOSE_WAS_FITTED] * ("spose" in results.references)
    if len(results.summary("clustering")):
        notes.append("The clustering ratio is of distance between categories to that within them.")
    if any(measure.generator in results.references for measure in measures):
        notes.append("SPoSE is not scored against the simulated observers that it generates.")
    columns = [Column(measure.key, measure.heading) for measure in measures]
    return Table("headline", "Headline results", " ".join(notes), columns, sections)
