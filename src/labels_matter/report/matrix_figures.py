"""Figures that are matrices: similarity of categories, confusions, and similarity of models."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from labels_matter.report import panels
from labels_matter.report.figure_index import FigureEntry, Figures
from labels_matter.report.results import Results, where
from labels_matter.report.shortening import shortened
from labels_matter.report.style import FAINT, GREY
from labels_matter.study.taxonomy import BASIC, Taxonomy

_LEAST_SPACING = 5.6  # points between the labels of a matrix
_GAP = 0.12
_MANY_CATEGORIES = 60


class Order(NamedTuple):
    """The rows of a matrix, and the group of each. Without groups, each row is its own."""

    names: tuple[str, ...]
    groups: tuple[str, ...]

    def blocks(self) -> list[tuple[str, int, int]]:
        """Each group, with its first row and the row after its last."""
        runs = [(group, len(list(run))) for group, run in groupby(self.groups)]
        stops = np.cumsum([size for _, size in runs])
        return [(group, stop - size, stop) for (group, size), stop in zip(runs, stops, strict=True)]

    def ticks(self, side: float) -> dict[float, str]:
        """Every name if they fit along `side` inches; if not, as many of the groups as do."""
        least = _LEAST_SPACING * len(self.names) / (side * panels.POINTS)
        labelled = self if least > 1 else Order(self.names, self.names)
        ticks, last = {}, -np.inf
        short = labelled._replace(groups=tuple(shortened(labelled.groups)))
        for label, start, stop in short.blocks():
            middle = (start + stop - 1) / 2
            if middle - last >= least:
                ticks[middle], last = label, middle
        return ticks


def taxonomy_order(taxonomy: Taxonomy, group_level: str | None) -> Order:
    """The categories as the taxonomy lists them, with each group's brought together."""
    level = group_level or BASIC
    rows = np.argsort(taxonomy.codes(level), kind="stable")
    return Order(*(tuple(taxonomy.levels[one][row] for row in rows) for one in (BASIC, level)))


def _matrix_grid(
    titles: Sequence[str], order: Order, columns: int, across: str = ""
) -> panels.Grid:
    """Panels for square matrices, labelled along the left and the bottom of the grid."""
    largest = float(np.clip(0.3 * len(order.names), 1.7, 4.5))
    spare = 0.14 + (0.14 if across else 0)
    widest = panels.text_width({*shortened(order.names), *shortened(order.groups)}) + spare
    ticks = order.ticks(panels.panel_side(columns, widest, _GAP, largest))
    left = panels.text_width(ticks.values()) + spare
    grid = panels.grid(
        titles, columns, left=left, bottom=left + panels.COLOUR_BAR, gap=_GAP, largest=largest
    )
    spacing = np.diff(list(ticks)).min(initial=len(order.names)) / len(order.names) * grid.side
    size = min(panels.LABEL_SIZE, 0.92 * spacing * panels.POINTS)
    for axes in grid.axes:
        axes.spines[:].set_visible(False)
        axes.tick_params(length=1.5, width=0.4, pad=1.5, labelsize=size)
        axes.xaxis.set_visible(grid.ends_column(axes))
        axes.yaxis.set_visible(grid.starts_row(axes))
        if grid.ends_column(axes):
            axes.set_xticks(list(ticks), ticks.values(), rotation=90)
        if grid.starts_row(axes):
            axes.set_yticks(list(ticks), ticks.values())
    return grid


def _outline_groups(grid: panels.Grid, order: Order, colour: str) -> None:
    if len(order.blocks()) == len(order.names):
        return
    corners = [
        [(a, a), (a, b), (b, b), (b, a), (a, a), (np.nan,) * 2] for _, a, b in order.blocks()
    ]
    x, y = np.concatenate(corners).T - 0.5
    for axes in grid.axes:
        axes.plot(x, y, color=colour, linewidth=0.4, scalex=False, scaley=False, clip_on=False)


def similarity(results: Results, order: Order) -> Figures:
    table = results["similarity"]
    if table.empty:
        return
    matrices = {}
    for model in results.models(table.model.unique()):
        wide = where(table, model=model).pivot(index="first", columns="second", values="value")
        values = wide.reindex(index=order.names, columns=order.names).to_numpy()
        matrices[model] = np.ma.masked_array(values, np.eye(len(values), dtype=bool))
    titles = [f"{results.title(m)}\n{v.min():z.2f} to {v.max():z.2f}" for m, v in matrices.items()]
    most = 5 if len(order.names) <= _MANY_CATEGORIES else max(2, math.isqrt(len(titles)))
    grid = _matrix_grid(titles, order, panels.balanced(len(titles), most))
    for axes, values in zip(grid.axes, matrices.values(), strict=True):
        axes.set_facecolor(FAINT)
        axes.imshow(values, interpolation="none")
    _outline_groups(grid, order, "white")
    bar = grid.colour_bar(ScalarMappable(), "Cosine similarity")
    bar.set_ticks([0, 1], labels=["Panel's lowest", "Panel's highest"])
    caption = (
        "Cosine similarity between the categories' training prototypes, averaged over seeds, in "
        "the taxonomy's order. Each panel has its own scale, given below its name, and leaves out "
        "the diagonal. A bright block on the diagonal is a group whose categories lie together."
    )
    alt = f"{len(titles)} heat maps, one for each model, of {len(order.names)} categories."
    yield FigureEntry("similarity", "Similarity between categories", caption, alt), grid.figure


