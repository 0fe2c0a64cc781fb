"""Scoring odd-one-out choices a run at a time, so that only its credit need be kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from labels_matter.analysis.benchmark import concept_splits
from labels_matter.analysis.categories import category_splits, groups_of, rows_of
from labels_matter.analysis.inputs import Choices, Circular
from labels_matter.analysis.items import category_codes
from labels_matter.analysis.measure import Kept, Runs, Sets, of_each
from labels_matter.analysis.photographs import choose_photographs, count_scored
from labels_matter.analysis.readout import Readout
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.scoresheet import Scoresheet
from labels_matter.analysis.triplets import without_circular
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.common import representations as names
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.features import Features
from labels_matter.measures.ceilings import count_groups
from labels_matter.measures.vectors import check_rows, group_means

_NO_PICTURE = 7


def earned_sixths(choices: Choices, file: Features, readout: str) -> np.ndarray:
    """Each judgment's credit, from the means of a feature file of `choices.images`."""
    judgments = _loaded(choices.judgments)
    items = judgments.items
    check_rows(file.features, file.image, nonzero=False)
    if choices.of_concepts:
        chosen = choose_photographs(file.image, file.basic, file.fresh, items)
        count_scored(choices.name, judgments, chosen)
        item = chosen[names.CONCEPT_PROTOTYPES].concept
    else:
        places = np.full(len(choices.taxonomy.basic), -1)
        places[rows_of(choices.name, items, choices.taxonomy.basic)] = range(len(items))
        item = places[category_codes(file, choices.taxonomy)]
    present = np.isin(np.arange(len(items)), item)
    number, scored = np.cumsum(present, dtype=np.int32) - 1, present[judgments.triplets].all(axis=1)
    means = group_means(file.features, number[item], item >= 0)
    odd_last = number[judgments.odd_last()[scored]]
    sixths = np.full(len(scored), _NO_PICTURE, np.uint8)
    earned = Readout(readout, choices.similarity).credit(means, items, odd_last, present)
    sixths[scored] = np.rint(6 * earned)
    return sixths


def score_sets(
    choices: Choices, sixths: Mapping[Run, np.ndarray], readout: str, only: str | None = None
) -> Iterator[ScoreSet]:
    """The runs' scores in each split, or `only` in one, which must then have judgments."""
    scored = next(iter(sixths.values())) != _NO_PICTURE
    judgments = _loaded(choices.judgments).only(scored)
    sheet = Scoresheet(
        choices.name, judgments, len(sixths), averaged=False, sampled_items=choices.of_concepts
    )
    kind = names.CONCEPT_PROTOTYPES if choices.of_concepts else names.TRAINING_PROTOTYPES
    for run, earned in sixths.items():
        sheet.add(run, kind, earned[scored] / 6)
    inside = Readout(readout, choices.similarity).scores(judgments.items, sheet.odd_last)
    if choices.of_concepts:
        splits = concept_splits(choices.taxonomy.ids["things_id"], judgments, inside)
    else:
        groups = groups_of(choices.name, judgments, choices.taxonomy, choices.group_level)
        splits = list(category_splits(inside, 0 if groups is None else count_groups(groups)))
    for split in (one for one in splits if only in (None, one.name)):
        if score_set := sheet.score_set(split):
            yield score_set
        elif only:
            raise InputError(f"No triplet of {choices.name!r} is free of trained categories.")


@lru_cache(maxsize=4)
def _read(path: Path, changed: int) -> Judgments:
    return load_judgments(path)


def _loaded(path: Path) -> Judgments:
    return _read(path, path.stat().st_mtime_ns)


@dataclass
class OfChoices:
    """It scores each set's first representation: training prototypes, or concepts' means."""

    sets: Sequence[Choices]
    readouts: Sequence[str]
    circular: Circular

    def of_run(self, sets: Sets) -> Kept:
        return {
            f"{one.name} {readout}": earned_sixths(one, sets[one.images], readout)
            for one in self.sets
            for readout in self.readouts
        }

    def across(self, runs: Runs) -> Iterator[ScoreSet]:
        for one in self.sets:
            for readout in self.readouts:
                found = score_sets(one, of_each(runs, f"{one.name} {readout}"), readout)
                for scores in without_circular(found, self.circular):
                    yield scores if readout == names.PLAIN else scores.assign(readout=readout)
