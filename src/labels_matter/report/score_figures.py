"""Figures of scores with their intervals: triplets and RSA."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from labels_matter.analysis.representations import (
    CEILING_LOWER,
    CEILING_UPPER,
    CENTRED,
    CONCEPT_PROTOTYPES,
    LEARNED,
    PLAIN,
    SINGLE_EXEMPLARS,
    TEST_PROTOTYPES,
    TRAINING_PROTOTYPES,
    TRAINING_PROTOTYPES_FEW,
    TRAINING_PROTOTYPES_ONE,
)
from labels_matter.report import words
from labels_matter.report.dot_plots import (
    bound_keys,
    bound_lines,
    dot_grid,
    dots,
    model_labels,
    share_range,
)
from labels_matter.report.figure_index import FigureEntry
from labels_matter.report.headline import headline_measures
from labels_matter.report.photographs import distinct_representations, photographs_note
from labels_matter.report.results import Results, where
from labels_matter.report.style import BLUE, GREY, look

_FEW_IMAGES = {
    TRAINING_PROTOTYPES: "All training images",
    TRAINING_PROTOTYPES_FEW: "As few training images as test images",
    TEST_PROTOTYPES: "Test images",
    TRAINING_PROTOTYPES_ONE: "One training image",
    SINGLE_EXEMPLARS: "One test image",
}
_READOUTS = {PLAIN: "Plain", CENTRED: "Centred", LEARNED: "Learned, on held-out items"}
# A representation or a readout looks the same in every figure.
_LOOKS = {
    name: look(number, len(names))
    for names in (words.REPRESENTATIONS, words.OF_CONCEPTS, _READOUTS)
    for number, name in enumerate(names)
}
_ALT = "Dot plot of each model's accuracy, with intervals. The tables hold the same numbers."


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
    labels = model_labels(results, models)
    if judgments.generator in labels:
        labels[judgments.generator] += " (generator)"
    handles = [Line2D([], [], label=label, **_LOOKS[name]) for name, label in series.items()]
    handles += bound_keys(set(rows.model))
    counts = scores.groupby("split").n.agg(words.sizes)
    splits = [split for split in splits if split in counts]
    titles = [f"{words.SPLITS[split]}\n{counts[split]}" for split in splits]
    measure = f"{words.AXES['triplets']}, {judgments}"
    grid = dot_grid(results, labels, titles, len(series), handles, measure)
    offsets = (np.arange(len(series)) - (len(series) - 1) / 2) * 0.78 / len(series)
    for axes, split in zip(grid.axes, splits, strict=True):
        bound_lines(axes, where(rows, split=split))
        for name, offset in zip(series, offsets, strict=True):
            dots(axes, where(scores, split=split, **{by: name}), models, offset, **_LOOKS[name])
    share_range(grid.axes)
    return grid.figure


def triplets(results: Results) -> Iterator[tuple[FigureEntry, Figure]]:
    """People first."""
    sets = [*results.judgment_sets(benchmark=False), *results.judgment_sets(benchmark=True)]
    for judgments, rows in sorted(sets, key=lambda one: one[0].simulated):
        if results.models(rows.model):
            of_concepts = (rows.representation == CONCEPT_PROTOTYPES).any()
            yield from (_benchmark if of_concepts else _categories)(results, judgments, rows)
            yield from _readouts(results, judgments)


def _ending(results: Results) -> str:
    return f"Vertical lines are bounds. {words.intervals(results.seeds)}"


def _categories(
    results: Results, judgments: words.Judges, rows: pd.DataFrame
) -> Iterator[tuple[FigureEntry, Figure]]:
    splits = ["1", "2", "3", "sample_mean"]
    caption = "The share of odd-one-out choices that each model predicts"
    if (rows.split == "macro_mean").any():
        caption += ", by how many groups a triplet's items come from"
    title = f"Trained categories: predicting {judgments}"
    yield (
        FigureEntry(f"triplets_{judgments.name}", title, f"{caption}. {_ending(results)}", _ALT),
        _triplet_figure(results, judgments, rows, splits, words.PAPER_REPRESENTATIONS),
    )
    controlled = rows.model[rows.representation == TRAINING_PROTOTYPES_ONE]
    if len(controlled):
        rows = rows[rows.model.isin([*controlled, *words.BOUNDS])]
        title = f"Fewer images, or other images? Predicting {judgments}"
        caption = (
            "The three representations differ in how many images they average as well as in "
            "where these come from. Prototypes of few training images, or one, part the two."
        )
        yield (
            FigureEntry(
                f"few_images_{judgments.name}", title, f"{caption} {_ending(results)}", _ALT
            ),
            _triplet_figure(results, judgments, rows, ["sample_mean"], _FEW_IMAGES),
        )


def _benchmark(
    results: Results, judgments: words.Judges, rows: pd.DataFrame
) -> Iterator[tuple[FigureEntry, Figure]]:
    title = f"The THINGS benchmark: {judgments}"
    series = {name: words.OF_CONCEPTS[name] for name in distinct_representations(results)}
    caption = f"{photographs_note(results)} {_ending(results)}"
    yield (
        FigureEntry(f"benchmark_{judgments.name}", title, caption, _ALT),
        _triplet_figure(results, judgments, rows, ["unseen", "all"], series),
    )


def _readouts(results: Results, judgments: words.Judges) -> Iterator[tuple[FigureEntry, Figure]]:
    for measure in headline_measures(results):
        if measure.keys.get("judgments") == judgments.name:
            rows = measure.by_readout(results)
            if rows.readout.nunique() > 1:
                title, splits = f"Readouts. {measure.heading}", [measure.keys["split"]]
                caption = f"{words.READOUTS_NOTE} {words.intervals(results.seeds)}"
                yield (
                    FigureEntry(f"readouts_{judgments.name}", title, caption, _ALT),
                    _triplet_figure(results, judgments, rows, splits, _READOUTS, "readout"),
                )


def rsa(results: Results) -> Iterator[tuple[FigureEntry, Figure]]:
    summary = results.summary("rsa")
    models = results.models(summary.model)
    if not models:
        return
    labels = model_labels(results, models)
    targets = results.targets
    ceilings = summary[summary.model.isin([CEILING_LOWER, CEILING_UPPER])]
    band: dict[str, Any] = {"color": GREY, "alpha": 0.3, "linewidth": 0}
    handles = [Patch(label="Noise ceiling, lower to upper", **band)] if len(ceilings) else []
    counts = summary.groupby("target").n.max()
    titles = [f"RSA with {targets[t][0]}\n{counts[t]:,.0f} images" for t in targets]
    grid = dot_grid(results, labels, titles, 1, handles, words.CORRELATIONS[summary.metric.iloc[0]])
    for axes, target in zip(grid.axes, targets, strict=True):
        axes.axvline(0, color=GREY, linewidth=0.6, linestyle=":")
        ceiling = where(ceilings, target=target).estimate
        if len(ceiling):
            axes.axvspan(ceiling.min(), ceiling.max(), **band)
            axes.use_sticky_edges = False
        dots(axes, where(summary, target=target), models, color=BLUE, marker="o")
    caption = "How well each model's dissimilarities between pictures match those measured. "
    caption += words.intervals(results.seeds)
    alt = "Dot plot of each model's correlation, with intervals. The table holds the same numbers."
    yield FigureEntry("rsa", "Representational similarity", caption, alt), grid.figure
