"""Table 3: how well each representation predicts odd-one-out judgments, under each readout."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from labels_matter.analysis.benchmark import PHOTOGRAPH_COLUMNS, photographs_used, score_benchmark
from labels_matter.analysis.categories import score_categories
from labels_matter.analysis.disagreements import DISAGREEMENT_COLUMNS, disagreements
from labels_matter.analysis.inputs import Circular, Judged
from labels_matter.analysis.readout import Readout
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.scoresheet import COLUMNS
from labels_matter.analysis.storage import TableWriter
from labels_matter.behaviour.judgments import load_judgments
from labels_matter.common.representations import NULL_BOUND, PLAIN

_EXCLUSION_COLUMNS = ("judgments", "source", "reason", "n")


def tabulate_triplets(judged: Judged, writer: TableWriter) -> None:
    """Score the vectors as they are, as the paper does."""
    score_sets = list(_score(judged, PLAIN, writer))
    writer.write_scores(score_sets, COLUMNS)
    differing = disagreements(judged.categories, judged.similarity)
    writer.write_rows(differing, DISAGREEMENT_COLUMNS, "disagreements")
    writer.write_rows(_exclusions(judged, score_sets), _EXCLUSION_COLUMNS, "exclusions")
    used = photographs_used(judged.benchmark) if judged.benchmark else ()
    writer.write_rows(used, PHOTOGRAPH_COLUMNS, "photographs")


def tabulate_readouts(judged: Judged, readouts: Sequence[str], writer: TableWriter) -> None:
    scores = [one.assign(readout=name) for name in readouts for one in _score(judged, name, writer)]
    writer.write_scores(scores, (*COLUMNS, "readout"))


def _score(judged: Judged, readout_name: str, writer: TableWriter) -> Iterator[ScoreSet]:
    readout = Readout(readout_name, judged.similarity)
    found = score_categories(judged.categories, readout, writer.undefined)
    if judged.benchmark:
        found = chain(found, score_benchmark(judged.benchmark, readout, writer.undefined))
    return without_circular(found, judged.circular)


def without_circular(score_sets: Iterable[ScoreSet], circular: Circular) -> Iterator[ScoreSet]:
    for one in score_sets:
        overlaps = (one.rows.split == "all") | one.rows.judgments.isin(circular.judgments)
        if not (barred := overlaps & one.rows.model.isin(circular.models)).all():
            yield one.where(~barred) if barred.any() else one


def _exclusions(judged: Judged, score_sets: list[ScoreSet]) -> Iterator[tuple[Any, ...]]:
    """Each set's responses, by why they were dropped. The rest are `kept`, and were scored."""
    sets = dict(judged.categories.judgments)
    if judged.benchmark:
        sets[judged.benchmark.name] = judged.benchmark.judgments
    for name, path in sets.items():
        judgments = load_judgments(path)
        own = pd.concat(one.rows for one in score_sets if one.rows.judgments[0] == name)
        kept = own.n[own.model == NULL_BOUND].max()
        counts = dict(judgments.exclusions)
        if unscored := len(judgments.choice) - kept:
            counts["a concept has no photograph"] = unscored
        yield from ((name, judgments.source, *count) for count in {**counts, "kept": kept}.items())
