import numpy as np
import pytest

from labels_matter.behaviour.judgments import save_judgments
from labels_matter.behaviour.observers import simulate
from labels_matter.behaviour.spose import cross_fit, fit_spose
from labels_matter.common.errors import InputError
from labels_matter.io.features import read_features
from labels_matter.study.judgments import Design, SimulatedJudgments, SposeFit
from labels_matter.study.taxonomy import Taxonomy


def planted(items, participants=51):
    rng = np.random.default_rng(0)
    vectors = rng.uniform(0.8, 2, (items, 5)) * (rng.random((items, 5)) < 0.4)
    basic = tuple(map(str, range(items)))
    observers = SimulatedJudgments(design=Design(participants=participants))
    return vectors, simulate(observers, vectors, Taxonomy(basic, {"basic": basic}, {}), None)


def test_a_planted_embedding_is_recovered(tmp_path):
    vectors, judgments = planted(30)
    save_judgments(judgments, tmp_path / "j.h5")
    fit_spose(SposeFit(), tmp_path / "j.h5", tmp_path / "fit.h5", tmp_path / "held_out.npy")

    a, b, odd = vectors[judgments.odd_last().T]
    chances = np.exp([np.vecdot(a, b), np.vecdot(a, odd), np.vecdot(b, odd)])
    ceiling = (chances.max(axis=0) / chances.sum(axis=0)).mean()
    held_out = np.load(tmp_path / "held_out.npy")
    assert held_out.shape == judgments.choice.shape
    assert held_out.mean() == pytest.approx(ceiling, abs=0.02)

    fit = read_features(tmp_path / "fit.h5")
    assert tuple(fit.basic) == judgments.items and fit.provenance["source"] == "simulated"
    assert fit.features.min() == 0 and 5 <= fit.features.shape[1] < 15
    assert np.corrcoef(vectors.T, fit.features.T)[:5, 5:].max(axis=1).min() > 0.9


def test_few_judgments_of_each_item_do_not_empty_the_embedding(shared_data):
    vectors = np.loadtxt(shared_data / "spose_embedding_49d_sorted.txt")[::9]
    basic = tuple(map(str, range(len(vectors))))
    observers = SimulatedJudgments(
        design=Design(triplets=(0, 0, 6000), trials=(0, 0, 6000), participants=1)
    )
    judgments = simulate(observers, vectors, Taxonomy(basic, {"basic": basic}, {}), None)
    assert cross_fit(SposeFit(folds=3), judgments.odd_last(), len(basic))[1].mean() > 0.45


def test_memorising_earns_nothing():
    # Everyone gives the same arbitrary answer to a triplet, so a leak would score far above chance.
    rng = np.random.default_rng(0)
    distinct = np.unique(np.sort([rng.permutation(40)[:3] for _ in range(300)]), axis=0)
    odd_last = np.repeat(rng.permuted(distinct, axis=1), 10, axis=0)
    vectors, held_out, _ = cross_fit(SposeFit(dimensions=10, penalties=(0.25,)), odd_last, 40)
    a, b, odd = vectors[odd_last.T]
    assert (np.vecdot(a, b) > np.maximum(np.vecdot(a, odd), np.vecdot(b, odd))).mean() > 0.9
    assert held_out.mean() == pytest.approx(1 / 3, abs=0.08)


def test_a_triplets_own_responses_do_not_move_its_prediction():
    odd_last = planted(8, participants=6)[1].odd_last()
    own = (np.sort(odd_last) == np.sort(odd_last[0])).all(axis=1)
    credits = []
    for turn in range(3):
        odd_last[own] = np.roll(np.sort(odd_last[0]), turn)
        credits.append(cross_fit(SposeFit(dimensions=4), odd_last, 8)[1][0])
    assert sum(credits) == pytest.approx(1)


def test_too_few_triplets():
    with pytest.raises(InputError, match="at least 5 distinct"):
        cross_fit(SposeFit(), planted(4)[1].odd_last(), 4)
