"""The few measures by which a study is first read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from labels_matter.common import representations as codes
from labels_matter.report import words
from labels_matter.report.ranking import Ranking
from labels_matter.report.results import Results
from labels_matter.report.table import Cell, Column, Count, Row, Section, Table, cells

_BOUNDS = [
    codes.NOISE_CEILING,
    codes.CEILING_UPPER,
    codes.BAYES_BOUND,
    codes.CEILING_LOWER,
    codes.NULL_BOUND,
]


@dataclass
class Headline:
    """`keys` picks its rows of the summary and contrasts. `ranks`: conditions compete on it."""

    results: Results
    key: str
    heading: str
    keys: Mapping[str, str]
    generator: str | None = None
    ranks: bool = True
    of_people: bool = False

    def __post_init__(self) -> None:
        self.of_choices = self.keys["table"] == "triplets"
        self.rows = self.results.summary(**self.keys)
        self.ranking = Ranking(self.results, self.keys)

    @property
    def scores(self) -> pd.DataFrame:
        """The rows of the models that compete, and so not of bounds or the generator."""
        models = self.rows.model
        return self.rows[models.isin(self.results.models(models)) & (models != self.generator)]

    @property
    def bounds(self) -> pd.DataFrame:
        """Its bounds' rows of the summary. A known ceiling takes the place of those around it."""
        of_bounds = {"representation": codes.OF_BOUNDS} if self.of_choices else {}
        rows = self.results.summary(**{**self.keys, **of_bounds})
        known = (rows.model == codes.NOISE_CEILING).any()
        return rows[rows.model.isin([codes.NOISE_CEILING, codes.NULL_BOUND] if known else _BOUNDS)]


def _of_judgments(results: Results, judgments: words.Judges, rows: pd.DataFrame) -> Headline:
    items, representation, split = "Trained categories", codes.TRAINING_PROTOTYPES, "sample_mean"
    if (rows.representation == codes.CONCEPT_PROTOTYPES).any():
        items, representation, split = "THINGS concepts", codes.CONCEPT_PROTOTYPES, "all"
        if (rows.split == "unseen").any():
            items, split = "New concepts", "unseen"
    keys = {"judgments": judgments.name, "representation": representation, "split": split}
    return Headline(
        results,
        f"triplets_{judgments.name}_{judgments.source}",
        f"{items}, judged by {judgments}",
        {"table": "triplets", **keys, "metric": "accuracy"},
        judgments.generator,
        of_people=not judgments.simulated,
    )


def headline_measures(results: Results) -> list[Headline]:
    """Agreement with people first, as that is the question."""
    sets = [*results.judgment_sets(benchmark=False), *results.judgment_sets(benchmark=True)]
    measures = [_of_judgments(results, *one) for one in sets]
    measure = partial(Headline, results)
    for name, (title, human) in results.targets.items():
        keys = {"table": "rsa", "target": name}
        measures.append(measure(f"rsa_{name}", f"RSA with {title}", keys, of_people=human))
    measures.sort(key=lambda one: not one.of_people)
    for added in results.added_measures:
        for metric in added.scales:
            heading = words.capitalised(added.title) + f": {metric}" * (len(added.scales) > 1)
            keys = {"table": added.kind, "metric": metric}
            measures.append(measure(f"{added.kind}_{metric}", heading, keys))
    ratio = {"table": "clustering", "level": "basic", "metric": "ratio"}
    exact = {"table": "classification", "metric": "exact"}
    measures += [
        measure("clustering_ratio", "Clustering ratio, basic level", ratio),
        # Each condition has its own task.
        measure("classification_exact", "Accuracy on its own labels", exact, ranks=False),
    ]
    return [one for one in measures if len(one.rows)]


def contests(results: Results) -> list[Headline]:
    """The measures on which the conditions compete."""
    return [one for one in headline_measures(results) if one.ranks and one.ranking.models]


def compared_readouts(results: Results) -> Iterator[tuple[Headline, pd.DataFrame]]:
    """The measures that have more than the plain readout, each with its rows under all of them."""
    for measure in headline_measures(results):
        others = results.summary(**{**measure.keys, "table": "readouts"})
        if measure.of_choices and len(others):
            yield measure, pd.concat([measure.rows.assign(readout=codes.PLAIN), others])


def headline_table(results: Results) -> Table:
    measures = headline_measures(results)
    found: dict[str, dict[str, Cell]] = {}
    for measure in measures:
        for model, cell in cells(pd.concat([measure.scores, measure.bounds]), "model").items():
            found.setdefault(model, {})[measure.key] = cell
    groups = {"": results.conditions, "References": results.references, "Bounds": _BOUNDS}
    sections = [
        Section(heading, [Row(results.title(m), found[m]) for m in models if m in found])
        for heading, models in groups.items()
    ]
    sizes = {measure.key: Count(measure.rows.n.max()) for measure in measures}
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
                notes += results.partly_scored(measure.rows)
        notes += [words.SPOSE_WAS_FITTED] * ("spose" in results.references)
    if len(results.summary("clustering")):
        notes.append("The clustering ratio is of distance between categories to that within them.")
    if any(measure.generator in results.references for measure in measures):
        notes.append("SPoSE is not scored against the simulated observers that it generates.")
    columns = [Column(measure.key, measure.heading) for measure in measures]
    return Table("headline", "Headline results", " ".join(notes), columns, sections)
