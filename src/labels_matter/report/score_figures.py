"""Figures of scores with their intervals: triplets and RSA."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from labels_matter.report import panels, words
from labels_matter.report.plates import Plate
from labels_matter.report.results import Results, where
from labels_matter.report.shortening import shortened
from labels_matter.report.style import BLUE, FAINT, GREY, INK, look

_BOUND_LINES: dict[str, dict[str, Any]] = {
    "null_bound": {"color": GREY, "linestyle": ":"},
    "odd_superordinate": {"color": GREY, "linestyle": "-."},
    "noise_ceiling": {"color": INK, "linestyle": "-"},
    "bayes_bound": {"color": INK, "linestyle": "--"},
}
_FEW_IMAGES = {
    words.MAIN_REPRESENTATION: "All training images",
    "training_prototypes_few": "As few training images as test images",
    "test_prototypes": "Test images",
    "training_prototypes_one": "One training image",
    "single_exemplars": "One test image",
}
# A representation looks the same in every figure.
_LOOKS = {name: look(n, len(words.REPRESENTATIONS)) for n, name in enumerate(words.REPRESENTATIONS)}


def _dot_grid(
    results: Results,
    labels: Mapping[str, str],
    titles: Sequence[str],
    series: int,
    handles: Sequence[Any],
    measure: str,
) -> panels.Grid:
    """Panels side by side, with a row for each model of `labels`, and the references set apart."""
    columns = panels.balanced(len(titles), 4)
    grid = panels.grid(
        titles,
        columns,
        left=panels.text_width(labels.values()) + 0.14,
        bottom=0.4,
        gap=0.2,
        row_gap=0.25,
        height=max(0.9, len(labels) * (0.12 + 0.045 * series)),
        largest=4,
        key=panels.Key(handles) if handles else None,
    )
    grid.label_across(measure)
    conditions = sum(model in results.conditions for model in labels)
    for axes in grid.axes:
        axes.set(ylim=(len(labels) - 0.5, -0.5))
        axes.grid(axis="x", color="#F2F2F2")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.spines.left.set_visible(False)
        axes.tick_params(axis="y", length=0)
        axes.yaxis.set_visible(grid.starts_row(axes))
        if grid.starts_row(axes):
            axes.set_yticks(range(len(labels)), labels.values())
        rules = np.arange(len(labels) - 1) + 0.5
        colours = [GREY if rule == conditions - 0.5 else FAINT for rule in rules]
        across = axes.get_yaxis_transform()
        axes.hlines(rules, 0, 1, colours, linewidth=0.4, transform=across, zorder=0)
    return grid


def _dots(
    axes: Axes, rows: pd.DataFrame, models: Sequence[str], offset: float = 0, **style: Any
) -> None:
    rows = rows.set_index("model").reindex(models)
    y = np.arange(len(models)) + offset
    axes.hlines(y, rows.low, rows.high, style["color"], linewidth=0.9)
    axes.plot(rows.estimate, y, linestyle="none", markersize=3, **style)


def _triplet_figure(
    results: Results,
    judgments: words.JudgmentSet,
    rows: pd.DataFrame,
    splits: Sequence[str],
    series: Mapping[str, str],
) -> Figure:
    rows = where(rows, metric="accuracy")
    rows = rows[rows.split.isin(splits)]
    scores = rows[rows.representation.isin(series)]
    series = {name: label for name, label in series.items() if name in set(scores.representation)}
    looks = {name: _LOOKS.get(name, _LOOKS[words.MAIN_REPRESENTATION]) for name in series}
    models = results.models(scores.model)
    labels = dict(zip(models, shortened(map(results.title, models)), strict=True))
    if judgments.generator in labels:
        labels[judgments.generator] += " (generator)"
    bounds = {name: line for name, line in _BOUND_LINES.items() if name in set(rows.model)}
    handles = [Line2D([], [], label=series[name], **looks[name]) for name in series if series[name]]
    handles += [Line2D([], [], lw=0.7, label=words.BOUNDS[b], **bounds[b]) for b in bounds]
    counts = scores.groupby("split").n.max()
    splits = [split for split in splits if split in counts]
    titles = [f"{words.SPLITS[split]}\nn = {counts[split]:,.0f}" for split in splits]
    measure = f"Share of choices predicted, {judgments}"
    grid = _dot_grid(results, labels, titles, len(series), handles, measure)
    offsets = (np.arange(len(series)) - (len(series) - 1) / 2) * 0.78 / len(series)
    for axes, split in zip(grid.axes, splits, strict=True):
        for bound in where(rows, split=split).itertuples():
            if bound.model in bounds:
                axes.axvline(bound.estimate, linewidth=0.7, zorder=1, **bounds[bound.model])
        for name, offset in zip(series, offsets, strict=True):
            chosen = where(scores, split=split, representation=name)
            _dots(axes, chosen, models, offset, **looks[name])
    _share_range(grid.axes)
    return grid.figure


def _share_range(panels: Sequence[Axes]) -> None:
    """Give the panels one range of accuracy, so that gaps can be compared across them."""
    low, high = np.transpose([axes.get_xlim() for axes in panels])
    for axes in panels:
        axes.set_xlim(max(low.min(), -0.02), min(high.max(), 1.02))


def triplets(results: Results) -> Iterator[tuple[Plate, Figure]]:
    ending = f"Vertical lines are bounds. {words.intervals(results.seeds)}"
    alt = "Dot plot of each model's accuracy, with intervals. The tables hold the same numbers."
    for judgments, rows in results.judgment_sets(benchmark=False):
        splits = ["1", "2", "3", "sample_mean"]
        caption = "The share of odd-one-out choices that each model predicts"
        caption += ", by how many groups a triplet's items come from" * (
            "macro_mean" in {*rows.split}
        )
        yield (
            Plate(
                f"triplets_{judgments.name}", f"Predicting {judgments}", f"{caption}. {ending}", alt
            ),
            _triplet_figure(results, judgments, rows, splits, words.PAPER_REPRESENTATIONS),
        )
        controlled = rows.model[rows.representation == "training_prototypes_one"]
        if len(controlled):
            rows = rows[rows.model.isin([*controlled, *words.BOUNDS])]
            title = f"Fewer images, or other images? Predicting {judgments}"
            caption = (
                "The three representations differ in how many images they average as well as in "
                "where these come from. Prototypes of few training images, or one, part the two."
            )
            yield (
                Plate(f"few_images_{judgments.name}", title, f"{caption} {ending}", alt),
                _triplet_figure(results, judgments, rows, ["sample_mean"], _FEW_IMAGES),
            )
    for judgments, rows in results.judgment_sets(benchmark=True):
        title = f"The THINGS benchmark: {judgments}"
        caption = "Odd-one-out choices predicted, over the concepts that have a photograph."
        yield (
            Plate(f"benchmark_{judgments.name}", title, f"{caption} {ending}", alt),
            _triplet_figure(results, judgments, rows, ["all", "unseen"], {words.BENCHMARK: ""}),
        )


def rsa(results: Results) -> Iterator[tuple[Plate, Figure]]:
    summary = results.summary("rsa")
    models = results.models(summary.model)
    if not models:
        return
    labels = dict(zip(models, shortened(map(results.title, models)), strict=True))
    targets = list(summary.target.unique())
    ceilings = summary[summary.model.isin(["ceiling_lower", "ceiling_upper"])]
    band: dict[str, Any] = {"color": GREY, "alpha": 0.3, "linewidth": 0}
    handles = [Patch(label="Noise ceiling, lower to upper", **band)] if len(ceilings) else []
    counts = summary.groupby("target").n.max()
    titles = [f"RSA with {words.target(t)}\n{counts[t]:,.0f} images" for t in targets]
    grid = _dot_grid(
        results, labels, titles, 1, handles, words.CORRELATIONS[summary.metric.iloc[0]]
    )
    for axes, target in zip(grid.axes, targets, strict=True):
        axes.axvline(0, color=GREY, linewidth=0.6, linestyle=":")
        ceiling = where(ceilings, target=target).estimate
        if len(ceiling):
            axes.axvspan(ceiling.min(), ceiling.max(), **band)
            axes.use_sticky_edges = False
        _dots(axes, where(summary, target=target), models, color=BLUE, marker="o")
    caption = "How well each model's dissimilarities between pictures match people's. "
    caption += words.intervals(results.seeds)
    alt = "Dot plot of each model's correlation, with intervals. The table holds the same numbers."
    yield Plate("rsa", "Representational similarity", caption, alt), grid.figure
