"""Figures of how each model behaves: t-SNE maps, learning curves, reconstructions, robustness."""

import textwrap
from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from labels_matter.io.tables import read_table
from labels_matter.report import panels, words
from labels_matter.report.figure_index import FigureEntry, Figures
from labels_matter.report.matrix_figures import Order
from labels_matter.report.results import Results, where
from labels_matter.report.shortening import shortened
from labels_matter.report.style import BLUE, FAINT, ORANGE, RED, look

_MOST_IN_A_LEGEND = 30
_METRICS = {
    "exact": "Accuracy on its own labels",
    "stability": "Stability (centred cosine)",
}
_STRENGTHS = {
    "shift": "Share of the side",
    "scale": "Magnification",
    "illumination": "Brightness factor",
    "noise": "SD, share of range",
    "blur": "SD, share of the side",
}


def tsne(results: Results, maps: Mapping[str, Path], order: Order) -> Figures:
    models = results.models(maps)
    if not models:
        return
    groups = list(dict.fromkeys(order.groups))
    code = {name: groups.index(group) for name, group in zip(*order, strict=True)}
    named = len(groups) <= _MOST_IN_A_LEGEND
    looks = [look(number, len(groups)) for number in range(len(groups))]
    labels = shortened(groups)
    handles = [
        Line2D([], [], linestyle="none", label=label, **style)
        for label, style in zip(labels, looks, strict=True)
    ]
    grid = panels.grid(
        [results.title(model) for model in models],
        panels.balanced(len(models), 4),
        bottom=0.05 if named else panels.COLOUR_BAR,
        key=handles if named else (),
    )
    scale = Normalize(0, len(groups) - 1)
    for axes, model in zip(grid.axes, models, strict=True):
        points = read_table(maps[model])
        codes = points.basic.map(code)
        size = np.clip(25 * grid.side / np.sqrt(len(points)), 2.0, 3.5)
        if named:
            for number, rows in points.groupby(codes):
                axes.plot(rows.x, rows.y, ls="none", ms=size, mew=0, alpha=0.85, **looks[number])
        else:
            axes.scatter(points.x, points.y, size**2, codes, norm=scale, linewidths=0)
        axes.spines[:].set(visible=True, color=FAINT)
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
    if not named:
        bar = grid.colour_bar(ScalarMappable(scale), "Place in the taxonomy")
        bar.set_ticks([0, len(groups) - 1], labels=[labels[0], labels[-1]])
    caption = (
        f"t-SNE of the same {len(points):,} training images in each model's features, for the "
        "first seed. Neighbours in a map are neighbours in the features; the sizes of clusters and "
        "the distances between them mean little."
    )
    alt = f"{len(models)} scatter plots, one for each model, with a point for each image."
    yield FigureEntry("tsne", "Maps of the features", caption, alt), grid.figure


def learning_curves(results: Results) -> Figures:
    history = results["history"]
    if history.empty:
        return
    history = history.astype({"train_loss": float, "validation_loss": float})
    stages = {}
    for model in results.models(history.model.unique()):
        own = where(history, model=model).groupby("stage")
        for number, (_, rows) in enumerate(own, 1):
            stages[model, f", stage {number}" if len(own) > 1 else ""] = rows
    handles = [
        Line2D([], [], color=ORANGE, linestyle="--", label="Training"),
        Line2D([], [], color=BLUE, label="Validation"),
        Line2D([], [], color=BLUE, linestyle="none", marker="o", label="Weights kept"),
    ]
    if (history.capped == "true").any():
        handles.append(Line2D([], [], color=RED, linestyle="none", marker="x", label="Epoch cap"))
    titles = [results.title(model) + stage for model, stage in stages]
    columns = panels.balanced(len(stages), 4)
    grid = panels.grid(
        titles, columns, left=0.52, bottom=0.35, gap=0.48, row_gap=0.22, height=1.0, key=handles
    )
    for axes, rows in zip(grid.axes, stages.values(), strict=True):
        for _, run in rows.groupby("seed"):
            axes.plot(run.epoch, run.train_loss, color=ORANGE, linestyle="--", linewidth=0.7)
            axes.plot(run.epoch, run.validation_loss, color=BLUE, linewidth=0.7)
        best = rows[rows.best == "true"]
        axes.plot(best.epoch, best.validation_loss, "o", color=BLUE, markersize=2.5)
        capped = rows[rows.capped == "true"].groupby("seed").tail(1)
        axes.plot(capped.epoch, capped.validation_loss, "x", c=RED, ms=6, mew=0.8, clip_on=False)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set_xlabel("Epoch" if grid.ends_column(axes) else "")
        axes.set_ylabel("Loss" if grid.starts_row(axes) else "")
    caption = (
        "Loss by epoch, with a line for each seed. Conditions have different losses, so heights "
        "cannot be compared between panels."
    )
    alt = f"{len(stages)} line charts of training and validation loss against epoch."
    yield FigureEntry("learning_curves", "Learning curves", caption, alt), grid.figure


