from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

from labels_matter.analysis.blocks import read_blocks
from labels_matter.analysis.prototypes import load_prototypes, make_prototypes
from labels_matter.analysis.summary import summarise
from labels_matter.analysis.triplets import tabulate_triplets
from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.features import write_features
from labels_matter.io.tables import read_table
from labels_matter.measures import ceilings
from labels_matter.study.taxonomy import Taxonomy

NAMES = tuple("abcdefgh")
GROUPS = ("x",) * 4 + ("y",) * 3 + ("z",)
TAXONOMY = Taxonomy(NAMES, {"basic": NAMES, "superordinate": GROUPS}, {})
MODEL = Run("model", 0)


def features(path, vectors, basic, leaked=None):
    extras = None if leaked is None else {"leaked": np.array(leaked)}
    image = [f"{name}_{row}" for row, name in enumerate(basic)]
    write_features(path, [{"features": np.array(vectors, float)}], image, basic, {}, extras)
    return path


def prototypes(folder, vectors, taxonomy=TAXONOMY):
    table = features(folder / "categories.h5", vectors, taxonomy.basic)
    make_prototypes(None, None, table, taxonomy, 1, folder / "prototypes.h5")
    return folder / "prototypes.h5"


def saved(folder, judgments):
    save_judgments(judgments, folder / "judgments.h5")
    return {"people": folder / "judgments.h5"}


def tabulate(folder, taxonomy=TAXONOMY, **given):
    outputs = {name: folder / name for name in ("table", "sampling", "disagreements", "exclusions")}
    level = "superordinate" if "superordinate" in taxonomy.levels else None
    defaults = {"judgments": {}, "prototypes": {}, "similarity": "cosine", "group_level": level}
    tabulate_triplets(taxonomy=taxonomy, **defaults | given, **outputs)
    return read_table(folder / "table")


def value(table, model, split, metric="accuracy"):
    rows = table[(table.model == model) & (table.split == split) & (table.metric == metric)]
    return rows.value.iloc[0], rows.n.iloc[0]


