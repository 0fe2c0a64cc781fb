from itertools import product

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.distance import cdist, pdist
from scipy.special import comb

from labels_matter.simulation.stimuli import (
    Corpus,
    draw_corpus,
    observer_accuracy,
    pattern_likelihood,
)
from labels_matter.study.simulation import Simulation


@pytest.mark.parametrize("seed", range(12))
def test_corpora_have_the_stated_distances(seed):
    rng = np.random.default_rng(seed)
    bits, distance, flips = rng.integers(30, 50), 2 * rng.integers(1, 8), rng.integers(2, 13)
    settings = Simulation(
        seed=seed,
        bits=bits,
        categories=2 + seed % 3,
        prototype_distance=distance,
        novel_exemplars=5,
    )
    corpus = draw_corpus(settings, 0, flips)

    assert set(pdist(corpus.prototypes, "cityblock")) == {distance}
    for name, count in (("trained", 8), ("novel", 5)):
        flipped = (corpus.items[name] != corpus.prototypes[:, None]).sum(axis=-1)
        assert flipped.tolist() == [[flips] * count] * settings.categories


def test_novel_items_were_never_trained():
    settings = Simulation(prototype_distance=2, exemplars=50, novel_exemplars=50)
    trained, novel = (p.reshape(-1, 30) for p in draw_corpus(settings, 0, 2).items.values())
    assert cdist(trained, novel, "cityblock").min() > 0


def test_a_corpus_depends_on_its_seed_and_number_and_shares_prototypes_between_variabilities():
    first = draw_corpus(Simulation(), 0, 5)
    assert (draw_corpus(Simulation(), 0, 5).items["novel"] == first.items["novel"]).all()
    assert (draw_corpus(Simulation(), 0, 10).prototypes == first.prototypes).all()
    for other in (draw_corpus(Simulation(), 1, 5), draw_corpus(Simulation(seed=1), 0, 5)):
        assert (other.prototypes != first.prototypes).any()


def test_the_likelihood_with_replacement_matches_enumeration():
    draws = product(range(5), repeat=4)
    patterns = [tuple(np.bincount(bits, minlength=5) % 2) for bits in draws]
    likelihood = pattern_likelihood(5, 4, True)
    for pattern in product((0, 1), repeat=5):
        assert likelihood[sum(pattern)] == pytest.approx(patterns.count(pattern) / 5**4)


def test_items_drawn_with_replacement_follow_that_likelihood():
    corpus = draw_corpus(Simulation(with_replacement=True, exemplars=50), 0, 10)
    distances = (corpus.items["trained"] != corpus.prototypes[:, None]).sum(axis=-1)
    chance = pattern_likelihood(30, 10, True) * comb(30, np.arange(31))
    assert chance @ np.arange(31) == pytest.approx(15 * (1 - (14 / 15) ** 10))
    assert distances.mean() == pytest.approx(chance @ np.arange(31), abs=0.4)


def test_observers_match_a_hand_calculation():
    def patterns(*rows):
        return np.array([[int(bit) for bit in row.ljust(30, "0")] for row in rows], bool)

    # Two flips each. Distances to (own, other): (2, 0), (2, 2); and (2, 4), (2, 4).
    items = np.stack([patterns("11", "101"), patterns("1111", "110011")])
    corpus = Corpus(0, 2, patterns("", "11"), {"trained": items, "novel": items})
    nearest, ideal = observer_accuracy(Simulation(), corpus)[:, 0]
    assert (nearest, ideal) == ((0 + 0.5 + 1 + 1) / 4, (1 + 0.5 + 1 + 1) / 4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prototype_distance": 7}, "multiple of 2"),
        ({"prototype_distance": 16}, "at most 14 bits apart"),
        ({"categories": 6}, "readings.12_bits_apart.prototype_distance"),
        ({"low_flips": 10}, "less than high_flips"),
        ({"high_flips": 16}, "more than half"),
        ({"sweep": {"flips": [1]}}, "too few patterns"),
        ({"readings": {"paper": {}}}, "reserved"),
        ({"repeats": {"corpora": 10_000, "networks": 1000}}, "at most 20,000"),
    ],
)
def test_impossible_settings_are_refused_by_name(settings, message):
    with pytest.raises(ValidationError, match=message):
        Simulation(**settings)
