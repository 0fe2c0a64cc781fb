"""The figure of how accuracy and features change as the test images are distorted."""

from collections.abc import Iterator
from itertools import product

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from labels_matter.report import panels, words
from labels_matter.report.figure_index import FigureEntry
from labels_matter.report.results import Results, where
from labels_matter.report.shortening import shortened
from labels_matter.report.style import look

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


def robustness(results: Results) -> Iterator[tuple[FigureEntry, Figure]]:
    summary = results.summary("robustness")
    if summary.empty:
        return
    summary = summary.astype({"strength": float}).sort_values("strength", kind="stable")
    distortions = list(results.summary("robustness").distortion.unique())
    metrics = [metric for metric in _METRICS if metric in set(summary.metric)]
    models = results.models(summary.model)
    looks = {model: look(number, len(models)) for number, model in enumerate(models)}
    labels = dict(zip(models, shortened(map(results.title, models)), strict=True))
    key = panels.Key([Line2D([], [], label=labels[model], **looks[model]) for model in models])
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
        f"image, as the test images are distorted. {words.intervals(results.seeds)}"
    )
    alt = f"Line charts with a line for each model, under {words.listed(distortions)}."
    yield FigureEntry("robustness", "Robustness to distortion", caption, alt), grid.figure