def odd_column(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return int(np.argmax([unit[1] @ unit[2], unit[0] @ unit[2], unit[0] @ unit[1]]))


def observers(rng, vectors, n, lapses=0.3):
    """People who follow `vectors` but for lapses. Their items are not in the taxonomy's order."""
    triplets = np.array([rng.permutation(8)[:3] for _ in range(n)], np.int32)
    choice = np.array([odd_column(vectors[::-1][row]) for row in triplets])
    choice = np.where(rng.random(n) < lapses, rng.integers(3, size=n), choice)
    people = rng.integers(12, size=n).astype(np.int32)
    return Judgments(NAMES[::-1], triplets, choice, people, None, "human", True, {"too fast": 4})


def test_bayes_bound_of_the_things_noise_ceiling_set(shared_data):
    votes = ceilings.count_votes(np.loadtxt(shared_data / "triplets_noise_ceiling.txt", int))
    assert np.nanmean(ceilings.bayes_credit(votes)) == pytest.approx(0.672, abs=5e-4)


def test_ceilings_by_hand():
    votes = ceilings.count_votes(np.array([[0, 1, 2], [1, 0, 2], [2, 1, 0], [3, 1, 0]]))
    np.testing.assert_equal(ceilings.bayes_credit(votes), [1, 1, 0, np.nan])
    np.testing.assert_equal(ceilings.leave_one_out_credit(votes), [0.5, 0.5, 0, np.nan])
    np.testing.assert_equal(ceilings.null_credit(np.array([0, 2, 2, 0, 1])), [0.5] * 4 + [0])


@pytest.mark.parametrize("seed", range(3))
def test_every_row_equals_a_plain_count(tmp_path, seed):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=(8, 5))
    vectors, judgments = truth + rng.normal(0, 0.5, (8, 5)), observers(rng, truth, 260)
    table = tabulate(
        tmp_path,
        judgments=saved(tmp_path, judgments),
        prototypes={MODEL: prototypes(tmp_path, vectors)},
    )

    shown = [[7 - item for item in row] for row in judgments.triplets]
    answers = defaultdict(Counter)
    for row, choice in zip(shown, judgments.choice, strict=True):
        answers[frozenset(row)][row[choice]] += 1

    def majority(counts, answer):
        top = [item for item, count in counts.items() if count == max(counts.values())]
        return (answer in top) / len(top)

    earned = defaultdict(list)
    for row, choice in zip(shown, judgments.choice, strict=True):
        groups, counts = [GROUPS[item] for item in row], answers[frozenset(row)]
        credits = {
            "model": odd_column(vectors[row]) == choice,
            "null_bound": majority(Counter(judgments.choice), choice),
            "odd_superordinate": groups.count(groups[choice]) == 1
            if len({*groups}) == 2
            else 1 / 3,
        }
        if counts.total() > 1:
            credits["bayes_bound"] = majority(counts, row[choice])
            credits["noise_ceiling"] = majority(counts - Counter([row[choice]]), row[choice])
            credits["on_repeats"] = credits["model"]
        for model, credit in credits.items():
            for split in (str(len({*groups})), "sample_mean"):
                earned[model, split].append(credit)

    on_repeats = np.mean(earned["on_repeats", "sample_mean"])
    share = (on_repeats - 1 / 3) / (np.mean(earned["noise_ceiling", "sample_mean"]) - 1 / 3)
    assert value(table, "model", "sample_mean", "ceiling_share")[0] == pytest.approx(share)
    for (model, split), credits in earned.items():
        if model != "on_repeats":
            assert value(table, model, split) == pytest.approx((np.mean(credits), len(credits)))
            macro = np.mean([np.mean(earned[model, split]) for split in "123"])
            assert value(table, model, "macro_mean")[0] == pytest.approx(macro)
    kept = read_table(tmp_path / "exclusions")
    assert dict(zip(kept.reason, kept.n, strict=True)) == {"too fast": 4, "kept": 260}


def test_the_share_of_the_ceiling_has_the_variance_of_a_jackknife(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(8, 5))
    triplets = np.repeat(list(combinations(range(8), 3)), 10, axis=0)
    choice = np.array([odd_column(truth[row]) for row in triplets])
    choice = np.where(rng.random(560) < 0.4, rng.integers(3, size=560), choice)
    judgments, vectors = Judgments(NAMES, triplets, choice), truth + rng.normal(0, 0.4, (8, 5))
    sets = saved(tmp_path, judgments)
    tabulate(tmp_path, judgments=sets, prototypes={MODEL: prototypes(tmp_path, vectors)})
    block = read_blocks(tmp_path / "sampling")[-1]

    model = np.array([odd_column(vectors[row]) for row in triplets]) == choice
    ceiling = ceilings.leave_one_out_credit(ceilings.count_votes(judgments.odd_last()))
    above = (np.array([model, ceiling]) - 1 / 3).reshape(2, 56, 10).sum(axis=2)
    shares = np.divide(*(above.sum(axis=1, keepdims=True) - above))
    assert block.rows.metric[0] == "ceiling_share"
    assert block.covariance[0, 0] == pytest.approx(55 * shares.var(), rel=0.05)


def test_credit_is_averaged_over_draws(tmp_path):
    rng = np.random.default_rng(0)
    test = features(tmp_path / "test.h5", rng.normal(size=(40, 5)), NAMES * 5)
    make_prototypes(None, test, None, TAXONOMY, 7, tmp_path / "drawn.h5")
    judgments = observers(rng, rng.normal(size=(8, 5)), 50)
    sets = saved(tmp_path, judgments)
    table = tabulate(tmp_path, judgments=sets, prototypes={MODEL: tmp_path / "drawn.h5"})
    draws = load_prototypes(tmp_path / "drawn.h5").vectors["single_exemplars"]
    picks = [[odd_column(draw[::-1][row]) for row in judgments.triplets] for draw in draws]
    found, _ = value(table[table.representation == "single_exemplars"], "model", "sample_mean")
    assert found == pytest.approx(np.mean(picks == judgments.choice), abs=1e-5)


