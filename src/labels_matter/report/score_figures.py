"""Dot plots of scores and intervals: the opening figure, triplets, RSA and added measures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from labels_matter.common import representations as codes
from labels_matter.report import words
from labels_matter.report.dot_plots import bound_keys, bound_lines, dot_grid, dots, share_range
from labels_matter.report.figure_index import OPENING, FigureEntry, Figures
from labels_matter.report.headline import compared_readouts, contests
from labels_matter.report.photographs import distinct_representations, photographs_note
from labels_matter.report.results import Results, where
from labels_matter.report.style import BLUE, GREY, ORANGE, look
from labels_matter.study.taxonomy import Taxonomy

_FEW_IMAGES = {
    codes.TRAINING_PROTOTYPES: "All training images",
    codes.TRAINING_PROTOTYPES_FEW: "As few training images as test images",
    codes.TEST_PROTOTYPES: "Test images",
    codes.TRAINING_PROTOTYPES_ONE: "One training image",
    codes.SINGLE_EXEMPLARS: "One test image",
}
_READOUTS = {
    codes.PLAIN: "Plain",
    codes.CENTRED: "Centred",
    codes.LEARNED: "Learned, on held-out items",
}
# A representation or a readout looks the same in every figure.
_LOOKS = {
    name: look(number, len(names))
    for names in (words.REPRESENTATIONS, words.OF_CONCEPTS, _READOUTS)
    for number, name in enumerate(names)
}
_ALT = "Dot plot of each model's accuracy, with intervals. The tables hold the same numbers."
_MOST_PANELS = 3
_LETTERS: dict[str, Any] = {
    "textcoords": "offset points",
    "va": "center",
    "fontsize": 6.5,
    "bbox": {"color": "white", "pad": 0.3, "linewidth": 0},
}


def answer(results: Results) -> Figures:
    """A panel for each set of judgments or, in a study with none, for its other measures."""
    measures = contests(results)
    of_choices = [measure for measure in measures if measure.of_choices]
    # Simulated observers do not displace people's dissimilarities.
    if not any(measure.of_people for measure in of_choices):
        of_choices = [measure for measure in measures if measure.of_people][:2] + of_choices
    measures = (of_choices or measures)[:_MOST_PANELS]
    if not measures:
        return
    present = results.models(model for measure in measures for model in measure.scores.model)
    models = list(dict.fromkeys([*measures[0].ranking.models, *present]))
    # Beside a lettered panel, one without letters would read as if all its conditions differed.
    lettered = any(measure.ranking.clear for measure in measures)
    key = bound_keys({model for measure in measures for model in measure.bounds.model})
    titles = [f"{measure.heading}\n{words.sizes(measure.scores.n)}" for measure in measures]
    grid = dot_grid(results, models, titles, key=key, series=1.6)
    for axes, measure in zip(grid.axes, measures, strict=True):
        bound_lines(axes, measure.bounds)
        rows, ranking = measure.scores, measure.ranking
        trained = rows.model.isin(results.conditions)
        dots(axes, rows[trained], models, color=BLUE if measure.of_people else ORANGE)
        dots(axes, rows[~trained], models, color=GREY, marker="s")
        axes.set_xlabel(words.AXES.get(measure.keys["table"], ""), labelpad=2)
        axes.margins(x=0.08)
        for row in ranking.rows.itertuples() if lettered else ():
            place = (max(row.estimate, row.high), models.index(row.model))
            axes.annotate(ranking.letters(row.model), place, (3, 0), **_LETTERS)
    pairs = zip(grid.axes, measures, strict=True)
    share_range([axes for axes, measure in pairs if measure.of_choices])
    caption = results.intervals
    if lettered:
        caption += (
            " Conditions that share no letter differ clearly. That test is paired, so it can part "
            "conditions whose intervals overlap."
        )
    alt = "Dot plot of each model's score, with intervals. The headline table holds the numbers."
    yield FigureEntry(OPENING, "How the conditions compare", caption, alt), grid.figure


def _triplet_figure(
    results: Results,
    judgments: words.Judges,
    rows: pd.DataFrame,
    splits: Sequence[str],
    series: Mapping[str, str],
    by: str = "representation",
) -> Figure:
    """A panel for each split, and in each row a dot for each value of the column `by`."""
    rows = where(rows, metric="accuracy")
    rows = rows[rows.split.isin(splits)]
    scores = rows[rows[by].isin(series)]
    series = {name: label for name, label in series.items() if name in set(scores[by])}
    models = results.models(scores.model)
    handles = [Line2D([], [], label=label, **_LOOKS[name]) for name, label in series.items()]
    handles += bound_keys(set(rows.model))
    counts = scores.groupby("split").n.agg(words.sizes)
    splits = [split for split in splits if split in counts]
    titles = [f"{words.SPLITS[split]}\n{counts[split]}" for split in splits]
    measure = f"{words.AXES['triplets']}, {judgments}"
    grid = dot_grid(results, models, titles, measure, handles, len(series), judgments.generator)
    offsets = (np.arange(len(series)) - (len(series) - 1) / 2) * 0.78 / len(series)
    for axes, split in zip(grid.axes, splits, strict=True):
        bound_lines(axes, where(rows, split=split))
        for name, offset in zip(series, offsets, strict=True):
            dots(axes, where(scores, split=split, **{by: name}), models, offset, **_LOOKS[name])
    share_range(grid.axes)
    return grid.figure


def triplets(results: Results) -> Figures:
    """People first."""
    sets = [*results.judgment_sets(benchmark=False), *results.judgment_sets(benchmark=True)]
    for judgments, rows in sorted(sets, key=lambda one: one[0].simulated):
        if results.models(rows.model):
            of_concepts = (rows.representation == codes.CONCEPT_PROTOTYPES).any()
            yield from (_benchmark if of_concepts else _categories)(results, judgments, rows)
            yield from _readouts(results, judgments)


def _entry(results: Results, name: str, title: str, caption: str) -> FigureEntry:
    caption = f"{caption} Vertical lines are bounds. {results.intervals}"
    return FigureEntry(name, title, caption, _ALT)


def _categories(results: Results, judgments: words.Judges, rows: pd.DataFrame) -> Figures:
    splits = ["1", "2", "3", "sample_mean"]
    caption = "The share of odd-one-out choices that each model predicts"
    if (rows.split == "macro_mean").any():
        caption += ", by how many groups a triplet's items come from"
    title = f"Trained categories: predicting {judgments}"
    figure = _triplet_figure(results, judgments, rows, splits, words.PAPER_REPRESENTATIONS)
    yield _entry(results, f"triplets_{judgments.name}", title, f"{caption}."), figure
    controlled = rows.model[rows.representation == codes.TRAINING_PROTOTYPES_ONE]
    if len(controlled):
        rows = rows[rows.model.isin([*controlled, *words.BOUNDS])]
        title = f"Fewer images, or other images? Predicting {judgments}"
        caption = (
            "The three representations differ in how many images they average as well as in "
            "where these come from. Prototypes of few training images, or one, part the two."
        )
        figure = _triplet_figure(results, judgments, rows, ["sample_mean"], _FEW_IMAGES)
        yield _entry(results, f"few_images_{judgments.name}", title, caption), figure


def _benchmark(results: Results, judgments: words.Judges, rows: pd.DataFrame) -> Figures:
    title = f"The THINGS benchmark: {judgments}"
    series = {name: words.OF_CONCEPTS[name] for name in distinct_representations(results)}
    figure = _triplet_figure(results, judgments, rows, ["unseen", "all"], series)
    yield _entry(results, f"benchmark_{judgments.name}", title, photographs_note(results)), figure


def _readouts(results: Results, judgments: words.Judges) -> Figures:
    for measure, rows in compared_readouts(results):
        if measure.keys["judgments"] == judgments.name:
            title, splits = f"Readouts. {measure.heading}", [measure.keys["split"]]
            caption = f"{words.READOUTS_NOTE} {results.intervals}"
            figure = _triplet_figure(results, judgments, rows, splits, _READOUTS, "readout")
            yield FigureEntry(f"readouts_{judgments.name}", title, caption, _ALT), figure


def rsa(results: Results) -> Figures:
    summary = results.summary("rsa")
    models = results.models(summary.model)
    if not models:
        return
    targets = results.targets
    ceilings = summary[summary.model.isin([codes.CEILING_LOWER, codes.CEILING_UPPER])]
    band: dict[str, Any] = {"color": GREY, "alpha": 0.3, "linewidth": 0}
    handles = [Patch(label="Noise ceiling, lower to upper", **band)] if len(ceilings) else []
    titles = [f"RSA with {targets[t][0]}\n{results.rsa_sample(t)}" for t in targets]
    grid = dot_grid(results, models, titles, words.CORRELATIONS[summary.metric.iloc[0]], handles)
    for axes, target in zip(grid.axes, targets, strict=True):
        axes.axvline(0, color=GREY, linewidth=0.6, linestyle=":")
        ceiling = where(ceilings, target=target).estimate
        if len(ceiling):
            axes.axvspan(ceiling.min(), ceiling.max(), **band)
            axes.use_sticky_edges = False
        dots(axes, where(summary, target=target), models)
    caption = "How well each model's dissimilarities match those measured. "
    caption += results.intervals
    alt = "Dot plot of each model's correlation, with intervals. The table holds the same numbers."
    yield FigureEntry("rsa", "Representational similarity", caption, alt), grid.figure


def added_measures(results: Results, taxonomy: Taxonomy) -> Figures:
    for measure in results.added_measures:
        rows, title = results.summary(measure.kind), words.capitalised(measure.title)
        if models := results.models(rows.model):
            metrics = list(rows.metric.unique())
            grid = dot_grid(results, models, list(map(words.capitalised, metrics)), title)
            for axes, metric in zip(grid.axes, metrics, strict=True):
                dots(axes, where(rows, metric=metric), models)
                measure.draw(axes, metric, taxonomy)
            alt = "Dot plot of each model's value, with intervals. The table holds the numbers."
            yield FigureEntry(measure.kind, title, results.intervals, alt), grid.figure
