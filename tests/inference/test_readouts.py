"""The centred and the learned readout."""

import numpy as np
import pytest

from labels_matter.behaviour.judgments import Judgments
from labels_matter.measures import learned_readout
from labels_matter.measures.learned_readout import held_out, learned_credit
from tests.inference.scored import (
    MODEL,
    NAMES,
    concepts,
    features,
    observers,
    odd_column,
    pair_products,
    prototypes,
    random_triplets,
    saved,
    tabulate,
    things,
    value,
)


def test_centred_equals_a_plain_loop(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(8, 5))
    vectors, judgments = truth + 3, observers(rng, truth, 200)
    centred = (vectors - vectors.mean(axis=0))[::-1]
    expected = np.mean([odd_column(centred[row]) for row in judgments.triplets] == judgments.choice)
    table = tabulate(
        tmp_path,
        readouts=["centred"],
        judgments=saved(tmp_path, judgments),
        prototypes={MODEL: prototypes(tmp_path, vectors)},
        benchmark=things(tmp_path, judgments, {MODEL: features(tmp_path / "f.h5", vectors, NAMES)}),
    )
    assert set(table.readout) == {"centred"}
    for split in ("sample_mean", "all"):
        assert value(table, "model", split) == pytest.approx((expected, 200))


def planted(items=150, n=20_000):
    """Judgments follow 3 dimensions, which the vectors mix with 12 larger ones of noise."""
    rng = np.random.default_rng(0)
    truth, triplets = rng.normal(size=(items, 3)), random_triplets(rng, items, n)
    rotation = np.linalg.qr(rng.normal(size=(15, 15)))[0]
    vectors = np.c_[truth, rng.normal(0, 1.5, (items, 12))] @ rotation
    choice = pair_products(truth, triplets).argmax(axis=1)
    return vectors, Judgments(concepts(items), triplets, choice)


@pytest.mark.parametrize("random", [False, True])
def test_learned_finds_a_planted_transform_and_nothing_in_random_answers(tmp_path, random):
    vectors, judgments = planted()
    if random:
        judgments.choice[:] = np.random.default_rng(1).integers(3, size=len(judgments.choice))
    runs = {MODEL: features(tmp_path / "model.h5", vectors, judgments.items)}
    benchmark = things(tmp_path, judgments, runs)
    table = tabulate(tmp_path, benchmark=benchmark, readouts=["centred", "learned"])
    centred, _ = value(table[table.readout == "centred"], "model", "all")
    learned, n = value(table[table.readout == "learned"], "model", "all")
    assert n == pytest.approx(20_000 / 9, rel=0.1)
    if random:
        assert learned == pytest.approx(1 / 3, abs=0.025)
    else:
        assert centred < 0.5
        assert learned > 0.85


def test_nothing_about_a_scored_concept_enters_its_fit(monkeypatch):
    vectors, judgments = planted(60, 3000)
    odd_last, place, fits = judgments.odd_last(), np.random.default_rng(1).permutation(60), []
    fit = learned_readout._transform

    def recorded(*given):
        fits.append(fit(*given))
        return fits[-1]

    monkeypatch.setattr(learned_readout, "_transform", recorded)
    earned = learned_credit(vectors, odd_last, place)
    assert not earned[~held_out(odd_last, place)].any()

    first_fold = place % 3 == 0
    touched = first_fold[odd_last].any(axis=1)
    odd_last[touched] = np.roll(odd_last[touched], 1, axis=1)
    vectors[first_fold] += 5
    learned_credit(vectors, odd_last, place)
    assert np.array_equal(fits[0], fits[3])
    assert not np.allclose(fits[1], fits[4])