def reconstructions(results: Results, files: Mapping[str, Path]) -> Figures:
    models = results.models(files)
    if not models:
        return
    saved = {model: dict(np.load(files[model])) for model in models}
    first = saved[models[0]]
    if not all(np.array_equal(first["original"], one["original"]) for one in saved.values()):
        raise RuntimeError("The models were given different pictures to reconstruct.")
    count, side = first["original"].shape[:2]
    images = np.stack([first["original"], *(one["reconstruction"] for one in saved.values())])
    gap = max(1, side // 20)
    images = np.pad(images, [(0, 0)] * 2 + [(gap, gap)] * 2 + [(0, 0)], constant_values=255)
    rows = [textwrap.fill(row, 14) for row in shortened(["Original", *map(results.title, models)])]
    left = panels.text_width("\n".join(rows).splitlines()) + 0.12
    width = panels.panel_side(1, left, 0, 0.9 * count)
    grid = panels.grid(
        [""], 1, left=left, bottom=0.32, height=width / count * len(rows), largest=width
    )
    [axes] = grid.axes
    sheet = np.vstack([np.hstack(row) for row in images])
    axes.imshow(sheet, extent=(0, count, len(rows), 0), interpolation="none")
    names = panels.wrapped(first["basic"].tolist(), 0.9 * width / count, 2)
    axes.set_xticks(np.arange(count) + 0.5, ["\n".join(lines) for lines in names])
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.tick_params(length=0, pad=2)
    axes.spines[:].set_visible(False)
    caption = (
        "Test images, and each as it comes back from the bottleneck of a model with a decoder."
    )
    alt = f"A row of {count} pictures, with their reconstructions below."
    yield FigureEntry("reconstructions", "Reconstructions", caption, alt), grid.figure


def robustness(results: Results) -> Figures:
    summary = results.summary("robustness")
    if summary.empty:
        return
    summary = summary.astype({"strength": float}).sort_values("strength", kind="stable")
    distortions = list(results.summary("robustness").distortion.unique())
    metrics = [metric for metric in _METRICS if metric in set(summary.metric)]
    models = results.models(summary.model)
    looks = {model: look(number, len(models)) for number, model in enumerate(models)}
    key = [Line2D([], [], label=label, **looks[m]) for m, label in results.labels(models).items()]
    cells = list(product(metrics, distortions))
    titles = [distortion.capitalize() for _, distortion in cells]
    grid = panels.grid(
        titles,
        len(distortions),
        left=0.45,
        bottom=0.35,
        gap=0.18,
        row_gap=0.25,
        height=1.6,
        key=key,
    )
    for axes, (metric, distortion) in zip(grid.axes, cells, strict=True):
        for model, rows in where(summary, metric=metric, distortion=distortion).groupby("model"):
            colour = looks[model]["color"]
            axes.fill_between(rows.strength, rows.low, rows.high, color=colour, alpha=0.12, lw=0)
            axes.plot(rows.strength, rows.estimate, linewidth=0.8, markersize=2.4, **looks[model])
        axes.set_ylim(min(0, where(summary, metric=metric).estimate.min()), 1.03)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(labelleft=grid.starts_row(axes))
        axes.set_ylabel(_METRICS[metric] if grid.starts_row(axes) else "")
        axes.set_xlabel(_STRENGTHS[distortion] if grid.ends_column(axes) else "")
    caption = (
        "Each model's accuracy, and how like an image's features stay to those of the undistorted "
        f"image, as the test images are distorted. {results.intervals}"
    )
    alt = f"Line charts with a line for each model, under {words.listed(distortions)}."
    yield FigureEntry("robustness", "Robustness to distortion", caption, alt), grid.figure
