"""The page's tables and captions for the simulation of Lupyan (2005)."""

import math
from itertools import product

import pandas as pd

from labels_matter.report.figure_index import FigureEntry
from labels_matter.report.results import where
from labels_matter.report.table import Cell, Column, Probability, Row, Section, Table, cells
from labels_matter.study.simulation import PAPER_READING

ENTRIES = (
    FigureEntry(
        "simulation_readings",
        "The readings beside the paper",
        "Accuracy under each reading of the method, with 95% intervals over corpora. The shaded "
        "row holds the figures that the paper prints.",
        "Dot plot of accuracy with and without labels. The table holds the same numbers.",
    ),
    FigureEntry(
        "simulation_accuracy",
        "Accuracy (Lupyan's Figure 1)",
        "One corpus, as in the paper. A bar is a condition's mean, and a dot is one network.",
        "Bar charts of accuracy with and without labels, at low and high variability.",
    ),
    FigureEntry(
        "simulation_curves",
        "Accuracy over training (Lupyan's Figure 2)",
        "Means over the networks of one corpus, with 95% intervals.",
        "Line charts of accuracy against epoch, with and without labels.",
    ),
    FigureEntry(
        "simulation_errors",
        "What labels cost (Lupyan's Figure 3)",
        "How far the output is from the item that went in, and from that item's prototype.",
        "Bar charts of two errors with and without labels, at low and high variability.",
    ),
    FigureEntry(
        "simulation_hidden",
        "The hidden layer (Lupyan's Figure 4)",
        "The first two principal components of one network in each condition. A point is an item.",
        "Four scatter plots of items, marked by category.",
    ),
    FigureEntry(
        "simulation_map",
        "Where labels help",
        "The gain in accuracy from labels, by how much the categories vary and how far apart their "
        "prototypes lie.",
        "Heat maps of the gain from labels, for trained and for novel items.",
    ),
)
_LEARNERS = {
    "unlabelled": "Without labels",
    "labelled": "With labels",
    "gain": "Gain",
    "ideal_observer": "Ideal observer",
}
_EFFECTS = {
    "labels_at_low": "Labels, at low variability",
    "labels_at_high": "Labels, at high variability",
    "labels_at_low_over_training": "Labels over training, at low variability",
    "labels_at_high_over_training": "Labels over training, at high variability",
    "four_conditions": "The four conditions",
}


def _plain(code: str) -> str:
    return code.replace("_", " ").capitalize()


def readings_table(readings: pd.DataFrame) -> Table:
    sections = []
    for items, variability in product(("trained", "novel"), ("low", "high")):
        chosen = where(readings, metric="accuracy", items=items, variability=variability)
        rows = [
            Row("The paper" if name == PAPER_READING else _plain(name), cells(own, "learner"))
            for name, own in chosen.groupby("reading", sort=False)
        ]
        sections.append(Section(f"{_plain(variability)} variability, {items} items", rows))
    note = (
        f"Accuracy, with 95% intervals over {readings.n.max():.0f} corpora. The paper's stimuli "
        "can be read in several ways; the verdicts use the first reading. The paper's 1.000 stands "
        "for its words “very close to 100%”."
    )
    columns = [Column(*learner) for learner in _LEARNERS.items()]
    return Table(
        "simulation_readings", "Readings of the method", note, columns, sections, stub="Reading"
    )


def _test_row(test: pd.Series) -> Row:
    degrees = ", ".join(f"{df:.0f}" for df in (test.df1, test.df2) if not math.isnan(df))
    label = f"{_EFFECTS.get(test.effect, _plain(test.effect))}: {test.test}({degrees})"
    numbers = {"paper": Cell(test.paper_statistic), "own": Cell(test.statistic)}
    return Row(label, {**numbers, "p": Probability(test.p)})


def tests_table(tests: pd.DataFrame) -> Table:
    """The tests that the paper prints, and the true interaction beside each that it calls one."""
    for column in ("df1", "df2", "statistic", "paper_statistic"):
        tests = tests.assign(**{column: pd.to_numeric(tests[column])})
    sections, notes = [], ["On one corpus, as in the paper."]
    for (metric, items), rows in tests.groupby(["metric", "items"], sort=False):
        printed = rows.paper_statistic.notna()
        rows = rows[printed | (printed.any() & (rows.effect == "interaction"))]
        heading = f"{_plain(metric)}, {items} items"
        sections.append(Section(heading, [_test_row(test) for _, test in rows.iterrows()]))
        notes += [
            f"{_EFFECTS.get(test.effect, _plain(test.effect)).split(',')[0]}: {test.note}"
            for test in rows[rows.note != ""].itertuples()
        ]
    columns = [Column("paper", "The paper", 2), Column("own", "This run", 2), Column("p", "p")]
    note = " ".join(dict.fromkeys(notes))
    return Table(
        "simulation_tests", "The paper's tests", note, columns, sections, stub="Effect and test"
    )
