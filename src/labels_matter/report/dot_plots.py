"""Panels of dots with intervals, a row for each model, and bounds as vertical lines."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from labels_matter.common import representations as codes
from labels_matter.report import panels, words
from labels_matter.report.results import Results
from labels_matter.report.style import BLUE, FAINT, GREY, INK

_BOUND_LINES: dict[str, dict[str, Any]] = {
    codes.NULL_BOUND: {"color": GREY, "linestyle": ":"},
    codes.ODD_GROUP: {"color": GREY, "linestyle": "-."},
    codes.CEILING_LOWER: {"color": GREY, "linestyle": "--"},
    codes.NOISE_CEILING: {"color": INK, "linestyle": "-"},
    codes.BAYES_BOUND: {"color": INK, "linestyle": (0, (9, 3))},
    codes.CEILING_UPPER: {"color": INK, "linestyle": "-."},
}


def bound_keys(models: Collection[str]) -> list[Line2D]:
    """The legend's entries for those of `models` that are bounds."""
    lines = {name: line for name, line in _BOUND_LINES.items() if name in models}
    return [Line2D([], [], lw=0.7, label=words.BOUNDS[name], **lines[name]) for name in lines]


def bound_lines(axes: Axes, rows: pd.DataFrame) -> None:
    for row in rows[rows.model.isin(_BOUND_LINES)].itertuples():
        axes.axvline(row.estimate, linewidth=0.7, zorder=1, **_BOUND_LINES[row.model])


def dot_grid(
    results: Results,
    models: Sequence[str],
    titles: Sequence[str],
    measure: str = "",
    key: Sequence[Artist] = (),
    series: float = 1,
    generator: str | None = None,
) -> panels.Grid:
    """Panels side by side, with a row for each model, and the references set apart."""
    labels = results.labels(models)
    if generator in labels:
        labels[generator] += " (generator)"
    grid = panels.grid(
        titles,
        panels.balanced(len(titles), 4),
        left=panels.text_width(labels.values()) + 0.14,
        bottom=0.4,
        gap=0.2,
        row_gap=0.25,
        height=max(0.9, len(labels) * (0.12 + 0.045 * series)),
        largest=4,
        key=key,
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


def dots(
    axes: Axes, rows: pd.DataFrame, models: Sequence[str], offset: float = 0, **style: Any
) -> None:
    style = {"color": BLUE, "marker": "o", **style}
    rows = rows.set_index("model").reindex(models)
    y = np.arange(len(models)) + offset
    axes.hlines(y, rows.low, rows.high, style["color"], linewidth=0.9)
    axes.plot(rows.estimate, y, linestyle="none", markersize=3, **style)


def share_range(panels: Sequence[Axes]) -> None:
    """Give the panels one range of accuracy, so that gaps can be compared across them."""
    if not panels:
        return
    low, high = np.transpose([axes.get_xlim() for axes in panels])
    for axes in panels:
        axes.set_xlim(max(low.min(), -0.02), min(high.max(), 1.02))
