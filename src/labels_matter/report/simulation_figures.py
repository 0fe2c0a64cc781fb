"""The four figures of Lupyan (2005), the readings beside the paper, and where labels help."""

from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labels_matter.io.tables import read_table
from labels_matter.report import style
from labels_matter.report.results import where
from labels_matter.simulation.experiment import VARIABILITY
from labels_matter.simulation.stimuli import ITEMS
from labels_matter.study.simulation import PAPER_READING


class _Look(NamedTuple):
    """Shape repeats colour, for print in grey. `side` is the way that it steps aside."""

    learner: str
    name: str
    colour: str
    marker: str
    line: str
    side: int


# By the value of `labelled`.
_LOOKS = {
    "false": _Look("unlabelled", "Without labels", style.ORANGE, "o", "--", -1),
    "true": _Look("labelled", "With labels", style.BLUE, "s", "-", 1),
}
_CORRECT = "Correctly categorised (%)"


def draw_simulation_figures(
    table: Path, curves: Path, components: Path, readings: Path, sweep: Path, folder: Path
) -> None:
    """Write each figure into `folder`, as PNG and PDF."""
    networks = _in_percent(read_table(table))
    points = read_table(components, numeric=("category", "explained_x", "explained_y"))
    chance = 100 / points["category"].nunique()
    figures = {
        "accuracy": _accuracy(networks, chance),
        "curves": _curves(_in_percent(read_table(curves)), chance),
        "errors": _errors(networks),
        "hidden": _hidden(points),
        "readings": _readings(_in_percent(read_table(readings))),
        "map": _map(_in_percent(read_table(sweep, numeric=("prototype_distance", "flips")))),
    }
    for name, figure in figures.items():
        style.save(figure, folder / f"simulation_{name}")


def _in_percent(table: pd.DataFrame) -> pd.DataFrame:
    scale = np.where(table["metric"] == "accuracy", 100, 1)
    numbers = table.columns.intersection(["value", "estimate", "low", "high"])
    return table.assign(**{name: table[name] * scale for name in numbers})


def _panels(width: float, height: float, *shape: int, **options: Any) -> tuple[Figure, Any]:
    """Panels that share their vertical axis. `width` is a share of the page's."""
    figure = Figure(figsize=(style.PAGE * width, height), layout="constrained")
    return figure, figure.subplots(*shape, sharey=True, **options)


def _with_legend(figure: Figure) -> Figure:
    handles, names = figure.axes[0].get_legend_handles_labels()
    unique = dict(zip(names, handles, strict=True))
    figure.legend(unique.values(), unique.keys(), loc="outside upper center", ncols=4)
    return figure


def _accuracy_axis(axes: Axes, chance: float) -> None:
    axes.axhline(chance, color=style.GREY, linestyle=":", linewidth=0.8, label="Chance")
    axes.set_ylim(0, 103)


def _bars(networks: dict[str, pd.DataFrame], measure: str) -> Figure:
    """A panel for each title, with a bar for each condition's mean and a dot for each network."""
    figure, panels = _panels(0.75, 2.5, 1, 2)
    for axes, (title, rows) in zip(panels, networks.items(), strict=True):
        for (labelled, look), (place, variability) in product(
            _LOOKS.items(), enumerate(VARIABILITY)
        ):
            values = where(rows, variability=variability, labelled=labelled).value
            middle = place + 0.2 * look.side
            axes.bar(middle, values.mean(), 0.36, color=look.colour, alpha=0.35, linewidth=0)
            spread = middle + np.linspace(-0.13, 0.13, len(values))
            axes.plot(spread, values, look.marker, c=look.colour, ms=2.4, mew=0, label=look.name)
        axes.set_xticks(range(len(VARIABILITY)), [f"{v.title()} variability" for v in VARIABILITY])
        axes.set_title(title)
    panels[0].set_ylabel(measure)
    return figure


def _accuracy(networks: pd.DataFrame, chance: float) -> Figure:
    rows = {f"{i.title()} items": where(networks, metric="accuracy", items=i) for i in ITEMS}
    figure = _bars(rows, _CORRECT)
    for axes in figure.axes:
        _accuracy_axis(axes, chance)
    return _with_legend(figure)


def _errors(networks: pd.DataFrame) -> Figure:
    rows = {
        "Error to the item": where(networks, metric="reconstruction_error", items="trained"),
        "Error to its prototype": where(networks, metric="prototype_error", items="trained"),
    }
    return _with_legend(_bars(rows, "Cross-entropy over trained items (nats)"))


