"""What the page says of a search: the winning labels in words, and the last round."""

from collections import defaultdict
from typing import NamedTuple

from labels_matter.report import words
from labels_matter.report.results import Results, where
from labels_matter.report.table import Cell, Column, Count, Row, Section, Table
from labels_matter.report.tasks import described
from labels_matter.search.rankings import BASELINE, WON, as_numbers
from labels_matter.study.search import WINNER
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import BASIC, Taxonomy


class Outcome(NamedTuple):
    """`groups` has, for each of the winner's levels, a label with its categories in each row."""

    text: str
    groups: dict[str, list[tuple[str, str]]]
    last_round: Table


def winner(results: Results) -> str | None:
    rows = results["search"]
    return where(rows, outcome=WON).candidate.item() if len(rows) else None


def outcome(results: Results, study: Study, taxonomy: Taxonomy) -> Outcome | None:
    if not (name := winner(results)):
        return None
    rows, condition = as_numbers(results["search"]), study.raced[name]
    last = rows[rows["round"] == rows["round"].max()]
    baseline = where(last, outcome=BASELINE).candidate.item()
    text = (
        f"Of {rows.candidate.nunique() - 1:,} candidates, the winner is {name}, which "
        f"{described(condition)}. It was run anew with the study's seeds, as "
        f"“{results.title(WINNER)}”, and is scored only on judgments that the race never saw."
    )
    levels = (level for one in condition.objectives for level in one.levels())
    groups = {level: _groups(results, taxonomy, level) for level in levels if level != BASIC}
    columns = [
        Column("value", "Accuracy"),
        Column("difference", f"Minus {baseline}"),
        Column("epochs", "Epochs"),
    ]
    found = []
    for row in last.itertuples():
        cells = {"value": Cell(row.value), "epochs": Count(row.epochs)}
        gain = {"difference": Cell(row.difference, row.low, row.high)}
        found.append(Row(row.candidate, cells if row.outcome == BASELINE else cells | gain))
    judges = results.judgment_set(last.judgments.iloc[0], last.source.iloc[0])
    note = (
        f"The share of {last.n.max():,.0f} choices by {judges}. The 95% intervals cover the "
        "sampling of the data, but neither the seed nor the picking of the best."
    )
    table = Table("search", "The last round", note, columns, [Section("", found)], stub="Candidate")
    return Outcome(text, groups, table)


def _groups(results: Results, taxonomy: Taxonomy, level: str) -> list[tuple[str, str]]:
    generated, members = results["groupings"], defaultdict(list)
    columns = generated if level in generated else taxonomy.levels
    for basic, label in zip(columns[BASIC], columns[level], strict=True):
        members[str(label)].append(basic)
    return [(label, words.listed(own)) for label, own in sorted(members.items())]
