"""A study's tidy tables, with the names and the order in which its models are shown."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

import pandas as pd

from labels_matter.analysis.measure import ImageMeasure, Measure
from labels_matter.common.representations import BAYES_BOUND, CEILING_LOWER, CONCEPT_PROTOTYPES
from labels_matter.io.tables import read_table
from labels_matter.measures.ceilings import LEAST_REPEATS
from labels_matter.report import words
from labels_matter.report.shortening import shortened
from labels_matter.study.kinds import STANDARD_MEASURES

# From a handful of repeats these are often 1, which beside the models' far larger n would mislead.
_OF_REPEATS = (BAYES_BOUND, CEILING_LOWER)


def where(rows: pd.DataFrame, **keys: str) -> pd.DataFrame:
    """The rows that have every one of these values."""
    for column, value in keys.items():
        rows = rows[rows[column] == value]
    return rows


class Models(TypedDict):
    """What a study compares, and on which measures beside the standard ones.

    `from_spose` names the judgments that the study simulated. A file of simulated judgments may
    have come from anywhere.
    """

    conditions: Sequence[str]
    references: Sequence[str]
    titles: Mapping[str, str]
    from_spose: Sequence[str]
    measures: Sequence[Measure]


class Results:
    """`tables` maps a table's name to its file. Only `summary` must be there."""

    def __init__(self, tables: Mapping[str, Path], models: Models) -> None:
        measures = (*STANDARD_MEASURES, *models["measures"])
        self.added_measures = [one for one in models["measures"] if isinstance(one, ImageMeasure)]
        self.measure_titles = {table: one.title for one in measures for table in one.tables}
        self.conditions, self.references = list(models["conditions"]), list(models["references"])
        self._titles = {**words.BOUNDS, **words.FITTED, **models["titles"]}
        self._paths, self._from_spose = tables, models["from_spose"]
        self._read: dict[str, pd.DataFrame] = {}
        # It has no feature files, so no study lists it.
        self.references += [name for name in words.FITTED if name in set(self["summary"].model)]

    def __getitem__(self, name: str) -> pd.DataFrame:
        """The table of that name: empty if the study has none."""
        if name not in self._read:
            path = self._paths.get(name)
            self._read[name] = read_table(path) if path else pd.DataFrame()
        return self._read[name]

    def summary(self, table: str, **keys: str) -> pd.DataFrame:
        rows = where(self["summary"], table=table, **keys)
        few = rows.model.isin(_OF_REPEATS) & (rows.n < LEAST_REPEATS)
        return rows[~few] if table == "triplets" else rows

    @property
    def targets(self) -> dict[str, tuple[str, bool]]:
        """Each RSA target's title, and whether it is people's."""
        rows = self.summary("rsa")
        pairs = zip(rows.target, rows.source, strict=True)
        return {name: (words.target(name, source), source == "human") for name, source in pairs}

    def rsa_sample(self, target: str) -> str:
        """What a target was scored on, in words, with the number of pairs if some are missing."""
        n = int(self.summary("rsa", target=target).n.max())
        if self["rsa"].empty:
            return f"{n:,} items"
        row = where(self["rsa"], target=target).iloc[0]
        return f"{n:,} {row['items']}" + f", {row.pairs:,} pairs" * int(2 * row.pairs < n * (n - 1))

    def title(self, model: str) -> str:
        return self._titles.get(model, model)

    def labels(self, models: Sequence[str]) -> dict[str, str]:
        """The models' titles, short enough for a figure."""
        return dict(zip(models, shortened(map(self.title, models)), strict=True))

    def named_runs(self, runs: pd.DataFrame) -> str:
        """`Basic (seed 0, 2); Untrained (seed 1)`, from rows with a model and a seed."""
        seeds = runs.groupby("model").seed.agg(sorted)
        return "; ".join(
            f"{self.title(model)} (seed {', '.join(map(str, seeds[model]))})"
            for model in self.models(seeds.index)
        )

    def partly_scored(self, rows: pd.DataFrame) -> list[str]:
        """A sentence for each model of `rows` that is scored on fewer judgments than the rest."""
        sizes = rows.groupby("model").n.max()
        return [
            f"Only {n:,.0f} judgments are scored for {self.title(model)}, as some concepts have "
            "no vector."
            for model, n in sizes[sizes < sizes.max()].items()
        ]

    def models(self, present: Iterable[str]) -> list[str]:
        """Those of the conditions, and then of the references, that are `present`."""
        present = set(present)
        return [model for model in self.conditions + self.references if model in present]

    def judgment_set(self, name: str, source: str) -> words.Judges:
        return words.Judges(name, source, "spose" if name in self._from_spose else None)

    def judgment_sets(self, benchmark: bool) -> list[tuple[words.Judges, pd.DataFrame]]:
        """Each set with its rows: of the THINGS benchmark, or of the study's own categories."""
        sets = self.summary("triplets").groupby(["judgments", "source"], sort=False)
        return [
            (self.judgment_set(name, source), rows)
            for (name, source), rows in sets
            if (rows.representation == CONCEPT_PROTOTYPES).any() == benchmark
        ]

    @property
    def seeds(self) -> int:
        """The study's number of seeds. A condition that is undefined for some has fewer."""
        summary = self["summary"]
        return int(max(summary.seeds[summary.model.isin(self.conditions)], default=1))

    @property
    def intervals(self) -> str:
        """What the 95% intervals cover."""
        if self.seeds > 1:
            return f"95% intervals cover the {self.seeds} seeds and the sampling of the data."
        return (
            "95% intervals cover the sampling of the data. With one seed, variation between "
            "trainings is not covered."
        )
