"""The THINGS benchmark: judgments of many concepts, most of which no model was trained on."""

from collections.abc import Iterator

import numpy as np

from labels_matter.analysis.ceiling import Ceiling
from labels_matter.analysis.inputs import Benchmark
from labels_matter.analysis.items import Undefined, check_same_images, fresh_order, sample_digest
from labels_matter.analysis.photographs import Photographs, choose_photographs, count_scored
from labels_matter.analysis.readout import Readout
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.scoresheet import Scoresheet, Split
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.common import representations as names
from labels_matter.io.features import Features, read_features
from labels_matter.measures.ceilings import MANY_ANSWERS, count_votes
from labels_matter.measures.vectors import group_means
from labels_matter.study.taxonomy import folded

PHOTOGRAPH_COLUMNS = ("collection", "representation", "chosen", "concepts", "n", "left_out")
_LEAST_OFTEN_JUDGED = 30


def score_benchmark(
    benchmark: Benchmark, readout: Readout, undefined: Undefined
) -> Iterator[ScoreSet]:
    """Score every run on the triplets whose three concepts have a photograph."""
    judgments = load_judgments(benchmark.judgments)
    items, photographs = judgments.items, _photographs(benchmark, judgments.items)
    count_scored(benchmark.name, judgments, photographs)
    # Where each concept has one photograph, the two representations are the same.
    of_all, of_references = (photographs[name].concept for name in names.OF_CONCEPTS)
    alike = np.array_equal(of_all, of_references)
    for representation in names.OF_CONCEPTS[: 1 if alike else 2]:
        covered = photographs[representation].covers(len(items))
        scored = _among(judgments, covered)
        if not len(scored.choice):
            continue
        sheet = _score(benchmark, scored, representation, covered, readout, undefined)
        ceiling = None
        if readout.name == names.PLAIN and representation == names.CONCEPT_PROTOTYPES:
            sheet.add_null_bound(names.NULL_BOUND)
            ceiling = _ceiling(benchmark, sheet, covered)
        for split in concept_splits(
            benchmark.trained, scored, readout.scores(items, sheet.odd_last)
        ):
            if not (score_set := sheet.score_set(split)):
                continue
            yield score_set
            if alike and (models := score_set.rows.representation == representation).any():
                yield score_set.where(models).assign(representation=names.REFERENCE_IMAGES)
            if ceiling:
                own = {
                    one.name: one for one in concept_splits(benchmark.trained, ceiling.judgments)
                }
                yield from ceiling.score_sets(own[split.name], score_set)
        del sheet  # so that two are never in memory at once


def photographs_used(benchmark: Benchmark) -> Iterator[tuple[str | int, ...]]:
    """Which images stand for the concepts, and how many of the collection's were left out."""
    file, concepts = _first_file(benchmark), load_judgments(benchmark.judgments).items
    for representation, (concept, chosen) in _choose(file, concepts).items():
        used, left_out = concept[concept >= 0], (~file.fresh).sum()
        yield benchmark.collection, representation, chosen, len({*used}), len(used), left_out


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
    return judgments if concepts.all() else judgments.only(concepts[judgments.triplets].all(axis=1))


def _score(
    benchmark: Benchmark,
    judgments: Judgments,
    representation: str,
    covered: np.ndarray,
    readout: Readout,
    undefined: Undefined,
) -> Scoresheet:
    """A table that lacks a concept is scored on the other triplets, and costs the rest none."""
    items, capacity = judgments.items, len(benchmark.photographed) + 2 * len(benchmark.tabled) + 1
    sheet = Scoresheet(benchmark.name, judgments, capacity, averaged=False, sampled_items=True)
    renumbered = sheet.odd_last
    if not covered.all():
        renumbered = (np.cumsum(covered, dtype=np.int32) - 1)[renumbered]
    for run, path in {**benchmark.photographed, **benchmark.tabled}.items():
        file = read_features(path)
        chosen = _choose(file, items)[representation]
        present = chosen.covers(len(items)) & covered
        number = np.cumsum(present, dtype=np.int32) - 1
        answered, odd_last = None, renumbered
        if (present != covered).any():
            answered = present[sheet.odd_last].all(axis=1)
            odd_last = number[sheet.odd_last[answered]]
        if not len(odd_last):
            undefined.rows.append((*run, "It has no vectors for any triplet's three concepts."))
            continue
        used = (chosen.concept >= 0) & present[chosen.concept]
        vectors = group_means(file.features, number[chosen.concept], used)
        with undefined.noting(path, run):
            earned = readout.credit(vectors, items, odd_last, present)
            sheet.add(run, representation, earned, answered)
    return sheet


def concept_splits(
    trained_ids: tuple[str, ...], judgments: Judgments, inside: np.ndarray | bool = True
) -> list[Split]:
    ids = set(map(folded, trained_ids))
    trained = np.array([folded(item) in ids for item in judgments.items])
    new = ~trained[judgments.triplets].any(axis=1)
    return [Split("all", np.ones_like(new) & inside), Split("unseen", new & inside)]


def _ceiling(benchmark: Benchmark, sheet: Scoresheet, covered: np.ndarray) -> Ceiling:
    """From the often judged triplets, which stand for the rest only if there are enough of them."""
    sets = [(sheet.judgments, sheet.votes)]
    if benchmark.repeats:
        repeats = load_judgments(benchmark.repeats)
        repeats = _among(repeats, np.isin(repeats.items, np.array(sheet.judgments.items)[covered]))
        if len(repeats.choice):
            sets.insert(0, (repeats, count_votes(repeats.odd_last())))
    for judgments, votes in sets:
        if np.count_nonzero(votes.counts.sum(axis=1) >= MANY_ANSWERS) >= _LEAST_OFTEN_JUDGED:
            return Ceiling(benchmark.name, judgments.only(votes.answers >= MANY_ANSWERS))
    return Ceiling(benchmark.name, sheet.judgments)
