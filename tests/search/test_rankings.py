from itertools import combinations

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from labels_matter import odd_one_out_accuracy
from labels_matter.analysis.choices import earned_sixths
from labels_matter.analysis.inputs import Choices
from labels_matter.behaviour.judgments import Judgments, load_judgments, save_judgments
from labels_matter.behaviour.parts import decides, split_judgments
from labels_matter.io.features import Features
from labels_matter.io.tables import read_table
from labels_matter.search.rankings import going_on, rank
from labels_matter.study.taxonomy import Taxonomy

ITEMS = tuple(f"item{number:02}" for number in range(16))
TAXONOMY = Taxonomy(ITEMS, {"basic": ITEMS}, {})
TWO_TRAINED = Taxonomy(ITEMS[:2], {}, {"things_id": ITEMS[:2]})
MEANING = np.random.default_rng(0).normal(size=(16, 4))


def judged(rng):
    triplets = rng.permuted(np.array(list(combinations(range(16), 3))), axis=1)
    seen = MEANING[triplets] + rng.normal(0, 0.7, (len(triplets), 3, 4))
    products = [np.vecdot(seen[:, a], seen[:, b]) for a, b in ((1, 2), (0, 2), (0, 1))]
    return Judgments(ITEMS, triplets, np.argmax(products, axis=0))


def network(rng, noise=1.0):
    return Features(MEANING + rng.normal(0, noise, MEANING.shape), *[np.array(ITEMS)] * 2)


def parts(folder, judgments, of_concepts=False):
    save_judgments(judgments, folder / "whole.h5")
    for name, deciding in (("search", True), ("rest", False)):
        path = folder / f"{name}.h5"
        split_judgments(whole=folder / "whole.h5", share=0.5, deciding=deciding, output=path)
        taxonomy = TWO_TRAINED if of_concepts else TAXONOMY
        yield Choices("people", path, of_concepts, taxonomy, None, "cosine")


def ranked(folder, choices, networks, keep=1):
    heats = [folder / f"{name}.npz" for name in networks]
    for path, (name, file) in zip(heats, networks.items(), strict=True):
        sixths = earned_sixths(choices, file, "plain") if file else np.empty(0, np.uint8)
        np.savez(path, candidate=name, epochs=1, sixths=sixths)
    given = {"earlier": None, "number": 1, "keep": keep, "is_last": keep == 1, "groupings": {}}
    rank(heats=heats[1:], baseline=heats[0], choices=choices, output=folder / "r.csv", **given)
    return read_table(folder / "r.csv", ("difference",)).set_index("candidate")


def test_the_parts_share_no_triplet_whatever_the_order_of_items_or_rows():
    judgments = judged(np.random.default_rng(0))
    chosen = decides(judgments, 0.3)
    assert chosen.mean() == pytest.approx(0.3, abs=0.06)
    turned = Judgments(ITEMS, judgments.triplets[::-1, ::-1], judgments.choice)
    assert (decides(turned.renumbered(ITEMS[::-1]), 0.3) == chosen[::-1]).all()


@pytest.mark.parametrize("of_concepts", [False, True])
def test_candidates_are_ranked_by_their_accuracy_on_the_deciding_part(of_concepts, tmp_path):
    rng = np.random.default_rng(1)
    deciding, _ = parts(tmp_path, judged(rng), of_concepts)
    noises = {"base": 1, "poor": 5, "good": 0.01, "fair": 0.8}
    networks = {name: network(rng, noise) for name, noise in noises.items()}
    table = ranked(tmp_path, deciding, networks | {"collapsed": None}, keep=2)
    assert going_on(tmp_path / "r.csv") == ["good", "fair"]
    assert table.outcome.tolist() == ["kept", "kept", "dropped", "dropped", "baseline"]
    triplets = load_judgments(deciding.judgments).odd_last()
    triplets = triplets[(triplets >= 2).all(axis=1)] if of_concepts else triplets
    expected = {
        name: odd_one_out_accuracy(one.features, triplets) for name, one in networks.items()
    }
    for name, accuracy in expected.items():
        assert table.value[name] == pytest.approx(accuracy)
        assert table.difference[name] == pytest.approx(accuracy - expected["base"])
    assert table.low["good"] < table.difference["good"] < table.high["good"]
    assert of_concepts or table.high["poor"] < 0 < table.low["good"]


def test_equal_candidates_show_no_winners_curse(tmp_path):
    rng, in_race, afterwards = np.random.default_rng(2), [], []
    for _ in range(25):
        deciding, rest = parts(tmp_path, judged(rng))
        names = [f"c{number}" for number in range(13)]
        table = ranked(tmp_path, deciding, {name: network(rng) for name in names})
        (winner,) = going_on(tmp_path / "r.csv")
        in_race.append(table.value[winner] - table.value.mean())
        fresh = {k: earned_sixths(rest, network(rng), "plain").mean() / 6 for k in names}
        afterwards.append(fresh[winner] - np.mean(list(fresh.values())))
    assert np.mean(in_race) > 0.04
    assert ttest_1samp(afterwards, 0).pvalue > 0.05 and abs(np.mean(afterwards)) < 0.02