def _classes(names: set[str], categories: Order, taxonomy: Taxonomy) -> tuple[str, Order]:
    """What a model's classes are, and their order. Two levels may share some labels, or all."""
    fitting = {
        k: set(taxonomy.names(k)) for k in taxonomy.levels if names <= set(taxonomy.names(k))
    }
    if fitting:
        levels = [k for k, labels in fitting.items() if labels == min(fitting.values(), key=len)]
        labels = taxonomy.names(levels[0])
        order = categories if BASIC in levels else Order(labels, labels)
        return f"{' or '.join(levels)} categories", order
    labels = tuple(sorted(names, key=lambda name: (len(name), name)))
    return "shuffled groups", Order(labels, labels)


def confusion(results: Results, categories: Order, taxonomy: Taxonomy) -> Figures:
    """A figure for each set of classes, so that its panels can share their labels."""
    table = results["confusion"]
    if table.empty:
        return
    by_classes: dict[tuple[str, Order], dict[str, pd.DataFrame]] = {}
    for model in results.models(table.model.unique()):
        rows = where(table, model=model)
        kind, order = _classes({*rows.true, *rows.predicted}, categories, taxonomy)
        counts = rows.groupby(["true", "predicted"])["count"].sum().unstack()
        counts = counts.reindex(index=order.names, columns=order.names).fillna(0)
        by_classes.setdefault((kind, order), {})[model] = counts.div(counts.sum(axis=1), axis=0)
    for number, ((kind, order), shares) in enumerate(by_classes.items(), 1):
        titles = [results.title(model) for model in shares]
        columns = panels.balanced(len(titles), 5 if len(order.names) <= 12 else 2)
        grid = _matrix_grid(titles, order, columns, across="Predicted")
        for axes, share in zip(grid.axes, shares.values(), strict=True):
            image = axes.imshow(share, cmap="Blues", vmin=0, vmax=1, interpolation="none")
            axes.set(xlabel="Predicted", ylabel="True")
        _outline_groups(grid, order, GREY)
        grid.colour_bar(image, "Share of the true class's images", ticks=[0, 0.5, 1])
        caption = "The share of each class's test images given each label, pooled over seeds."
        alt = f"Heat maps of true against predicted class, for: {', '.join(titles)}."
        title = f"Confusions among {len(order.names)} {kind}"
        yield FigureEntry(f"confusion_{number}", title, caption, alt), grid.figure


def model_similarity(results: Results) -> Figures:
    table = results["model_similarity"]
    if table.empty:
        return
    models = results.models(table.model.unique())
    if results.seeds > 1:
        # Runs of one seed share their first weights, and some a whole stage. The diagonal has no
        # such pairs, and would look low beside cells that had them.
        trained = table.model.isin(results.conditions) & table.other.isin(results.conditions)
        table = table[~trained | (table.seed != table.other_seed)]
    titles = tuple(map(results.title, models))
    metrics = {"spearman": "Spearman RSA", "cka": "Linear CKA"}
    grid = _matrix_grid(list(metrics.values()), Order(titles, titles), 2)
    scale = Normalize(min(0, table.value.min()), 1)
    size = min(6.5, 0.36 * grid.side * panels.POINTS / len(models))
    for axes, metric in zip(grid.axes, metrics, strict=True):
        means = where(table, metric=metric).groupby(["model", "other"]).value.mean().unstack()
        values = means.reindex(index=models, columns=models).to_numpy()
        values = np.where(np.tri(len(models), dtype=bool), values, np.nan)
        axes.imshow(np.eye(len(models)), ListedColormap(["white", FAINT]), interpolation="none")
        image = axes.imshow(values, norm=scale, interpolation="none")
        for row, column in np.argwhere(~np.isnan(values)) if size >= 4.5 else ():
            value = values[row, column]
            ink = "black" if scale(value) > 0.55 else "white"
            text = f"{value:z.2f}".replace("0.", ".")
            axes.text(column, row, text, ha="center", va="center", size=size, color=ink)
    grid.colour_bar(image, "Similarity", ticks=[0, 0.5, 1])
    caption = "How alike the models' features of the test images are, averaged over pairs of runs."
    if results.seeds > 1:
        caption += " Conditions are compared across different seeds, on the diagonal too."
    alt = f"Two triangular heat maps of the similarity between {len(models)} models."
    yield FigureEntry("model_similarity", "Similarity between models", caption, alt), grid.figure
