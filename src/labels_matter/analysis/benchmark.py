"""The THINGS benchmark: judgments of many concepts, most of which no model was trained on."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from labels_matter.analysis.blocks import Block
from labels_matter.analysis.ceiling import Ceiling
from labels_matter.analysis.inputs import Benchmark
from labels_matter.analysis.items import check_same_images, fresh_order, sample_digest
from labels_matter.analysis.photographs import Photographs, choose_photographs, count_scored
from labels_matter.analysis.readout import Readout
from labels_matter.analysis.representations import (
    CONCEPT_PROTOTYPES,
    NULL_BOUND,
    OF_CONCEPTS,
    PLAIN,
    REFERENCE_IMAGES,
)
from labels_matter.analysis.scoresheet import Scoresheet, Split
from labels_matter.analysis.undefined import Undefined
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.io.features import Features, read_features
from labels_matter.measures.ceilings import MANY_ANSWERS, count_votes
from labels_matter.measures.vectors import group_means
from labels_matter.study.taxonomy import folded

PHOTOGRAPH_COLUMNS = ("collection", "representation", "chosen", "concepts", "n", "left_out")
_LEAST_OFTEN_JUDGED = 30


def score_benchmark(
    benchmark: Benchmark, readout: Readout, undefined: Undefined
) -> Iterator[Block]:
    """Score every run on the triplets whose three concepts have a photograph."""
    judgments = load_judgments(benchmark.judgments)
    items, photographs = judgments.items, _photographs(benchmark, judgments.items)
    pictured = {name: one.covers(len(items)) for name, one in photographs.items()}
    count_scored(benchmark.name, judgments, photographs)
    # Where each concept has one photograph, the two representations are the same.
    alike = (photographs[CONCEPT_PROTOTYPES].concept == photographs[REFERENCE_IMAGES].concept).all()
    for representation in OF_CONCEPTS[: 1 if alike else 2]:
        scored = _among(judgments, pictured[representation])
        if not len(scored.choice):
            continue
        sheet = _score(benchmark, scored, representation, pictured, readout, undefined)
        with_ceiling = readout.name == PLAIN and representation == CONCEPT_PROTOTYPES
        repeats = _repeats(benchmark, scored, pictured[representation]) if with_ceiling else None
        if with_ceiling:
            sheet.add_null_bound(NULL_BOUND)
        ceiling = repeats and Ceiling(benchmark.name, repeats, representative=True)
        for split in _splits(benchmark, scored, readout.scores(items, sheet.odd_last)):
            if not (block := sheet.block(split)):
                continue
            yield block
            if alike and (models := block.rows.representation == representation).any():
                yield block.where(models).assign(representation=REFERENCE_IMAGES)
            if repeats and ceiling:
                (same,) = (one for one in _splits(benchmark, repeats) if one.name == split.name)
                yield from ceiling.blocks(same, block)


def photograph_table(benchmark: Benchmark | None) -> pd.DataFrame:
    """Which pictures stand for the concepts, and how many of the collection's were left out."""
    rows = []
    if benchmark:
        file = _first_file(benchmark)
        concepts = load_judgments(benchmark.judgments).items
        for representation, (concept, chosen) in _choose(file, concepts).items():
            used, left_out = concept[concept >= 0], (~file.fresh).sum()
            counts = len({*used}), len(used), left_out
            rows.append((benchmark.collection, representation, chosen, *counts))
    return pd.DataFrame(rows, columns=PHOTOGRAPH_COLUMNS)


def _first_file(benchmark: Benchmark) -> Features:
    return read_features(next(iter(benchmark.photographed.values())), vectors=False)


def _choose(file: Features, concepts: tuple[str, ...]) -> dict[str, Photographs]:
    return choose_photographs(file.image, file.basic, file.fresh, concepts)


def _photographs(benchmark: Benchmark, concepts: tuple[str, ...]) -> dict[str, Photographs]:
    digests = {}
    for run, path in benchmark.photographed.items():
        file = read_features(path, vectors=False)
        digests[run] = sample_digest(file, fresh_order(file))
    check_same_images(digests, "THINGS")
    return _choose(_first_file(benchmark), concepts)


def _among(judgments: Judgments, concepts: np.ndarray) -> Judgments:
    return judgments.only(concepts[judgments.triplets].all(axis=1))


def _score(
    benchmark: Benchmark,
    judgments: Judgments,
    representation: str,
    pictured: Mapping[str, np.ndarray],
    readout: Readout,
    undefined: Undefined,
) -> Scoresheet:
    """A table that lacks a concept is scored on the other triplets, and costs the rest none."""
    items, capacity = judgments.items, len(benchmark.photographed) + 2 * len(benchmark.tabled) + 1
    sheet = Scoresheet(benchmark.name, judgments, capacity, averaged=False, sampled_items=True)
    for run, path in {**benchmark.photographed, **benchmark.tabled}.items():
        file = read_features(path)
        chosen = _choose(file, items)[representation]
        present = chosen.covers(len(items)) & pictured[representation]
        answered, number = present[sheet.odd_last].all(axis=1), np.cumsum(present) - 1
        if not answered.any():
            undefined.rows.append((*run, "It has no vectors for any triplet's three concepts."))
            continue
        used = (chosen.concept >= 0) & present[chosen.concept]
        vectors = group_means(file.features, number[chosen.concept], used)
        with undefined.noting(path, run):
            earned = np.zeros(len(answered))
            earned[answered] = readout.credit(
                vectors, items, number[sheet.odd_last[answered]], present
            )
            sheet.add(run, representation, earned, answered)
    return sheet


def _splits(
    benchmark: Benchmark, judgments: Judgments, inside: np.ndarray | bool = True
) -> list[Split]:
    ids = set(map(folded, benchmark.trained))
    trained = np.array([folded(item) in ids for item in judgments.items])
    new = ~trained[judgments.triplets].any(axis=1)
    return [Split("all", np.ones_like(new) & inside), Split("unseen", new & inside)]


def _repeats(benchmark: Benchmark, scored: Judgments, pictured: np.ndarray) -> Judgments | None:
    """The judgments that show the ceiling: those of often judged triplets, or else any repeats."""
    given = [_among(load_judgments(benchmark.repeats), pictured)] if benchmark.repeats else []
    for judgments in (*given, scored):
        if len(judgments.choice):
            votes = count_votes(judgments.odd_last())
            if np.count_nonzero(votes.counts.sum(axis=1) >= MANY_ANSWERS) >= _LEAST_OFTEN_JUDGED:
                return judgments.only(votes.answers >= MANY_ANSWERS)
    return scored.only(votes.repeated) if votes.repeated.any() else None