def _curves(curves: pd.DataFrame, chance: float) -> Figure:
    figure, panels = _panels(0.75, 3.8, 2, 2, sharex=True)
    for axes, (items, variability) in zip(panels.flat, product(ITEMS, VARIABILITY), strict=True):
        shown = where(curves, metric="accuracy", items=items, variability=variability)
        for labelled, look in _LOOKS.items():
            rows = where(shown, labelled=labelled)
            axes.fill_between(rows.epoch, rows.low, rows.high, color=look.colour, alpha=0.25, lw=0)
            axes.plot(rows.epoch, rows.estimate, look.line, color=look.colour, label=look.name)
        _accuracy_axis(axes, chance)
        axes.set(title=f"{variability.title()} variability, {items} items", xlim=(0, None))
    figure.supxlabel("Epoch")
    figure.supylabel(_CORRECT)
    return _with_legend(figure)


def _hidden(points: pd.DataFrame) -> Figure:
    figure, panels = _panels(0.65, 4.9, 2, 2, sharex=True, subplot_kw={"aspect": "equal"})
    for axes, (variability, labelled) in zip(
        panels.flat, product(VARIABILITY, _LOOKS), strict=True
    ):
        shown = where(points, variability=variability, labelled=labelled)
        for category, rows in shown.groupby("category"):
            look = style.look(category, points.category.nunique())
            label = f"Category {category + 1}"
            axes.plot(rows.x, rows.y, ls="none", alpha=0.8, mew=0, ms=4.5, label=label, **look)
        axes.set(
            title=f"{variability.title()} variability, {_LOOKS[labelled].name.lower()}",
            xlabel=f"First component ({shown.explained_x.iloc[0]:.0%})",
            ylabel=f"Second component ({shown.explained_y.iloc[0]:.0%})",
        )
    reach = 1.1 * points[["x", "y"]].abs().max(axis=None)
    panels[0, 0].set(xlim=(-reach, reach), ylim=(-reach, reach))
    return _with_legend(figure)


def _readings(readings: pd.DataFrame) -> Figure:
    names = list(readings.reading.unique())
    readings = readings.assign(place=readings.reading.map(names.index))
    figure, panels = _panels(1, 0.9 + 0.25 * len(names), 1, 4, sharex=True)
    for axes, (items, variability) in zip(panels, product(ITEMS, VARIABILITY), strict=True):
        shown = where(readings, metric="accuracy", items=items, variability=variability)
        axes.axhspan(-0.5, 0.5, color=style.FAINT, linewidth=0)
        for look in _LOOKS.values():
            rows = where(shown, learner=look.learner)
            y = rows.place + 0.15 * look.side
            axes.hlines(y, rows.low, rows.high, color=style.INK, zorder=3, lw=0.7)
            axes.plot(rows.estimate, y, look.marker, color=look.colour, label=look.name)
        ideal = where(shown, learner="ideal_observer")
        axes.plot(ideal.estimate, ideal.place, "|", color=style.INK, ms=11, label="Ideal observer")
        axes.set_title(f"{variability.title()} variability, {items}")
        axes.set(xlim=(0, 104), xticks=range(0, 101, 25))
        axes.grid(axis="x")
    titles = ["Lupyan (2005)" if n == PAPER_READING else n.replace("_", " ") for n in names]
    panels[0].set_yticks(range(len(names)), titles)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    figure.supxlabel(_CORRECT)
    return _with_legend(figure)


def _map(sweep: pd.DataFrame) -> Figure:
    gains = where(sweep, metric="accuracy", learner="gain")
    reach = max(gains["estimate"].abs().max(), 1)
    figure, panels = _panels(1, 2.7, 1, 2)
    for axes, items in zip(panels, ITEMS, strict=True):
        cells = where(gains, items=items).pivot(index="prototype_distance", columns="flips")
        gain = cells["estimate"].astype(float)
        clear = ((cells["low"] > 0) | (cells["high"] < 0)).to_numpy()
        rows, columns = map(np.arange, gain.shape)
        mesh = axes.pcolormesh(columns, rows, gain, cmap="RdBu_r", vmin=-reach, vmax=reach)
        for (row, column), value in np.ndenumerate(gain):
            if clear[row, column]:
                ink = "white" if abs(value) > 0.6 * reach else style.INK
                axes.text(column, row, f"{value:.0f}", ha="center", va="center", color=ink, size=6)
        axes.set_xticks(columns, gain.columns)
        axes.set_yticks(rows, gain.index)
        axes.set(title=f"{items.title()} items", xlabel="Variability (bits flipped)")
    panels[0].set_ylabel("Distance between prototypes (bits)")
    figure.colorbar(
        mesh, ax=panels, ticks=MaxNLocator(7), pad=0.02, label="Gain from labels (points)"
    )
    figure.supxlabel(
        "A cell shows its number where the 95% interval over corpora excludes zero.",
        color=style.GREY,
    )
    return figure
