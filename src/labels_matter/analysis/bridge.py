"""Lupyan's two predictions on photographs: an autoencoder with labels against one without."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labels_matter.analysis import items
from labels_matter.analysis.contrasts import Contrast, Contrasts
from labels_matter.analysis.kinds.bridge import CATEGORIES, VERDICTS, WITH, WITHOUT
from labels_matter.analysis.measure import FeatureFiles
from labels_matter.analysis.score_sets import ScoreSet, image_means
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.features import read_features
from labels_matter.io.tables import write_table
from labels_matter.measures.category_gains import correlation, prototype_credit, variability
from labels_matter.measures.vectors import check_rows, check_varied, group_sums, members
from labels_matter.measures.verdicts import COLUMNS, Finding, verdict_row
from labels_matter.simulation.paper import PAPER
from labels_matter.study.inference import Inference
from labels_matter.study.taxonomy import Taxonomy

_ACCURACY, _ERROR = "prototype_accuracy", "reconstruction_error"
_CATEGORY_COLUMNS = ["basic", "variability", "room", "n", "value", "low", "high"]
_SOURCE = {"paper": PAPER, "basis": "images"}


class _Measured(NamedTuple):
    """One run: `variability` and `room` per category, and the rest per test image."""

    variability: np.ndarray
    room: np.ndarray
    category: np.ndarray
    credit: np.ndarray
    error: np.ndarray
    digest: str


def tabulate_bridge(files: FeatureFiles, settings: Inference, writer: TableWriter) -> None:
    """`files` are of both conditions, with the same seeds. Only whole pairs of them count."""
    defined, basic = {}, files.taxonomy.basic
    for run, train in files.train.items():
        with writer.undefined.noting(train.parent, run):
            defined[run] = _measure(train, files.test[run], files.taxonomy)
    seeds = [seed for model, seed in defined if model == WITHOUT and (WITH, seed) in defined]
    runs = [Run(model, seed) for model in (WITHOUT, WITH) for seed in seeds]
    items.check_same_images({run: defined[run].digest for run in runs}, "test")
    score_sets, categories, verdicts = [], [], []
    if runs:
        credit = {run: defined[run].credit for run in runs}
        error = image_means({run: defined[run].error for run in runs}, _ERROR)
        score_sets = [image_means(credit, _ACCURACY), error]
        unlabelled = [defined[Run(WITHOUT, seed)] for seed in seeds]
        varies = np.array([one.variability for one in unlabelled])
        room, gains = np.array([one.room for one in unlabelled]), np.empty(varies.shape)
        for code, rows in enumerate(members(unlabelled[0].category, len(basic))):
            accuracy = image_means({run: credit[run][rows] for run in runs}, _ACCURACY)
            without, with_labels = accuracy.rows.value.to_numpy().reshape(2, -1)
            gains[:, code], gain = with_labels - without, _from_labels(accuracy)
            described = basic[code], varies[:, code].mean(), room[:, code].mean(), len(rows)
            categories.append((*described, gain.value, *gain.interval()))
        measures = np.stack([varies, gains, room], axis=1)
        verdicts = [_helps_variable(measures, settings), _costs_reconstruction(error, settings)]
    writer.write_scores(score_sets)
    writer.write_rows(categories, _CATEGORY_COLUMNS, CATEGORIES)
    write_table(pd.DataFrame(verdicts, columns=COLUMNS), writer.layout.work(VERDICTS))


def _measure(train: Path, test: Path, taxonomy: Taxonomy) -> _Measured:
    trained, tested = read_features(train), read_features(test)
    codes, order = items.category_codes(trained, taxonomy), items.fresh_order(tested)
    items.fresh_codes(tested, taxonomy)
    category = items.category_codes(tested, taxonomy)[order]
    if _ERROR not in tested.extras:
        raise InputError(f"{test.name} has no `{_ERROR}`.")
    check_rows(trained.features, trained.image, nonzero=True)
    check_varied(trained.features)
    sums = group_sums(trained.features, codes, len(taxonomy.basic))
    check_rows(sums, taxonomy.basic, nonzero=True)
    check_rows(tested.features, tested.image, nonzero=True)
    # Room to improve is measured on the training images. The test images' own baseline would share
    # its noise with the gain, and regression to the mean would pass for an effect.
    missed = 1 - prototype_credit(trained.features, codes, sums, leave_out=True)
    return _Measured(
        variability(trained.features, codes, sums),
        np.bincount(codes, missed) / np.bincount(codes),
        category,
        prototype_credit(tested.features[order], category, sums),
        tested.extras[_ERROR][order],
        items.sample_digest(tested, order),
    )


def _from_labels(score_set: ScoreSet) -> Contrast:
    both = Contrasts(score_set, (WITHOUT, WITH))
    without, with_labels = map(both.measurement, np.split(np.arange(len(score_set.rows)), 2))
    return both.contrast([(1, with_labels), (-1, without)])


def _helps_variable(measures: np.ndarray, settings: Inference) -> dict[str, Any]:
    """`measures` is seeds × (variability, gain, room) × categories."""
    seeds, _, count = measures.shape
    plain, low, high, _ = correlation(measures[:, :2])
    value, least, most, needed = correlation(measures)
    note = f"With room not held equal, it is {plain:.2f} ({low:.2f} to {high:.2f})."
    return verdict_row(
        Finding(value, least, most, seeds, needed, count, settings.least_categories, "categories"),
        claim="labels_help_variable_categories",
        statement="Labels help most for the categories whose images vary most.",
        measure="Correlation across categories of variability with the gain in accuracy from "
        "labels, with room to improve held equal",
        paper_figure="A gain of about 0.44 for variable categories, and none for others",
        note="" if np.isnan(low) else note,
        **_SOURCE,
    )


def _costs_reconstruction(error: ScoreSet, settings: Inference) -> dict[str, Any]:
    # Errors are compared by the log of their ratio.
    cost, n = _from_labels(error).test, error.rows.n[0]
    rise, low, high = np.expm1([cost.value, *cost.interval()])
    needed = cost.seeds_needed()
    return verdict_row(
        Finding(rise, low, high, cost.seeds, needed, n, settings.least_images, "images"),
        claim="labels_cost_reconstruction",
        statement="Labels make an autoencoder worse at reconstructing its images.",
        measure="Rise in reconstruction error with labels, as a share of the error without them",
        paper_figure="A rise for variable categories, t(38) = 14, and none for others",
        **_SOURCE,
    )
