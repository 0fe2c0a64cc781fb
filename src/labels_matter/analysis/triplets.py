"""Table 3: how well each representation predicts odd-one-out judgments, under each readout."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from labels_matter.analysis.benchmark import photograph_table, score_benchmark
from labels_matter.analysis.categories import score_categories
from labels_matter.analysis.disagreements import disagreement_table
from labels_matter.analysis.inputs import Benchmark, Categories
from labels_matter.analysis.readout import Readout
from labels_matter.analysis.representations import NULL_BOUND, PLAIN
from labels_matter.analysis.score_sets import ScoreSet, write_score_sets
from labels_matter.analysis.scoresheet import COLUMNS
from labels_matter.analysis.undefined import Undefined
from labels_matter.behaviour.judgments import load_judgments
from labels_matter.io.tables import write_table
from labels_matter.measures.odd_one_out import Similarity


def tabulate_triplets(
    categories: Categories,
    benchmark: Benchmark | None,
    similarity: Similarity,
    table: Path,
    sampling: Path,
    disagreements: Path,
    exclusions: Path,
    photographs: Path,
) -> None:
    """Score the vectors as they are, as the paper does."""
    undefined = Undefined()
    score_sets = list(_score(categories, benchmark, Readout(PLAIN, similarity), undefined))
    write_score_sets(score_sets, table, sampling, COLUMNS, undefined.rows)
    write_table(disagreement_table(categories, similarity), disagreements)
    write_table(_exclusion_table(categories, benchmark, score_sets), exclusions)
    write_table(photograph_table(benchmark), photographs)


def tabulate_readouts(
    categories: Categories,
    benchmark: Benchmark | None,
    similarity: Similarity,
    readouts: Sequence[str],
    table: Path,
    sampling: Path,
) -> None:
    undefined = Undefined()
    score_sets = [
        score_set.assign(readout=name)
        for name in readouts
        for score_set in _score(categories, benchmark, Readout(name, similarity), undefined)
    ]
    write_score_sets(score_sets, table, sampling, (*COLUMNS, "readout"), undefined.rows)


def _score(
    categories: Categories, benchmark: Benchmark | None, readout: Readout, undefined: Undefined
) -> Iterator[ScoreSet]:
    yield from score_categories(categories, readout, undefined)
    if benchmark:
        yield from score_benchmark(benchmark, readout, undefined)


def _exclusion_table(
    categories: Categories, benchmark: Benchmark | None, score_sets: list[ScoreSet]
) -> pd.DataFrame:
    """Each set's responses, by why they were dropped. The rest are `kept`, and were scored."""
    sets = {**categories.judgments, **({benchmark.name: benchmark.judgments} if benchmark else {})}
    rows = []
    for name, path in sets.items():
        judgments = load_judgments(path)
        own = pd.concat(
            score_set.rows for score_set in score_sets if score_set.rows.judgments[0] == name
        )
        kept = own.n[own.model == NULL_BOUND].max()
        counts = dict(judgments.exclusions)
        if unscored := len(judgments.choice) - kept:
            counts["a concept has no photograph"] = unscored
        rows += [(name, judgments.source, *count) for count in {**counts, "kept": kept}.items()]
    return pd.DataFrame(rows, columns=["judgments", "source", "reason", "n"])