def test_a_flat_taxonomy_with_no_repeats_and_constant_features(tmp_path):
    flat = Taxonomy(NAMES[:4], {"basic": NAMES[:4]}, {})
    judgments = Judgments(flat.basic, np.array([*combinations(range(4), 3)]), np.full(4, 2))
    runs = {MODEL: prototypes(tmp_path, np.ones((4, 3)), flat)}
    table = tabulate(tmp_path, flat, judgments=saved(tmp_path, judgments), prototypes=runs)
    assert set(table.split) == {"sample_mean"}
    assert set(table.model) == {"model", "null_bound"}
    assert table.value.to_numpy() == pytest.approx(1 / 3, abs=1e-8)


@pytest.mark.parametrize("people", [1, 400])
def test_a_split_of_one_triplet_has_a_value_but_no_interval(tmp_path, people):
    triplets = np.tile([[0, 1, 2], [0, 1, 4], [0, 2, 5], [1, 2, 7]], (people, 1))
    choice, participant = np.tile([0, 2, 2, 1], people), np.arange(4 * people) // 4
    sets = saved(tmp_path, Judgments(NAMES, triplets, choice, participant))
    tabulate(tmp_path, judgments=sets)
    summarise(
        sampling={"triplets": tmp_path / "sampling"},
        conditions=[],
        summary=tmp_path / "summary",
        contrasts=tmp_path / "contrasts",
    )
    rows = read_table(tmp_path / "summary").query("model == 'odd_superordinate'")
    assert list(rows.split) == ["1", "2", "macro_mean", "sample_mean"]
    assert list(rows.estimate) == pytest.approx([1 / 3, 2 / 3, 1 / 2, 7 / 12])
    assert list(rows.low.isna()) == [True, False, True, False]


def test_no_judgments_give_headed_empty_tables(tmp_path):
    table = tabulate(tmp_path, prototypes={MODEL: prototypes(tmp_path, np.eye(8))})
    assert table.empty
    assert "split" in table
    assert read_table(tmp_path / "disagreements").empty


def test_a_fit_is_scored_by_its_held_out_credit_alone(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(8, 5))
    np.save(tmp_path / "credit.npy", np.arange(60) % 4 == 0)
    given = {
        "prototypes": {MODEL: prototypes(tmp_path, truth)},
        "held_out": {"people": tmp_path / "credit.npy"},
    }
    table = tabulate(tmp_path, judgments=saved(tmp_path, observers(rng, truth, 60, 0)), **given)
    fitted = table.query("model == 'spose_fitted' and split == 'sample_mean'")
    assert list(fitted.value[fitted.metric == "accuracy"]) == [0.25] * 3
    with pytest.raises(InputError, match="per judgment"):
        tabulate(tmp_path, judgments=saved(tmp_path, observers(rng, truth, 59)), **given)


def test_disagreements_lead_with_the_firmest_majority(tmp_path):
    angles = np.array([0, 0.1, 1, 1.5, 2, 2.5, 2.6, 3])
    runs = {MODEL: prototypes(tmp_path, np.c_[np.cos(angles), np.sin(angles)])}
    rows = [[0, 3, 1]] + [[1, 2, 0]] * 9 + [[0, 1, 2]] + [[0, 1, 4]] * 5 + [[0, 5, 1], [1, 5, 0]]
    judgments = Judgments(NAMES, np.array(rows), np.full(len(rows), 2))
    tabulate(tmp_path, judgments=saved(tmp_path, judgments), prototypes=runs)
    found = read_table(tmp_path / "disagreements").loc[:, "first":].to_numpy().tolist()
    assert found == [["a", "b", "c", "a", "0.9", "c", 10], ["a", "b", "d", "b", "1", "d", 1]]


