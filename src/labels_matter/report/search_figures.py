"""The search: accuracy against the number of groups, and the race."""

from typing import Any

import pandas as pd
from matplotlib.lines import Line2D

from labels_matter.report import panels, words
from labels_matter.report.figure_index import FigureEntry, Figures
from labels_matter.report.results import Results, where
from labels_matter.report.shortening import shortened
from labels_matter.report.style import GREY, INK, look
from labels_matter.search.rankings import BASELINE, WON, as_numbers

FIGURES = ("search_groups", "search_race")
_MOST_NAMED = 7


def search(results: Results) -> Figures:
    if results["search"].empty:
        return
    rows = as_numbers(results["search"])
    first = rows.iloc[0]
    measure = f"{words.AXES['triplets']},\n{results.judgment_set(first.judgments, first.source)}"
    sample = (
        f"One seed, on the {rows.n.max():,.0f} judgments that were set aside to choose by. These "
        "scores picked the winner, so its own is too high: the other tables have a fair one."
    )
    yield from _by_groups(rows[rows["round"] == 1], measure, sample)
    yield from _race(rows, measure, sample)


def _grid(key: list[Line2D], measure: str) -> panels.Grid:
    grid = panels.grid([""], 1, left=0.7, bottom=0.4, height=2.3, largest=4.6, key=key)
    grid.axes[0].set_ylabel(measure)
    return grid


def _by_groups(rows: pd.DataFrame, measure: str, sample: str) -> Figures:
    (baseline,) = where(rows, outcome=BASELINE).itertuples()
    grouped = rows.dropna(subset="groups").sort_values("groups")
    sources = sorted(set(grouped.grouping))
    if not sources:
        return
    looks = {name: look(number, len(sources)) for number, name in enumerate(sources)}
    control: dict[str, Any] = {"linestyle": "--", "linewidth": 0.8, "markerfacecolor": "white"}
    labels = zip(sources, shortened(sources), strict=True)
    key = [Line2D([], [], label=label, **looks[name]) for name, label in labels]
    if (grouped.random == "true").any():
        key.append(Line2D([], [], color=GREY, marker="o", label="At random, same sizes", **control))
    key.append(Line2D([], [], color=INK, linestyle=":", label=shortened([baseline.candidate])[0]))
    grid = _grid(key, measure)
    [axes] = grid.axes
    for (name, is_random), own in grouped.groupby(["grouping", "random"]):
        axes.plot(own.groups, own.value, **looks[name], **control if is_random == "true" else {})
    axes.axhline(baseline.value, color=INK, linestyle=":", linewidth=0.9)
    axes.set_xscale("log")
    axes.minorticks_off()
    least, most = grouped.groups.min(), grouped.groups.max()
    usual = [step * 10**power for power in range(5) for step in (1, 2, 3, 5)]
    ticks = [count for count in usual if least <= count <= most] or [least, most]
    axes.set_xticks(ticks, [f"{count:g}" for count in ticks])
    axes.set_xlabel("Number of groups")
    caption = f"Each generated level after the first round, which all of them ran. {sample}"
    alt = "Line chart of accuracy against the number of groups. search.csv holds the numbers."
    yield FigureEntry(FIGURES[0], "How many groups?", caption, alt), grid.figure


def _race(rows: pd.DataFrame, measure: str, sample: str) -> Figures:
    rounds = rows.groupby("round")
    last = rounds.get_group(rows["round"].max())
    named = [*last.candidate[last.outcome != BASELINE][:_MOST_NAMED]]
    looks = {name: look(number, len(named)) for number, name in enumerate(named)}
    looks[where(last, outcome=BASELINE).candidate.item()] = {"color": INK, "linestyle": ":"}
    marks = {BASELINE: " (baseline)", WON: " (winner)"}
    outcomes = dict(zip(last.candidate, last.outcome, strict=True))
    labels = zip(looks, shortened(looks), strict=True)
    key = [Line2D([], [], label=s + marks.get(outcomes[k], ""), **looks[k]) for k, s in labels]
    other: dict[str, Any] = {
        "color": GREY,
        "alpha": 0.45,
        "linewidth": 0.6,
        "marker": "o",
        "markersize": 2,
    }
    if len(looks) < rows.candidate.nunique():
        key.append(Line2D([], [], label="Others", **other))
    grid = _grid(key, measure)
    [axes] = grid.axes
    for name, own in rows.groupby("candidate"):
        axes.plot(own["round"], own.value, zorder=2 + (name in looks), **looks.get(name, other))
    counts = [words.counted(len(own) - 1, "candidate") for _, own in rounds]
    axes.set_xticks(list(rounds.groups), [f"Round {k}\n{n}" for k, n in enumerate(counts, 1)])
    axes.margins(x=0.12)
    caption = f"The best of each round train on, and those of the last train in full. {sample}"
    alt = "Line chart of each candidate's accuracy by round. search.csv holds the numbers."
    yield FigureEntry(FIGURES[1], "The race", caption, alt), grid.figure
