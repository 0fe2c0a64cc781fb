"""Scoring judgments of the study's own categories, from each run's prototypes."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from labels_matter.analysis.ceiling import Ceiling
from labels_matter.analysis.draws import draw_representations
from labels_matter.analysis.inputs import Categories
from labels_matter.analysis.items import Undefined
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.readout import Readout
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.scoresheet import Scoresheet, Split
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.common import representations as names
from labels_matter.common.errors import InputError
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.measures.ceilings import count_groups, odd_group_credit
from labels_matter.study.taxonomy import Taxonomy

FITTED = Run(names.SPOSE_FITTED, NO_SEED)


def score_categories(
    given: Categories, readout: Readout, undefined: Undefined
) -> Iterator[ScoreSet]:
    """Score every run on every set of judgments. The plain readout comes with the bounds."""
    for name, path in given.judgments.items():
        judgments = load_judgments(path)
        groups = groups_of(name, judgments, given.taxonomy, given.group_level)
        spanned = 0 if groups is None else count_groups(groups)
        capacity = (len(given.prototypes) + 1) * len(names.OF_CATEGORIES)
        sheet = Scoresheet(name, judgments, capacity, averaged=True, groups=spanned)
        for run, file in given.prototypes.items():
            with undefined.noting(file, run):
                _add_run(sheet, run, given, readout)
        ceiling = None
        if readout.name == names.PLAIN:
            ceiling = Ceiling(name, judgments)
            sheet.add_null_bound(names.NULL_BOUND)
            if groups is not None:
                sheet.add_bound(names.ODD_GROUP, odd_group_credit(groups))
            if name in given.held_out:
                _add_held_out(sheet, given.held_out[name])
        for split in category_splits(readout.scores(judgments.items, sheet.odd_last), spanned):
            if score_set := sheet.score_set(split):
                yield score_set
                yield from ceiling.score_sets(split, score_set) if ceiling else ()


def groups_of(
    name: str, judgments: Judgments, taxonomy: Taxonomy, level: str | None
) -> np.ndarray | None:
    """The groups of each judgment's three items, with the odd one last."""
    if level is None:
        return None
    rows = rows_of(name, judgments.items, taxonomy.basic)
    return np.array(taxonomy.codes(level))[rows][judgments.odd_last()]


def rows_of(name: str, items: tuple[str, ...], categories: tuple[str, ...]) -> list[int]:
    row = {category: index for index, category in enumerate(categories)}
    if unknown := [item for item in items if item not in row]:
        raise InputError(f"The judgments {name!r} hold {unknown[0]!r}, not a category here.")
    return [row[item] for item in items]


def _add_run(sheet: Scoresheet, run: Run, given: Categories, readout: Readout) -> None:
    items, loaded = sheet.judgments.items, load_prototypes(given.prototypes[run])
    rows = rows_of(sheet.name, items, loaded.basic)
    # A fit for each draw and each resample would take a hundred times as long.
    if readout.name == names.LEARNED:
        learned = readout.credit(loaded.vectors[rows], items, sheet.odd_last)
        sheet.add(run, names.TRAINING_PROTOTYPES, learned)
        return
    distinct = sheet.distinct

    def earned(draws: Iterable[np.ndarray]) -> list[np.ndarray]:
        return [readout.credit(vectors[rows], items, distinct) for vectors in draws]

    for one in draw_representations(
        loaded.vectors, given.features[run], given.taxonomy, given.draws
    ):
        resampled = earned(one.resamples)
        sheet.add_draws(run, one.representation, earned(one.vectors), resampled)


def _add_held_out(sheet: Scoresheet, path: Path) -> None:
    earned = np.load(path)
    if earned.shape != (len(sheet.odd_last),) or not np.all((earned >= 0) & (earned <= 1)):
        raise InputError(f"{path} must hold a credit from 0 to 1 per judgment of {sheet.name!r}.")
    for representation in names.PAPER_REPRESENTATIONS:
        sheet.add(FITTED, representation, earned.astype(np.float64))


def category_splits(scored: np.ndarray, spanned: np.ndarray | int) -> Iterator[Split]:
    if isinstance(spanned, np.ndarray):
        for count in (1, 2, 3):
            yield Split(str(count), scored & (spanned == count))
        yield Split("macro_mean", scored, spanned)
    yield Split("sample_mean", scored)
