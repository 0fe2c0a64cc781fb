"""Noise ceilings against planted and published ones."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.special import softmax

from labels_matter.analysis.storage import read_score_sets
from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.behaviour.observers import simulate
from labels_matter.common.runs import Run
from labels_matter.measures import ceilings
from labels_matter.study.judgments import SimulatedJudgments
from labels_matter.study.taxonomy import Taxonomy
from tests.inference.scored import (
    MODEL,
    concepts,
    features,
    into,
    pair_products,
    prototypes,
    saved,
    summarised,
    tabulate,
    things,
    value,
)

ITEMS = concepts(20)
FLAT = Taxonomy(ITEMS, {"basic": ITEMS}, {})
TRUTH = np.random.default_rng(0).normal(0, 0.7, (20, 5))
EVERY = np.array(list(combinations(range(20), 3)), np.int32)


def answered(triplets):
    noise = np.random.default_rng(1).gumbel(size=triplets.shape)
    return Judgments(ITEMS, triplets, (pair_products(TRUTH, triplets) + noise).argmax(axis=1))


def scored(folder, judgments, noises=(0, 0.1, 10, 30)):
    """Models that stray further and further from the truth."""
    runs, rng = {}, np.random.default_rng(2)
    for noise in noises:
        (own := folder / str(noise)).mkdir()
        runs[Run(f"m{noise}", 0)] = prototypes(own, TRUTH + rng.normal(0, noise, (20, 5)), FLAT)
    return tabulate(folder, FLAT, None, "dot", judgments=saved(folder, judgments), prototypes=runs)


def test_ceilings_by_hand():
    votes = ceilings.count_votes(np.array([[0, 1, 2], [1, 0, 2], [2, 1, 0], [3, 1, 0]]))
    np.testing.assert_equal(ceilings.majority_credit(votes), [1, 1, 0, np.nan])
    np.testing.assert_equal(ceilings.majority_credit(votes, leave_out=True), [0.5, 0.5, 0, np.nan])
    np.testing.assert_equal(ceilings.null_credit(np.array([0, 2, 2, 0, 1])), [0.5] * 4 + [0])


@pytest.mark.parametrize(("answers", "close"), [(2, False), (5, False), (20, True)])
def test_bounds_bracket_a_planted_ceiling_and_give_a_share_only_if_close(tmp_path, answers, close):
    truth = softmax(pair_products(TRUTH, EVERY), axis=1).max(axis=1).mean()
    table = scored(tmp_path, answered(EVERY.repeat(answers, axis=0)))
    lower, upper = (
        value(table, name, "sample_mean")[0] for name in ("ceiling_lower", "bayes_bound")
    )
    assert lower < truth < upper
    assert ("noise_ceiling" in set(table.model)) == ("ceiling_share" in set(table.metric)) == close
    if close:
        assert value(table, "noise_ceiling", "sample_mean")[0] == pytest.approx(truth, abs=0.02)


def test_shares_are_a_rescaling_of_accuracies_and_keep_to_their_range(tmp_path):
    table = scored(tmp_path, answered(EVERY[::40].repeat(60, axis=0)))
    headroom = value(table, "noise_ceiling", "sample_mean")[0] - 1 / 3
    models = table[table.representation == "training_prototypes"]
    by_metric = models.pivot(index="model", columns="metric", values="value")
    assert list(by_metric.ceiling_share) == pytest.approx(
        list((by_metric.accuracy - 1 / 3) / headroom)
    )

    # Good and bad models pass for seeds of one condition, whose spread is then huge.
    score_set = read_score_sets(tmp_path / "sampling")[-1]
    score_set = score_set.where(score_set.rows.representation == "training_prototypes")
    into(tmp_path).write_scores([score_set.assign(model=list("abab"), seed=[0, 1, 1, 0])])
    summary, contrasts = summarised(tmp_path, ["a", "b"])
    assert (summary.low[0] * headroom, summary.high[0] * headroom) == pytest.approx((-1 / 3, 2 / 3))
    assert (contrasts.low[0] * headroom, contrasts.high[0] * headroom) == pytest.approx((-1, 1))


def test_a_shares_error_is_no_less_than_a_jackknifes(tmp_path):
    judgments = answered(EVERY[::10].repeat(40, axis=0))
    scored(tmp_path, judgments, noises=[0])
    score_set = read_score_sets(tmp_path / "sampling")[-1]
    model = pair_products(TRUTH, judgments.triplets).argmax(axis=1) == judgments.choice
    ceiling = ceilings.majority_credit(ceilings.count_votes(judgments.odd_last()))
    above = (np.array([model, ceiling]) - 1 / 3).reshape(2, -1, 40).sum(axis=2)
    shares = np.divide(*(above.sum(axis=1, keepdims=True) - above))
    assert score_set.rows.metric[0] == "ceiling_share"
    assert score_set.covariances.matrices()[0, 0, 0] >= (len(shares) - 1) * shares.var()


def test_the_ceiling_of_simulated_observers_is_exact(tmp_path):
    settings = SimulatedJudgments(name="simulated", temperature=2)
    judgments = simulate(settings, TRUTH, FLAT, None)
    table = scored(tmp_path, judgments, noises=[0])
    chances = np.exp(pair_products(TRUTH, judgments.triplets) / 2)
    exact = np.mean(chances.max(axis=1) / chances.sum(axis=1))
    assert value(table, "noise_ceiling", "sample_mean")[0] == pytest.approx(exact, abs=1e-5)
    assert value(table, "m0", "sample_mean", "ceiling_share")[0] == pytest.approx(1, abs=0.1)


def test_a_few_repeated_triplets_do_not_stand_for_a_whole_benchmark(tmp_path):
    easy = EVERY[np.ptp(pair_products(TRUTH, EVERY), axis=1).argsort()[-10:]]
    judgments = answered(np.vstack([EVERY, easy.repeat(50, axis=0)]))
    runs = {MODEL: features(tmp_path / "model.h5", TRUTH, ITEMS)}
    table = tabulate(tmp_path, benchmark=things(tmp_path, judgments, runs))
    assert set(table.model) == {"model", "null_bound", "bayes_bound", "ceiling_lower"}
    assert set(table.metric) == {"accuracy"}


@pytest.mark.parametrize("given", ["as repeats", "as repeats in another order", "mixed in", "not"])
def test_things_ceiling_comes_from_its_repeated_triplets(tmp_path, shared_data, given):
    names = tuple((shared_data / "unique_id.txt").read_text().split())
    vectors = np.loadtxt(shared_data / "spose_embedding_49d_sorted.txt")
    sample, repeats = (
        np.loadtxt(shared_data / f"triplets_{name}.txt", np.int32)
        for name in ("random_50k", "noise_ceiling")
    )
    often, path = Judgments(names, repeats, np.full(len(repeats), 2)), None
    if given.endswith("order"):
        often = replace(often, items=names[::-1], triplets=len(names) - 1 - repeats)
    if given.startswith("as repeats"):
        save_judgments(often, path := tmp_path / "repeats.h5")
    triplets = np.vstack([sample, repeats]) if given == "mixed in" else sample
    judgments = Judgments(names, triplets, np.full(len(triplets), 2))
    runs = {Run("spose", 0): features(tmp_path / "spose.h5", vectors, names)}
    table = tabulate(tmp_path, FLAT, things(tmp_path, judgments, runs, repeats=path), "dot")
    if given == "not":
        assert "noise_ceiling" not in set(table.model)
        assert set(table.metric) == {"accuracy"}
    else:
        assert value(table, "noise_ceiling", "all")[0] == pytest.approx(0.672, abs=1e-3)
        assert value(table, "spose", "all", "ceiling_share")[0] == pytest.approx(0.905, abs=0.007)
