from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import chisquare

from labels_matter.behaviour.design import deal
from labels_matter.behaviour.judgments import load_judgments
from labels_matter.behaviour.observers import simulate_judgments
from labels_matter.common.errors import InputError
from labels_matter.io.features import write_features
from labels_matter.study.judgments import Design, SimulatedJudgments
from labels_matter.study.taxonomy import Taxonomy


def grouped(groups):
    basic = tuple(f"c{row}" for row in range(len(groups)))
    return Taxonomy(basic, {"basic": basic, "group": tuple(map(str, groups))}, {})


def showings(lists):
    return Counter(frozenset(t) for t in lists.reshape(-1, 3).tolist() if len(set(t)) == 3)


def test_the_papers_design():
    groups = np.arange(30) % 10
    lists = deal(Design(), grouped(groups), "group")
    assert lists.shape == (51, 210, 3)
    seen = showings(lists)
    spans = {triplet: len({groups[item] for item in triplet}) for triplet in seen}
    assert Counter(spans.values()) == {1: 10, 2: 435, 3: 1375}
    assert {(spans[t], n) for t, n in seen.items()} == {(1, 51), (2, 9), (2, 10), (3, 4), (3, 5)}

    places = Counter(
        (frozenset(t), item, place)
        for t in lists.reshape(-1, 3).tolist()
        for place, item in enumerate(t)
    )
    for triplet, count in seen.items():
        assert all(abs(places[triplet, i, p] - count / 3) < 1 for i in triplet for p in range(3))
    for trials in lists:
        assert len(showings(trials)) == 200
        # The outsider of a two-group triplet, and a catch trial's answer, have no favourite place.
        for rows, slack in ((groups[trials], 4), (trials, 1)):
            odd = Counter(
                [t.count(x) for x in t].index(1) for t in rows.tolist() if len(set(t)) == 2
            )
            assert max(odd.values()) - min(odd[place] for place in range(3)) <= slack


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 4), min_size=3, max_size=11), st.sampled_from(["group", None]))
def test_a_small_taxonomy_shows_everyone_every_triplet(groups, level):
    lists = deal(Design(participants=2), grouped(groups), level)
    assert showings(lists) == {frozenset(t): 2 for t in combinations(range(len(groups)), 3)}


@pytest.mark.parametrize(
    "groups",
    [np.arange(200) // 10, [0] * 198 + [1, 2], [0] * 200, range(200), np.arange(5000) % 2],
)
def test_a_large_taxonomy_gets_the_whole_budget(groups):
    lists = deal(Design(), grouped(groups), "group")
    assert lists.shape == (51, 210, 3)
    assert len(showings(lists)) == 1820


def test_a_design_repeats_with_its_seed():
    taxonomy = grouped(np.arange(30) // 3)
    first, again, other = (deal(Design(seed=seed), taxonomy, "group") for seed in (1, 1, 2))
    assert (first == again).all() and showings(first) != showings(other)


def test_two_categories_make_no_triplet():
    with pytest.raises(InputError, match="no triplet"):
        deal(Design(), grouped([0, 1]), None)


def test_observers_choose_by_the_softmax_of_dot_products(tmp_path):
    a, b, c = np.array([[2.0, 0.0], [1.5, 1.0], [0.2, 1.0]])
    names = ["c2", "c0", "c1"]
    write_features(tmp_path / "e.h5", [{"features": np.array([c, a, b])}], names, names, {})
    observers = SimulatedJudgments(design=Design(participants=6000), temperature=2)
    simulate_judgments(observers, tmp_path / "e.h5", grouped([0, 0, 1]), "group", tmp_path / "j.h5")
    judgments = load_judgments(tmp_path / "j.h5")
    assert judgments.source == "simulated"
    expected = 6000 * softmax(np.array([b @ c, a @ c, a @ b]) / 2)
    assert chisquare(np.bincount(judgments.odd_last()[:, 2]), expected).pvalue > 0.001
