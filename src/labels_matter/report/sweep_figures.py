"""Where in the network, and when in training, the conditions part."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from labels_matter.measures.intervals import ALPHA
from labels_matter.report import panels
from labels_matter.report.figure_index import FigureEntry, Figures
from labels_matter.report.headline import Headline, contests
from labels_matter.report.ranking import Ranking
from labels_matter.report.results import Results, where
from labels_matter.report.shortening import shortened
from labels_matter.report.style import INK, look

_SWEEPS = {
    "layers": ("layer", "Where the conditions part", "at each layer"),
    "epochs": ("epoch", "When the conditions part", "after chosen epochs of the last stage"),
}
_MOST_MEASURES, _MOST_TICKS = 4, 8


def sweeps(results: Results) -> Figures:
    for table, (column, title, where_taken) in _SWEEPS.items():
        summary = results.summary(table)
        measures = [
            one for one in contests(results) if len(summary) and len(_rows(results, table, one))
        ][:_MOST_MEASURES]
        if not measures:
            continue
        points = summary.groupby("model")[column].nunique()
        models = results.models(m for m in points.index if m in results.conditions or points[m] > 1)
        # A reference has layers of its own, and so a row of its own.
        trained = [model for model in models if model in results.conditions]
        rows = [*filter(None, [trained]), *([model] for model in models if model not in trained)]
        looks = {model: look(number, len(models)) for number, model in enumerate(models)}
        key = [Line2D([], [], label=text, **looks[m]) for m, text in results.labels(models).items()]
        cells = list(product(rows, measures))
        grid = panels.grid(
            [measure.heading for _, measure in cells],
            len(measures),
            left=0.5,
            bottom=0.6,
            gap=0.45,
            row_gap=0.55,
            height=1.7,
            key=key,
        )
        marked = False
        for axes, (shown, measure) in zip(grid.axes, cells, strict=True):
            own = _rows(results, table, measure)
            order = list(summary[column][summary.model.isin(shown)].unique())
            order = sorted(order) if column == "epoch" else order
            for model in shown:
                _line(axes, where(own, model=model).set_index(column).reindex(order), looks[model])
            _label(axes, order, column)
            _frame(axes, own[own.model.isin(shown)])
            if shown is trained and (parted := _parted(results, table, measure, column)):
                across, marked = axes.get_xaxis_transform(), True
                places = [order.index(point) for point in parted]
                axes.plot(places, [0.97] * len(places), "*", c=INK, ms=4, transform=across)
        caption = (
            f"The headline measures {where_taken}. {results.intervals} Wide ones run off a panel."
        )
        if marked:
            caption += (
                f" A star marks each {column} at which some two conditions differ clearly, with no "
                f"correction for the number of {table}."
            )
        alt = f"Line charts with a line for each model. {table}.csv holds the numbers."
        yield FigureEntry(table, title, caption, alt), grid.figure


def _keys(table: str, measure: Headline) -> dict[str, str]:
    return {**measure.keys, "table": table, "measure": measure.keys["table"]}


def _rows(results: Results, table: str, measure: Headline) -> pd.DataFrame:
    return results.summary(**_keys(table, measure))


def _parted(results: Results, table: str, measure: Headline, column: str) -> list[object]:
    pairs = Ranking(results, _keys(table, measure)).family("conditions")
    return list(pairs[column][pairs.p_adjusted < ALPHA].unique()) if len(pairs) else []


def _line(axes: Axes, rows: pd.DataFrame, style: dict[str, Any]) -> None:
    places = range(len(rows))
    axes.fill_between(places, rows.low, rows.high, color=style["color"], alpha=0.12, linewidth=0)
    axes.plot(places, rows.estimate, linewidth=0.9, markersize=2.6, **style)


def _label(axes: Axes, order: Sequence[object], column: str) -> None:
    """The points are evenly spaced, whatever their epochs."""
    names = [f"{point:g}" if column == "epoch" else str(point) for point in order]
    every = slice(None, None, -(-len(names) // _MOST_TICKS))
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if column == "layer" else {}
    axes.set_xticks(range(len(names))[every], shortened(names, 14)[every], **slanted)
    axes.set_xlabel("Epoch" if column == "epoch" else "")
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def _frame(axes: Axes, rows: pd.DataFrame) -> None:
    """With few seeds a band can be so wide that it would flatten the lines, so it is cut off."""
    least, most = rows.estimate.min(), rows.estimate.max()
    if (span := most - least) > 0:
        ends = rows[["estimate", "low", "high"]]
        low, high = max(ends.min(axis=None), least - span), min(ends.max(axis=None), most + span)
        axes.set_ylim(low - 0.04 * (high - low), high + 0.1 * (high - low))
