"""Lupyan's two predictions on photographs: an autoencoder with labels against one without."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labels_matter.analysis.contrasts import Contrast, Contrasts
from labels_matter.analysis.items import (
    category_codes,
    check_same_images,
    fresh_codes,
    fresh_order,
    sample_digest,
)
from labels_matter.analysis.kinds.bridge import WITH, WITHOUT
from labels_matter.analysis.score_sets import ScoreSet, image_means, write_score_sets
from labels_matter.analysis.undefined import Undefined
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


def tabulate_bridge(
    *,
    train: Mapping[Run, Path],
    test: Mapping[Run, Path],
    taxonomy: Taxonomy,
    settings: Inference,
    table: Path,
    sampling: Path,
    categories: Path,
    verdicts: Path,
) -> None:
    """`train` and `test` hold the feature files of both conditions, with the same seeds."""
    defined, undefined = {}, Undefined()
    for run in train:
        with undefined.noting(train[run].parent, run):
            defined[run] = _measure(train[run], test[run], taxonomy)
    seeds = [seed for model, seed in defined if model == WITHOUT and (WITH, seed) in defined]
    if not seeds:
        write_score_sets([], table, sampling, undefined=undefined.rows)
        write_table(pd.DataFrame(columns=_CATEGORY_COLUMNS), categories)
        write_table(pd.DataFrame(columns=COLUMNS), verdicts)
        return
    runs = [Run(model, seed) for model in (WITHOUT, WITH) for seed in seeds]
    measured = {run: defined[run] for run in runs}
    check_same_images({run: one.digest for run, one in measured.items()}, "test")
    credit = np.array([one.credit for one in measured.values()])
    error = _score_set(runs, _ERROR, np.array([one.error for one in measured.values()]))
    write_score_sets(
        [_score_set(runs, _ACCURACY, credit), error], table, sampling, undefined=undefined.rows
    )

    unlabelled = [measured[Run(WITHOUT, seed)] for seed in seeds]
    images = members(unlabelled[0].category, len(taxonomy.basic))
    gains = [_from_labels(_score_set(runs, _ACCURACY, credit[:, rows])) for rows in images]
    without, with_labels = np.split(
        np.array([credit[:, rows].mean(axis=1) for rows in images]).T, 2
    )
    varies = np.array([one.variability for one in unlabelled])
    room = np.array([one.room for one in unlabelled])
    low, high = np.transpose([gain.interval() for gain in gains])
    per_category = {
        "basic": taxonomy.basic,
        "variability": varies.mean(axis=0),
        "room": room.mean(axis=0),
        "n": [len(rows) for rows in images],
        "value": [gain.value for gain in gains],
        "low": low,
        "high": high,
    }
    write_table(pd.DataFrame(per_category)[_CATEGORY_COLUMNS], categories)

    helped = _helps_variable(np.stack([varies, with_labels - without, room], axis=1), settings)
    costs = _costs_reconstruction(error, settings)
    write_table(pd.DataFrame([helped, costs], columns=COLUMNS), verdicts)


def _measure(train: Path, test: Path, taxonomy: Taxonomy) -> _Measured:
    trained, tested = read_features(train), read_features(test)
    codes, order = category_codes(trained, taxonomy), fresh_order(tested)
    fresh_codes(tested, taxonomy)
    category = category_codes(tested, taxonomy)[order]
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
        tested.extras[_ERROR][order].astype(np.float64),
        sample_digest(tested, order),
    )


def _score_set(runs: list[Run], metric: str, per_image: np.ndarray) -> ScoreSet:
    return image_means(dict(zip(runs, per_image, strict=True)), metric)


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
