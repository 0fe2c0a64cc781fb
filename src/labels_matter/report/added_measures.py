"""The table and the figure of each measure that a study adds under `measures`."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from labels_matter.report import words
from labels_matter.report.dot_plots import dot_grid, dots, model_labels
from labels_matter.report.figure_index import FigureEntry
from labels_matter.report.results import Results, where
from labels_matter.report.style import BLUE
from labels_matter.report.table import Column, Row, Section, Table, cells
from labels_matter.study.taxonomy import Taxonomy


def tables(results: Results) -> Iterator[Table]:
    for measure in results.added_measures:
        rows = results.summary(measure.kind)
        columns = [Column(metric, words.capitalised(metric)) for metric in rows.metric.unique()]
        lines = [
            Row(results.title(model), cells(where(rows, model=model), "metric"))
            for model in results.models(rows.model)
        ]
        title, note = words.capitalised(measure.title), words.intervals(results.seeds)
        yield Table(measure.kind, title, note, columns, [Section("", lines)])


def figures(results: Results, taxonomy: Taxonomy) -> Iterator[tuple[FigureEntry, Figure]]:
    for measure in results.added_measures:
        rows, title = results.summary(measure.kind), words.capitalised(measure.title)
        if models := results.models(rows.model):
            metrics = list(rows.metric.unique())
            headings = list(map(words.capitalised, metrics))
            grid = dot_grid(results, model_labels(results, models), headings, 1, [], title)
            for axes, metric in zip(grid.axes, metrics, strict=True):
                dots(axes, where(rows, metric=metric), models, color=BLUE, marker="o")
                measure.draw(axes, metric, taxonomy)
            alt = "Dot plot of each model's value, with intervals. The table holds the numbers."
            yield FigureEntry(measure.kind, title, words.intervals(results.seeds), alt), grid.figure
