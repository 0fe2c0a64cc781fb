"""The few measures by which a study is first read."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from labels_matter.analysis.representations import (
    BAYES_BOUND,
    CEILING_LOWER,
    CEILING_UPPER,
    CONCEPT_PROTOTYPES,
    NOISE_CEILING,
    NULL_BOUND,
    OF_BOUNDS,
    PLAIN,
    TRAINING_PROTOTYPES,
)
from labels_matter.report import words
from labels_matter.report.results import Results
from labels_matter.report.table import Cell, Column, Count, Row, Section, Table, cells

_BOUNDS = [NOISE_CEILING, CEILING_UPPER, BAYES_BOUND, CEILING_LOWER, NULL_BOUND]


class Headline(NamedTuple):
    """`keys` picks its rows of the summary and contrasts. `ranks`: conditions compete on it."""

    key: str
    heading: str
    keys: Mapping[str, str]
    generator: str | None = None
    ranks: bool = True
    of_people: bool = False

    def under(self, readout: str) -> dict[str, str]:
        return {**self.keys, "table": "readouts", "readout": readout}

    def by_readout(self, results: Results) -> pd.DataFrame:
        """Its rows of the summary under every readout."""
        others = results.summary(**{**self.keys, "table": "readouts"})
        return pd.concat([results.summary(**self.keys).assign(readout=PLAIN), others])

    def bounds(self, results: Results) -> pd.DataFrame:
        """Its bounds' rows of the summary. A known ceiling takes the place of those around it."""
        of_bounds = {"representation": OF_BOUNDS} if "representation" in self.keys else {}
        rows = results.summary(**{**self.keys, **of_bounds})
        known = (rows.model == NOISE_CEILING).any()
        return rows[rows.model.isin([NOISE_CEILING, NULL_BOUND] if known else _BOUNDS)]


def _of_judgments(judgments: words.Judges, rows: pd.DataFrame) -> Headline:
    if not (rows.representation == CONCEPT_PROTOTYPES).any():
        items, representation, split = "Trained categories", TRAINING_PROTOTYPES, "sample_mean"
    elif (rows.split == "unseen").any():
        items, representation, split = "New concepts", CONCEPT_PROTOTYPES, "unseen"
    else:
        items, representation, split = "THINGS concepts", CONCEPT_PROTOTYPES, "all"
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
    notes = [words.intervals(results.seeds)]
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
            if measure.keys.get("representation") == CONCEPT_PROTOTYPES:
                notes += results.partly_scored(results.summary(**measure.keys))
        notes += [words.SPOSE_WAS_FITTED] * ("spose" in results.references)
    if len(results.summary("clustering")):
        notes.append("The clustering ratio is of distance between categories to that within them.")
    if any(measure.generator in results.references for measure in measures):
        notes.append("SPoSE is not scored against the simulated observers that it generates.")
    columns = [Column(measure.key, measure.heading) for measure in measures]
    return Table("headline", "Headline results", " ".join(notes), columns, sections)
