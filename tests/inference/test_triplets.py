from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from labels_matter.analysis import scoresheet
from labels_matter.analysis.draws import draw_representations
from labels_matter.analysis.storage import read_score_sets, read_undefined
from labels_matter.behaviour.judgments import Judgments
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.tables import read_table
from labels_matter.measures.clustered_means import Sample
from labels_matter.study.taxonomy import Taxonomy
from tests.inference.scored import (
    GROUPS,
    MODEL,
    NAMES,
    TAXONOMY,
    features,
    observers,
    odd_column,
    pictured,
    prototypes,
    saved,
    summarised,
    tabulate,
    value,
)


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
            credits["ceiling_lower"] = majority(counts - Counter([row[choice]]), row[choice])
        for model, credit in credits.items():
            for split in (str(len({*groups})), "sample_mean"):
                earned[model, split].append(credit)

    for (model, split), credits in earned.items():
        assert value(table, model, split) == pytest.approx((np.mean(credits), len(credits)))
        macro = np.mean([np.mean(earned[model, split]) for split in "123"])
        assert value(table, model, "macro_mean")[0] == pytest.approx(macro)
    kept = read_table(tmp_path / "exclusions")
    assert dict(zip(kept.reason, kept.n, strict=True)) == {"too fast": 4, "kept": 260}


def test_credit_is_averaged_over_draws(tmp_path):
    rng = np.random.default_rng(0)
    test = features(tmp_path / "test.h5", rng.normal(size=(40, 5)), NAMES * 5)
    judgments = observers(rng, rng.normal(size=(8, 5)), 50)
    sets = saved(tmp_path, judgments)
    table = tabulate(tmp_path, judgments=sets, prototypes={MODEL: pictured(test)}, draws=7)
    _, _, (_, draws, _), *_ = draw_representations(np.eye(8), pictured(test), TAXONOMY, 7)
    picks = [[odd_column(draw[::-1][row]) for row in judgments.triplets] for draw in draws]
    found, _ = value(table[table.representation == "single_exemplars"], "model", "sample_mean")
    assert found == pytest.approx(np.mean(picks == judgments.choice), abs=1e-5)


def test_a_flat_taxonomy_with_no_repeats_and_constant_features(tmp_path):
    flat = Taxonomy(NAMES[:4], {"basic": NAMES[:4]}, {})
    judgments = Judgments(flat.basic, np.array([*combinations(range(4), 3)]), np.full(4, 2))
    runs = {MODEL: prototypes(tmp_path, np.ones((4, 3)), flat)}
    table = tabulate(tmp_path, flat, judgments=saved(tmp_path, judgments), prototypes=runs)
    assert set(table.split) == {"sample_mean"}
    assert set(table.model) == {"null_bound"}
    assert [row[:2] for row in read_undefined(tmp_path / "sampling")] == [["model", 0]]
    assert table.value.to_numpy() == pytest.approx(1 / 3, abs=1e-8)


@pytest.mark.parametrize("people", [1, 400])
def test_a_split_of_one_triplet_has_a_value_but_no_interval(tmp_path, people):
    triplets = np.tile([[0, 1, 2], [0, 1, 4], [0, 2, 5], [1, 2, 7]], (people, 1))
    choice, participant = np.tile([0, 2, 2, 1], people), np.arange(4 * people) // 4
    sets = saved(tmp_path, Judgments(NAMES, triplets, choice, participant))
    tabulate(tmp_path, judgments=sets)
    rows = summarised(tmp_path, [])[0].query("model == 'odd_superordinate'")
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
        # The same vectors with no images behind them give the variance from the triplets alone.
        fixed = prototypes(tmp_path, images.reshape(len(NAMES), 10, -1).mean(axis=1))
        runs = {MODEL: pictured(test), Run("fixed", 0): fixed}
        tabulate(tmp_path, judgments=judgments, prototypes=runs, group_level=None)
        (score_set,) = read_score_sets(tmp_path / "sampling")
        sampled, plain = np.flatnonzero(score_set.rows.representation == "test_prototypes")
        accuracies.append(score_set.rows.value[sampled])
        variances = score_set.covariances.matrices()[0].diagonal()
        added.append(variances[sampled] - variances[plain])
    assert np.sqrt(np.mean(added)) == pytest.approx(np.std(accuracies, ddof=1), rel=0.25)


def tabulate_many(folder, conditions):
    """Conditions of three seeds, but for one with two, on judgments with a known ceiling."""
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(8, 5))
    judgments = replace(observers(rng, truth, 300), best_chance=rng.uniform(0.7, 0.9, 300))
    runs = {}
    for run in [Run(f"m{n}", seed) for n in range(conditions) for seed in range(3)][1:]:
        images = np.tile(truth, (3, 1)) + rng.normal(0, 0.5, (24, 5))
        runs[run] = pictured(features(folder / f"{run.model}{run.seed}.h5", images, NAMES * 3))
    table = tabulate(folder, judgments=saved(folder, judgments), prototypes=runs)
    assert "ceiling_share" in set(table.metric)


def test_what_is_stored_grows_only_in_step_with_the_runs(tmp_path):
    sizes = []
    for conditions in (4, 16):
        tabulate_many(tmp_path, conditions)
        sizes.append((tmp_path / "sampling").stat().st_size)
    assert sizes[1] / sizes[0] < 47 / 11


def test_stored_credit_gives_the_same_intervals_as_stored_covariances(tmp_path, monkeypatch):
    tables, kinds = [], []
    for pair_bytes in (0, 10**6):
        monkeypatch.setattr(scoresheet, "_PAIR_BYTES", pair_bytes)
        tabulate_many(tmp_path, 3)
        kinds.append(type(read_score_sets(tmp_path / "sampling")[0].covariances.source))
        tables.append(pd.concat(summarised(tmp_path, ["m0", "m1", "m2"])))
    assert kinds == [np.ndarray, Sample]
    pd.testing.assert_frame_equal(*tables, rtol=1e-7)
