"""A run with degenerate features is listed with the reason, and changes nothing for the others."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from labels_matter.analysis.classification import tabulate_classification
from labels_matter.analysis.clustering import measure_clustering
from labels_matter.analysis.clustering_table import tabulate_clustering
from labels_matter.analysis.model_similarity import tabulate_model_similarity
from labels_matter.analysis.prototypes import make_prototypes
from labels_matter.analysis.rsa import tabulate_rsa
from labels_matter.analysis.similarity import tabulate_similarity
from labels_matter.analysis.storage import read_undefined
from labels_matter.behaviour.dissimilarities import Dissimilarities, save_dissimilarities
from labels_matter.common.runs import Run
from labels_matter.io.features import write_features
from labels_matter.io.tables import read_table
from labels_matter.report.tsne import map_features
from tests.inference.scored import (
    NAMES,
    TAXONOMY,
    features,
    into,
    observers,
    pictured,
    saved,
    summarised,
    tabulate,
    things,
)

BASIC, TRUTH = NAMES * 4, np.random.default_rng(0).normal(size=(8, 5))
JUDGMENTS = observers(np.random.default_rng(1), TRUTH, 150)
OF_FIRST = (np.array(BASIC) == "a")[:, None]
FAULTS = {
    "constant": (lambda vectors: np.tile(vectors[0], (32, 1)), "equal"),
    "zero": (lambda vectors: np.where(OF_FIRST, 0, vectors), "all zeros"),
    "nan": (lambda vectors: np.where(OF_FIRST, np.nan, vectors), "NaN"),
}


def feature_files(folder, fault):
    """Two seeds each of two sound conditions, and of one with the fault."""
    rng, files = np.random.default_rng(2), {}
    for run in [Run(model, seed) for model in ("broken", "x", "y") for seed in (0, 1)]:
        vectors = np.tile(TRUTH, (4, 1)) + rng.normal(size=(32, 5))
        vectors = FAULTS[fault][0](vectors) if run.model == "broken" else vectors
        files[run] = features(folder / f"{run.model}{run.seed}.h5", vectors, BASIC)
    return files


def assert_same_for_the_others(found, expected):
    tables = found[~found.isin(["broken"]).any(axis=1)], expected
    pd.testing.assert_frame_equal(
        *(one.sort_values(list(one), ignore_index=True) for one in tables)
    )


def made_prototypes(files):
    for path in files.values():
        make_prototypes(path, None, None, TAXONOMY, path.with_suffix(".prototypes"))
    return {run: path.with_suffix(".prototypes") for run, path in files.items()}


def categories(folder, files, readouts=()):
    judgments = saved(folder, JUDGMENTS)
    runs = {run: pictured(path) for run, path in files.items()}
    tabulate(folder, judgments=judgments, prototypes=runs, readouts=readouts)


def benchmark(folder, files, readouts=()):
    tabulate(folder, benchmark=things(folder, JUDGMENTS, files), readouts=readouts)


def clustering(folder, files):
    measured = {run: path.with_suffix(".json") for run, path in files.items()}
    for run, path in files.items():
        measure_clustering(path, path, run, TAXONOMY, "superordinate", measured[run])
    tabulate_clustering(measured, "train", into(folder))


def rsa(folder, files):
    items = tuple(f"{name}_{row}" for row, name in enumerate(NAMES))
    save_dissimilarities(Dissimilarities(items, squareform(pdist(TRUTH))[None]), folder / "rdm")
    targets = {"target": ("human", folder / "rdm", files)}
    tabulate_rsa(targets, into(folder), draws=50)


# Each step, and the fault that leaves it a value: centring moves a zero.
STEPS = {
    "triplets": (categories, None),
    "benchmark": (benchmark, None),
    "centred": (partial(categories, readouts=["centred"]), "zero"),
    "learned": (partial(benchmark, readouts=["learned"]), "zero"),
    "clustering": (clustering, None),
    "rsa": (rsa, None),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", STEPS)
def test_a_degenerate_run_is_listed_and_the_others_keep_their_numbers(tmp_path, name, fault):
    (step, harmless), files = STEPS[name], feature_files(tmp_path, fault)
    step(tmp_path, {run: path for run, path in files.items() if run.model != "broken"})
    summary, contrasts = summarised(tmp_path, ["broken", "x", "y"])
    step(tmp_path, files)
    beside, contrasts_beside = summarised(tmp_path, ["broken", "x", "y"])
    assert_same_for_the_others(beside, summary)

    listed = read_table(tmp_path / "undefined")
    if fault == harmless:
        assert listed.empty
        assert "broken" in set(beside.model)
    else:
        assert set(zip(listed.model, listed.seed, strict=True)) == {("broken", 0), ("broken", 1)}
        assert listed.reason.str.contains(FAULTS[fault][1]).all()
        assert_same_for_the_others(contrasts_beside, contrasts)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_similarity_tables_and_maps_go_on_past_a_degenerate_run(tmp_path, fault):
    files, path = feature_files(tmp_path, fault), tmp_path / "table"
    for step, given in (
        (tabulate_similarity, made_prototypes(files)),
        (tabulate_model_similarity, files),
    ):
        step({run: file for run, file in given.items() if run.model != "broken"}, into(tmp_path))
        expected = read_table(path)
        step(given, into(tmp_path))
        found = read_table(path)
        assert np.isfinite(found.value).all()
        assert_same_for_the_others(found, expected)
    map_features(features=files[Run("broken", 0)], output=path)
    assert np.isfinite(read_table(path)[["x", "y"]]).all(axis=None)


def test_class_scores_that_never_vary_are_no_accuracy(tmp_path):
    labels = {"truth": np.eye(8, dtype=bool)[[*range(8)] * 4], "classes": np.array(NAMES)}
    block = {"features": np.ones((32, 2)), "scores": np.tile(np.arange(8.0), (32, 1))}
    write_features(tmp_path / "test.h5", [block], list(map(str, range(32))), BASIC, {}, labels)
    tabulate_classification({Run("broken", 0): tmp_path / "test.h5"}, into(tmp_path))
    assert read_table(tmp_path / "table").empty
    assert read_undefined(tmp_path / "sampling")[0][:2] == ["broken", 0]
