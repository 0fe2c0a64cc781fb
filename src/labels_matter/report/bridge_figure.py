"""The figure that carries Lupyan's question to the study's images."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from labels_matter.report import panels
from labels_matter.report.figure_index import FigureEntry, Figures
from labels_matter.report.results import Results
from labels_matter.report.shortening import shortened
from labels_matter.report.style import BLUE, GREY, INK

# Where a point's name may go, as an offset in points and an alignment.
_PLACES = (((4, 0), "left"), ((-4, 0), "right"), ((2, 6), "left"), ((2, -6), "left"))


def _name_points(axes: Axes, rows: pd.DataFrame) -> None:
    """Name each point that has room for it, those farthest from the middle first."""
    axes.autoscale_view()
    points = axes.transData.transform(rows[["variability", "value"]].to_numpy())
    pad = 2 * axes.figure.dpi / panels.POINTS
    taken = [Bbox([point - pad, point + pad]) for point in points]
    labels = shortened(rows.basic)
    for row in (-abs(points - points.mean(axis=0)).sum(axis=1)).argsort():
        for step, align in _PLACES:
            name = axes.annotate(
                labels[row],
                (rows.variability.iloc[row], rows.value.iloc[row]),
                step,
                textcoords="offset points",
                ha=align,
                va="center",
                size=6,
                color=INK,
            )
            box = name.get_window_extent()
            if axes.bbox.x0 < box.x0 and box.x1 < axes.bbox.x1 and not box.count_overlaps(taken):
                taken.append(box)
                break
            name.remove()


def bridge(results: Results) -> Figures:
    rows = results["bridge_categories"]
    if rows.empty:
        return
    rows = rows.astype({"variability": float})
    grid = panels.grid([""], 1, left=0.6, bottom=0.4, height=3, largest=4.6)
    [axes] = grid.axes
    axes.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
    axes.vlines(rows.variability, rows.low, rows.high, BLUE, linewidth=0.7, alpha=0.35)
    axes.plot(rows.variability, rows.value, "o", color=BLUE, markersize=3)
    axes.set(
        xlabel="Variability of the category, without labels", ylabel="Gain in accuracy from labels"
    )
    _name_points(axes, rows)
    caption = (
        "A point for each category: how much more often its test images lie nearest its prototype "
        "when the autoencoder is also given labels, against how much its images vary. Lupyan's "
        f"account predicts a rise from left to right. {results.intervals}"
    )
    alt = f"Scatter plot of gain from labels against variability, for {len(rows)} categories."
    title = "Do labels help the variable categories most?"
    yield FigureEntry("bridge", title, caption, alt), grid.figure