def test_benchmark_scores_all_models_on_the_photographed_triplets(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(8, 5))
    judgments = observers(rng, truth, 300, lapses=0)
    # The leaked photographs would spoil concept a, and are all that concept h has.
    noise = rng.normal(size=(7, 5))
    photographs = [*(truth[:7] + noise), *(truth[:7] - noise), -50 * truth[0], truth[7]]
    basic, leaked = [*NAMES[:7] * 2, "a", "h"], [False] * 14 + [True] * 2
    things = {
        MODEL: features(tmp_path / "model.h5", photographs, basic, leaked),
        Run("spose", 0): features(tmp_path / "spose.h5", truth, NAMES),
    }
    taxonomy = Taxonomy(("one", "two"), {"basic": ("one", "two")}, {"things_id": ("b", "")})
    table = tabulate(tmp_path, taxonomy, benchmark=saved(tmp_path, judgments), things=things)

    held = [{judgments.items[item] for item in row} for row in judgments.triplets]
    scored = sum("h" not in items for items in held)
    for model in ("model", "spose"):
        assert value(table, model, "all") == (1, scored)
        assert value(table, model, "unseen") == (1, sum(not {"h", "b"} & items for items in held))
    assert value(table, "noise_ceiling", "all")[0] == 1
    assert list(read_table(tmp_path / "exclusions").n) == [4, 300 - scored, scored]

    things[MODEL] = features(tmp_path / "model.h5", truth[:2], NAMES[:2])
    with pytest.raises(InputError, match="2 of its 8 concepts have one"):
        tabulate(tmp_path, taxonomy, benchmark=saved(tmp_path, judgments), things=things)


def test_benchmark_gives_sposes_known_accuracy(tmp_path, shared_data):
    concepts = tuple((shared_data / "unique_id.txt").read_text().split())
    triplets = np.loadtxt(shared_data / "triplets_noise_ceiling.txt", np.int32)
    vectors = np.loadtxt(shared_data / "spose_embedding_49d_sorted.txt")
    table = tabulate(
        tmp_path,
        benchmark=saved(tmp_path, Judgments(concepts, triplets, np.full(len(triplets), 2))),
        things={Run("spose", 0): features(tmp_path / "spose.h5", vectors[::-1], concepts[::-1])},
        similarity="dot",
    )
    assert value(table, "spose", "all") == pytest.approx((0.6348, 20_000), abs=1e-4)


def test_the_error_of_test_prototypes_matches_their_spread_over_new_test_images(tmp_path):
    rng = np.random.default_rng(0)
    centres, basic = rng.normal(size=(len(NAMES), 12)), np.repeat(NAMES, 10)
    triplets = np.array(list(combinations(range(len(NAMES)), 3)), np.int32)
    choice = np.array([odd_column(centres[triplet]) for triplet in triplets])
    judgments = saved(tmp_path, Judgments(NAMES, triplets, choice))
    accuracies, added = [], []
    for _ in range(40):
        images = np.repeat(centres, 10, axis=0) + rng.normal(0, 2, (len(basic), 12))
        test = features(tmp_path / "test.h5", images, basic)
        make_prototypes(None, test, None, TAXONOMY, 1, tmp_path / "sampled.h5")
        # The same vectors with no images behind them give the variance from the triplets alone.
        fixed = prototypes(tmp_path, images.reshape(len(NAMES), 10, -1).mean(axis=1))
        runs = {MODEL: tmp_path / "sampled.h5", Run("fixed", 0): fixed}
        tabulate(tmp_path, judgments=judgments, prototypes=runs, group_level=None)
        (block,) = read_blocks(tmp_path / "sampling")
        sampled, plain = np.flatnonzero(block.rows.representation == "test_prototypes")
        accuracies.append(block.rows.value[sampled])
        added.append(block.covariance[sampled, sampled] - block.covariance[plain, plain])
    assert np.sqrt(np.mean(added)) == pytest.approx(np.std(accuracies, ddof=1), rel=0.25)
