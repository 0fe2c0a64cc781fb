"""The four figures of Lupyan (2005), the readings beside the paper, and where labels help."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labels_matter.io.tables import read_table
from labels_matter.report import style
from labels_matter.report.results import where
from labels_matter.study.simulation import PAPER_READING

FIGURES = tuple(
    f"simulation_{name}" for name in ("accuracy", "curves", "errors", "hidden", "readings", "map")
)

_VARIABILITY = ("low", "high")
_ITEMS = ("trained", "novel")
# By the value of `labelled`: name, colour, marker, line. Shape repeats colour, for print in grey.
_LOOKS = {
    "false": ("Without labels", style.ORANGE, "o", "--"),
    "true": ("With labels", style.BLUE, "s", "-"),
}
_CORRECT = "Correctly categorised (%)"


def draw_simulation_figures(
    table: Path, curves: Path, components: Path, readings: Path, sweep: Path, folder: Path
) -> None:
    """Write each of FIGURES into `folder`, as PNG and PDF."""
    networks = _in_percent(read_table(table))
    points = read_table(components, numeric=("category", "explained_x", "explained_y"))
    chance = 100 / points["category"].nunique()
    figures = (
        _accuracy(networks, chance),
        _curves(_in_percent(read_table(curves)), chance),
        _errors(networks),
        _hidden(points),
        _readings(_in_percent(read_table(readings))),
        _map(_in_percent(read_table(sweep, numeric=("prototype_distance", "flips")))),
    )
    for name, figure in zip(FIGURES, figures, strict=True):
        style.save(figure, folder / name)


def _in_percent(table: pd.DataFrame) -> pd.DataFrame:
    scale = np.where(table["metric"] == "accuracy", 100, 1)
    numbers = table.columns.intersection(["value", "estimate", "low", "high"])
    return table.assign(**{name: table[name] * scale for name in numbers})


def _legend(figure: Figure, axes: Axes) -> None:
    handles, names = axes.get_legend_handles_labels()
    unique = dict(zip(names, handles, strict=True))
    figure.legend(unique.values(), unique.keys(), loc="outside upper center", ncols=len(unique))


def _accuracy_axis(axes: Axes, chance: float) -> None:
    axes.axhline(chance, color=style.GREY, linestyle=":", linewidth=0.8, label="Chance")
    axes.set_ylim(0, 103)


def _bars(axes: Axes, networks: pd.DataFrame) -> None:
    """A bar for each condition's mean, and a dot for each of its networks."""
    for offset, (labelled, (name, colour, marker, _)) in zip(
        (-0.2, 0.2), _LOOKS.items(), strict=True
    ):
        for place, variability in enumerate(_VARIABILITY):
            values = where(networks, variability=variability, labelled=labelled)["value"]
            axes.bar(place + offset, values.mean(), 0.36, color=colour, alpha=0.35, linewidth=0)
            spread = place + offset + np.linspace(-0.13, 0.13, len(values))
            axes.plot(spread, values, marker, color=colour, markersize=2.4, mew=0, label=name)
    axes.set_xticks(range(len(_VARIABILITY)), [f"{v.title()} variability" for v in _VARIABILITY])


def _accuracy(networks: pd.DataFrame, chance: float) -> Figure:
    figure = style.new_figure(style.PAGE * 0.75, 2.5)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, items in zip(panels, _ITEMS, strict=True):
        _bars(axes, where(networks, metric="accuracy", items=items))
        _accuracy_axis(axes, chance)
        axes.set_title(f"{items.title()} items")
    panels[0].set_ylabel(_CORRECT)
    _legend(figure, panels[0])
    return figure


def _errors(networks: pd.DataFrame) -> Figure:
    figure = style.new_figure(style.PAGE * 0.75, 2.5)
    panels = figure.subplots(1, 2, sharey=True)
    titles = {
        "reconstruction_error": "Error to the item",
        "prototype_error": "Error to its prototype",
    }
    for axes, (metric, title) in zip(panels, titles.items(), strict=True):
        _bars(axes, where(networks, metric=metric, items="trained"))
        axes.set_title(title)
    panels[0].set_ylabel("Cross-entropy over trained items (nats)")
    _legend(figure, panels[0])
    return figure


def _curves(curves: pd.DataFrame, chance: float) -> Figure:
    figure = style.new_figure(style.PAGE * 0.75, 3.8)
    panels = figure.subplots(2, 2, sharex=True, sharey=True)
    for row, items in zip(panels, _ITEMS, strict=True):
        for axes, variability in zip(row, _VARIABILITY, strict=True):
            shown = where(curves, metric="accuracy", items=items, variability=variability)
            for labelled, (name, colour, _, line) in _LOOKS.items():
                curve = where(shown, labelled=labelled)
                band = curve["epoch"], curve["low"], curve["high"]
                axes.fill_between(*band, color=colour, alpha=0.25, linewidth=0)
                axes.plot(curve["epoch"], curve["estimate"], line, color=colour, label=name)
            _accuracy_axis(axes, chance)
            axes.set(title=f"{variability.title()} variability, {items} items", xlim=(0, None))
    figure.supxlabel("Epoch")
    figure.supylabel(_CORRECT)
    _legend(figure, panels[0, 0])
    return figure


