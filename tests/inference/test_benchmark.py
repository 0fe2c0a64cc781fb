"""The benchmark's choice of photographs and triplets, and its intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from labels_matter.behaviour.judgments import Judgments
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.tables import read_table
from labels_matter.measures.clustered_means import clustered_means
from labels_matter.measures.intervals import Estimate
from tests.inference.scored import (
    MODEL,
    NAMES,
    concepts,
    features,
    observers,
    odd_column,
    pair_products,
    random_triplets,
    summarised,
    tabulate,
    things,
    value,
)


def test_benchmark_scores_all_models_on_the_photographed_triplets(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(8, 5))
    judgments = observers(rng, truth, 300, lapses=0)
    # The leaked photographs would spoil concept a, and are all that concept h has.
    noise = rng.normal(size=(7, 5))
    photographs = [*(truth[:7] + noise), *(truth[:7] - noise), -50 * truth[0], truth[7]]
    basic, leaked = [*NAMES[:7] * 2, "a", "h"], [False] * 14 + [True] * 2
    runs = {MODEL: features(tmp_path / "model.h5", photographs, basic, leaked)}
    tabled = {Run("spose", 0): features(tmp_path / "spose.h5", truth, NAMES)}
    benchmark = things(tmp_path, judgments, runs, ("b",), tabled=tabled)
    table = tabulate(tmp_path, benchmark=benchmark)

    held = [{judgments.items[item] for item in row} for row in judgments.triplets]
    scored = sum("h" not in items for items in held)
    for model in ("model", "spose"):
        assert value(table, model, "all") == (1, scored)
        assert value(table, model, "unseen") == (1, sum(not {"h", "b"} & items for items in held))
    assert value(table, "noise_ceiling", "all")[0] == 1
    assert list(read_table(tmp_path / "exclusions").n) == [4, 300 - scored, scored]

    features(tmp_path / "model.h5", truth[:2], NAMES[:2])
    with pytest.raises(InputError, match="2 of its 8 concepts have one"):
        tabulate(tmp_path, benchmark=benchmark)


def test_benchmark_gives_sposes_known_accuracy(tmp_path, shared_data):
    names = tuple((shared_data / "unique_id.txt").read_text().split())
    triplets = np.loadtxt(shared_data / "triplets_noise_ceiling.txt", np.int32)
    vectors = np.loadtxt(shared_data / "spose_embedding_49d_sorted.txt")
    runs = {Run("spose", 0): features(tmp_path / "spose.h5", vectors[::-1], names[::-1])}
    judgments = Judgments(names, triplets, np.full(len(triplets), 2))
    table = tabulate(tmp_path, benchmark=things(tmp_path, judgments, runs), similarity="dot")
    assert value(table, "spose", "all") == pytest.approx((0.6348, 20_000), abs=1e-4)


@pytest.mark.parametrize(
    ("endings", "chosen"),
    [
        (["_02s", "_03b", "_01s"], "seen by participants"),
        (["_03s", "_01s", "_02s"], "first by name"),
        (["_01s"], "first by name"),
    ],
)
def test_one_picture_of_each_concept_is_its_reference(tmp_path, endings, chosen):
    rng = np.random.default_rng(0)
    truth, count = rng.normal(size=(8, 5)), len(endings)
    vectors = rng.normal(0, 3, (count, 8, 5))
    vectors[count // 2] = truth
    image = [f"{name}/{name}{ending}.jpg" for ending in endings for name in NAMES]
    runs = {MODEL: features(tmp_path / "model.h5", np.vstack(vectors), NAMES * count, image=image)}
    judgments = observers(rng, truth, 100, lapses=0)
    table = tabulate(tmp_path, benchmark=things(tmp_path, judgments, runs))
    scores = table.query("model == 'model' and split == 'all' and metric == 'accuracy'")
    picks = [odd_column(vectors.mean(axis=0)[::-1][row]) for row in judgments.triplets]
    assert dict(zip(scores.representation, scores.value, strict=True)) == pytest.approx(
        {"concept_prototypes": np.mean(picks == judgments.choice), "reference_images": 1}
    )
    used = read_table(tmp_path / "photographs")
    assert (list(used.chosen), list(used.n)) == (["all", chosen], [8 * count, 8])


@pytest.mark.parametrize("readouts", [(), ("centred", "learned")])
def test_a_table_that_lacks_concepts_costs_the_other_models_nothing(tmp_path, readouts):
    rng = np.random.default_rng(0)
    names, truth, triplets = concepts(30), rng.normal(size=(30, 5)), random_triplets(rng, 30, 2000)
    judgments = Judgments(names, triplets, pair_products(truth, triplets).argmax(axis=1))
    runs = {MODEL: features(tmp_path / "model.h5", truth + rng.normal(size=(30, 5)), names)}
    words = {Run("words", 0): features(tmp_path / "words.h5", truth[5:], names[5:])}
    summaries, benchmark = [], things(tmp_path, judgments, runs)
    for tabled in ({}, words):
        given = replace(benchmark, tabled=tabled)
        table = tabulate(tmp_path, benchmark=given, similarity="dot", readouts=readouts)
        summaries.append(summarised(tmp_path, ["model"])[0].query("model != 'words'"))
    pd.testing.assert_frame_equal(*(one.reset_index(drop=True) for one in summaries))
    if not readouts:
        assert value(table, "words", "all") == (1, (triplets >= 5).all(axis=1).sum())


def test_the_item_jackknife_equals_leaving_out_each_item():
    rng = np.random.default_rng(0)
    items, values = random_triplets(rng, 12, 150), rng.random((150, 2))
    rows = np.flatnonzero((items != 4).all(axis=1))
    _, (whole, by_triplet), df = clustered_means(values, rows, np.arange(150), None, None, items)
    without = [
        values[rows][(items[rows] != item).all(axis=1)].mean(axis=0) for item in {*range(12)} - {4}
    ]
    assert whole + 2 * by_triplet == pytest.approx(10 * np.cov(np.transpose(without), bias=True))
    assert df == 10


@pytest.mark.parametrize("n", [1500, 10_000])
def test_intervals_cover_new_concepts_and_photographs(n):
    rng, found = np.random.default_rng(0), []
    for _ in range(250):
        truth, triplets = rng.normal(size=(150, 4)), random_triplets(rng, 150, n)
        choice = (pair_products(truth, triplets) + rng.gumbel(size=(n, 3))).argmax(axis=1)
        models = [truth + rng.normal(0, noise, truth.shape) for noise in (0.7, 1)]
        right = np.transpose([pair_products(m, triplets).argmax(axis=1) == choice for m in models])
        measures = np.c_[right[:, 0], right @ [1, -1]]
        codes = np.ravel_multi_index(np.sort(triplets).T, (150,) * 3)
        means, covariances, df = clustered_means(
            measures, np.arange(n), codes, None, None, triplets
        )
        variances = np.max([one.diagonal() for one in covariances], axis=0)
        reach = Estimate(0, 1, df).critical() * np.sqrt(variances)
        found.append((means, reach))
    means, reach = np.transpose(found, (1, 0, 2))
    covered = (abs(means - means.mean(axis=0)) < reach).mean(axis=0)
    assert covered == pytest.approx([0.955, 0.955], abs=0.035)
