"""What the page opens with: plain sentences, and the contrasts behind them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from labels_matter.common.representations import NOISE_CEILING
from labels_matter.measures.intervals import ALPHA
from labels_matter.report import words
from labels_matter.report.headline import Headline, contests
from labels_matter.report.ranking import Ranking
from labels_matter.report.results import Results, where
from labels_matter.report.table import Cell, Column, Probability, Row, Section, Table, number, shown

_MOST_NAMED, _MOST_PAIRS = 3, 15
_TALLY = {
    "supported": "supports {}",
    "contradicted": "contradicts {}",
    "not settled": "leaves {} unsettled",
    "no verdict": "gives no verdict on {}",
}


class Answer(NamedTuple):
    """`groups` says which conditions cannot be told apart, if that is not all of them or none."""

    measure: Headline
    text: str
    groups: str


def answers(results: Results) -> Iterator[Answer]:
    for measure in contests(results):
        sentences = [_lead(results, measure.ranking), *_planned(results, measure.ranking)]
        if measure.of_choices:
            sentences += [_yardsticks(measure), *_readouts(results, measure)]
        yield Answer(measure, " ".join(sentences), _groups(results, measure.ranking))


def _named(results: Results, models: list[str]) -> str:
    if len(models) > _MOST_NAMED:
        return f"{len(models)} other conditions"
    return words.listed(map(results.title, models))


def _cell(row: Any) -> Cell:
    return Cell(row.estimate, row.low, row.high)


def _said(row: Any) -> str:
    return str(shown(_cell(row))).replace("-", "−")


def _lead(results: Results, ranking: Ranking) -> str:
    (leader, *others), first = ranking.models, ranking.rows.iloc[0]
    if not others:
        return f"{results.title(leader)} scores {_said(first)}."
    lead = f"{results.title(leader)} is highest, at {_said(first)}"
    if first.seeds < 2:
        return f"{lead}. One seed cannot show whether that would hold in another training."
    behind = ranking.behind(leader)
    level = [model for model in others if model not in behind]
    measured = " that could be measured" * (len(ranking.models) < len(results.conditions))
    if not level:
        return f"{lead}, and clearly ahead of every other condition{measured}."
    if not behind:
        return f"{lead}, but cannot be told apart from any other condition{measured}."
    return (
        f"{lead}. It is clearly ahead of {_named(results, behind)}, but cannot be told apart from "
        f"{_named(results, level)}."
    )


def _groups(results: Results, ranking: Ranking) -> str:
    if not 0 < len(ranking.clear) < len(ranking.pairs):
        return ""
    listed = (
        f"({letter}) {', '.join(map(results.title, group))}"
        for letter, group in ranking.groups.items()
    )
    return f"Conditions that share no group differ clearly: {'; '.join(listed)}."


def _planned(results: Results, ranking: Ranking) -> Iterator[str]:
    for pair in ranking.family("planned").itertuples():
        outcome = "a clear difference" if pair.p_adjusted < ALPHA else "not settled"
        if pd.isna(pair.p_adjusted):
            outcome = "no verdict"
        yield f"Planned contrast, {_pair(results, pair)}: {_said(pair)}, {outcome}."


def _pair(results: Results, pair: Any) -> str:
    return f"{results.title(pair.model)} − {results.title(pair.other)}"


def _yardsticks(measure: Headline) -> str:
    ceiling = where(measure.bounds, model=NOISE_CEILING).estimate
    known = f", the noise ceiling {number(ceiling.item())}" if len(ceiling) else ""
    return f"Chance is 1/3{known}, and n = {measure.ranking.rows.n.max():,.0f}."


def _readouts(results: Results, measure: Headline) -> Iterator[str]:
    """A ranking depends on the readout if the leader changes, or a clear order turns round."""
    plain = measure.ranking
    leader, depends, sentences = plain.models[0], False, []
    for name, called in words.READOUTS.items():
        other = Ranking(results, {**measure.keys, "table": "readouts", "readout": name})
        if len(other.models) < 2:
            continue
        turned = [(b, a) for a, b in plain.clear if other.is_above(b, a)]
        turned += [(a, b) for a, b in other.clear if plain.is_above(b, a)]
        same = other.models[0] == leader
        text = f"With {called}, {results.title(other.models[0])} is {'still ' * same}highest"
        level = set(other.models) - set(other.behind(leader))
        if lost := [model for model in plain.behind(leader) if model in level]:
            subject = "but" if same else f"and {results.title(leader)} is"
            text += f", {subject} not clearly ahead of {_named(results, lost)}"
        if turned:
            text += "; {} passes {}".format(*map(results.title, turned[0]))
        depends |= bool(turned) or not same
        sentences.append(f"{text}.")
    if depends:
        yield "The ranking depends on the readout."
    yield from sentences


def tally(verdicts: pd.DataFrame) -> str:
    counts = verdicts.verdict.value_counts()
    parts = [phrase.format(counts[name]) for name, phrase in _TALLY.items() if name in counts]
    return f"Of {words.counted(len(verdicts), 'claim')}, this run {words.listed(parts)}."


def contrast_table(results: Results) -> Table:
    def rows(pairs: pd.DataFrame, suffix: str = "") -> Iterable[Row]:
        for pair in pairs.itertuples():
            tested = {} if pd.isna(pair.p_adjusted) else {"p": Probability(pair.p_adjusted)}
            yield Row(_pair(results, pair) + suffix, {"difference": _cell(pair), **tested})

    sections = []
    for measure in contests(results):
        ranking = measure.ranking
        pairs, leader = ranking.pairs, ranking.models[0]
        references = where(ranking.family("references"), model=leader)
        found = [
            *rows(ranking.family("planned"), " (planned)"),
            *rows(pairs if len(pairs) <= _MOST_PAIRS else where(pairs, model=leader)),
            *rows(references[references.other != measure.generator]),
        ]
        sections.append(Section(measure.heading, found))
    note = (
        "Paired differences. The 95% intervals and p are corrected within each family: by Tukey's "
        "test for all pairs of conditions, and by Bonferroni's for the references and for planned "
        "contrasts. contrasts.csv has every pair."
    )
    if results.seeds == 1:
        note += f" {results.intervals}"
    columns = [Column("difference", "Difference"), Column("p", "Corrected p")]
    return Table("contrasts", "Contrasts", note, columns, sections, stub="Models")