def _hidden(points: pd.DataFrame) -> Figure:
    figure = style.new_figure(style.PAGE * 0.65, 4.9)
    panels = figure.subplots(2, 2, sharex=True, sharey=True, subplot_kw={"aspect": "equal"})
    for row, variability in zip(panels, _VARIABILITY, strict=True):
        for axes, (labelled, (name, *_)) in zip(row, _LOOKS.items(), strict=True):
            shown = where(points, variability=variability, labelled=labelled)
            looks = zip(cycle(style.PALETTE), cycle(style.MARKERS))
            for (_, members), (colour, marker) in zip(
                shown.groupby("category"), looks, strict=False
            ):
                label = f"Category {members['category'].iloc[0] + 1}"
                axes.plot(
                    *members[["x", "y"]].T.values,
                    marker,
                    color=colour,
                    alpha=0.8,
                    mew=0,
                    ms=4.5,
                    label=label,
                )
            axes.set(
                title=f"{variability.title()} variability, {name.lower()}",
                xlabel=f"First component ({shown['explained_x'].iloc[0]:.0%})",
                ylabel=f"Second component ({shown['explained_y'].iloc[0]:.0%})",
            )
    reach = 1.1 * points[["x", "y"]].abs().max(axis=None)
    panels[0, 0].set(xlim=(-reach, reach), ylim=(-reach, reach))
    _legend(figure, panels[0, 0])
    return figure


def _readings(readings: pd.DataFrame) -> Figure:
    names = list(readings["reading"].unique())
    readings = readings.assign(place=readings["reading"].map(names.index))
    figure = style.new_figure(style.PAGE, 0.9 + 0.25 * len(names))
    panels = figure.subplots(1, 4, sharex=True, sharey=True)
    conditions = [(items, variability) for items in _ITEMS for variability in _VARIABILITY]
    for axes, (items, variability) in zip(panels, conditions, strict=True):
        shown = where(readings, metric="accuracy", items=items, variability=variability)
        axes.axhspan(-0.5, 0.5, color=style.FAINT, linewidth=0)
        for learner, offset, (name, colour, marker, _) in zip(
            ("unlabelled", "labelled"), (-0.15, 0.15), _LOOKS.values(), strict=True
        ):
            rows = where(shown, learner=learner)
            axes.hlines(
                rows["place"] + offset, rows["low"], rows["high"], color=style.INK, zorder=3, lw=0.7
            )
            axes.plot(rows["estimate"], rows["place"] + offset, marker, color=colour, label=name)
        ideal = where(shown, learner="ideal_observer")
        axes.plot(
            ideal["estimate"], ideal["place"], "|", color=style.INK, ms=11, label="Ideal observer"
        )
        axes.set(
            title=f"{variability.title()} variability, {items}",
            xlim=(0, 104),
            xticks=range(0, 101, 25),
        )
        axes.grid(axis="x")
    titles = ["Lupyan (2005)" if n == PAPER_READING else n.replace("_", " ") for n in names]
    panels[0].set_yticks(range(len(names)), titles)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    figure.supxlabel(_CORRECT)
    _legend(figure, panels[0])
    return figure


def _map(sweep: pd.DataFrame) -> Figure:
    gains = where(sweep, metric="accuracy", learner="gain")
    reach = max(gains["estimate"].abs().max(), 1)
    figure = style.new_figure(style.PAGE, 2.7)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, items in zip(panels, _ITEMS, strict=True):
        cells = where(gains, items=items).pivot(index="prototype_distance", columns="flips")
        gain = cells["estimate"].astype(float)
        clear = ((cells["low"] > 0) | (cells["high"] < 0)).to_numpy()
        mesh = axes.pcolormesh(
            *map(np.arange, gain.shape[::-1]), gain, cmap=style.DIVERGING, vmin=-reach, vmax=reach
        )
        for (row, column), value in np.ndenumerate(gain):
            if clear[row, column]:
                colour = "white" if abs(value) > 0.6 * reach else style.INK
                axes.text(
                    column, row, f"{value:.0f}", ha="center", va="center", color=colour, size=6
                )
        axes.set_xticks(range(gain.shape[1]), gain.columns)
        axes.set_yticks(range(gain.shape[0]), gain.index)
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
