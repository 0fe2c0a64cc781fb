"""The figure that the page opens with."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from labels_matter.report import words
from labels_matter.report.dot_plots import (
    bound_keys,
    bound_lines,
    dot_grid,
    dots,
    model_labels,
    share_range,
)
from labels_matter.report.figure_index import FigureEntry
from labels_matter.report.headline import Headline, headline_measures
from labels_matter.report.ranking import Ranking
from labels_matter.report.results import Results
from labels_matter.report.style import BLUE, GREY, ORANGE

NAME = "answer"
_MOST_PANELS = 3
_LETTERS: dict[str, Any] = {
    "textcoords": "offset points",
    "va": "center",
    "fontsize": 6.5,
    "bbox": {"color": "white", "pad": 0.3, "linewidth": 0},
}


def _scores(results: Results, measure: Headline) -> pd.DataFrame:
    rows = results.summary(**measure.keys)
    return rows[rows.model.isin(results.models(rows.model)) & (rows.model != measure.generator)]


def answer(results: Results) -> Iterator[tuple[FigureEntry, Figure]]:
    """A panel for each set of judgments or, in a study with none, for its other measures."""
    measures = [
        m for m in headline_measures(results) if m.ranks and Ranking(results, m.keys).models
    ]
    of_choices = [measure for measure in measures if measure.keys["table"] == "triplets"]
    # Simulated observers do not displace people's dissimilarities.
    if not any(measure.of_people for measure in of_choices):
        of_choices = [measure for measure in measures if measure.of_people][:2] + of_choices
    measures = (of_choices or measures)[:_MOST_PANELS]
    if not measures:
        return
    rankings = [Ranking(results, measure.keys) for measure in measures]
    scores = [_scores(results, measure) for measure in measures]
    present = results.models(model for rows in scores for model in rows.model)
    models = list(dict.fromkeys([*rankings[0].models, *present]))
    # Beside a lettered panel, one without letters would read as if all its conditions differed.
    lettered = any(ranking.clear for ranking in rankings)
    bounds = [measure.bounds(results) for measure in measures]
    drawn = {model for rows in bounds for model in rows.model}
    titles = [
        f"{m.heading}\n{words.sizes(rows.n)}" for m, rows in zip(measures, scores, strict=True)
    ]
    grid = dot_grid(results, model_labels(results, models), titles, 1.6, bound_keys(drawn), "")
    for axes, measure, ranking, rows, lines in zip(
        grid.axes, measures, rankings, scores, bounds, strict=True
    ):
        bound_lines(axes, lines)
        trained = rows.model.isin(results.conditions)
        dots(axes, rows[trained], models, color=BLUE if measure.of_people else ORANGE, marker="o")
        dots(axes, rows[~trained], models, color=GREY, marker="s")
        axes.set_xlabel(words.AXES.get(measure.keys["table"], ""), labelpad=2)
        axes.margins(x=0.08)
        for row in ranking.rows.itertuples() if lettered else ():
            place = (max(row.estimate, row.high), models.index(row.model))
            axes.annotate(ranking.letters(row.model), place, (3, 0), **_LETTERS)
    pairs = zip(grid.axes, measures, strict=True)
    share_range([axes for axes, measure in pairs if measure.keys["table"] == "triplets"])
    caption = words.intervals(results.seeds)
    if lettered:
        caption += (
            " Conditions that share no letter differ clearly. That test is paired, so it can part "
            "conditions whose intervals overlap."
        )
    alt = "Dot plot of each model's score, with intervals. The headline table holds the numbers."
    yield FigureEntry(NAME, "How the conditions compare", caption, alt), grid.figure
