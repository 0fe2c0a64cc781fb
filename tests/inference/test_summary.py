import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from labels_matter.analysis.robustness import tabulate_robustness
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.measures.scales import Scale
from labels_matter.measures.uncertainty import mean_covariance
from tests.inference import scored
from tests.inference.scored import into


def summarised(folder, conditions, scores=None, metric="stability", families=None, **columns):
    if scores:
        values = np.array(list(scores.values()))
        n = values.shape[1]
        rows = pd.DataFrame(scores.keys(), columns=["model", "seed"])
        rows = rows.assign(n=n, metric=metric, value=values.mean(axis=1), **columns)
        score_set = ScoreSet(rows, mean_covariance(values), n - 1)
        into(folder).write_scores([score_set])
    return scored.summarised(folder, conditions, **families or {})


def exact(values):
    """Scores with no sampling noise, from each model's value at each seed."""
    return {(model, seed): [v] * 9 for model, row in values.items() for seed, v in enumerate(row)}


def test_with_one_seed_contrasts_are_paired_t_tests_with_tukeys_correction(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.random(30) / 2 + rng.random((4, 30)) / 9 + [[0.02], [0], [0], [0]]
    scores = {(model, 0): row for model, row in zip(["a", "b", "c", "vgg"], values, strict=True)}
    summary, contrasts = summarised(tmp_path, list("abc"), scores)
    assert list(summary.model) == ["a", "b", "c", "vgg"]
    assert set(summary.seeds) == {1}
    assert list(contrasts.model + contrasts.other) == ["ab", "ac", "bc"]
    for row in contrasts.itertuples():
        expected = stats.ttest_rel(scores[row.model, 0], scores[row.other, 0])
        tukey = stats.studentized_range(3, 29)
        reach = tukey.isf(0.05) / np.sqrt(2) * row.estimate / expected.statistic
        assert (row.low, row.high) == pytest.approx(
            row.estimate + np.array([-reach, reach]), abs=1e-6
        )
        assert row.p == pytest.approx(expected.pvalue, rel=1e-3)
        assert row.p_adjusted == pytest.approx(tukey.sf(abs(expected.statistic) * 2**0.5), rel=1e-3)


def test_without_sampling_noise_it_is_tukeys_test_for_randomised_score_sets(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(0.5, 0.03, (4, 1)) + rng.normal(0, 0.05, 3) + rng.normal(0, 0.01, (4, 3))
    _, contrasts = summarised(tmp_path, list("abcd"), exact(dict(zip("abcd", values, strict=True))))
    design = np.c_[np.eye(4).repeat(3, axis=0), np.tile(np.eye(3), (4, 1))[:, 1:]]
    mean_square = np.linalg.lstsq(design, values.ravel())[1].item() / 6
    gaps = np.subtract(*values.mean(axis=1)[np.array(np.triu_indices(4, 1))])
    error, tukey = np.sqrt(mean_square / 3), stats.studentized_range(4, 6)
    assert list(contrasts.low) == pytest.approx(gaps - tukey.isf(0.05) * error, abs=1e-6)
    assert list(contrasts.p_adjusted) == pytest.approx(tukey.sf(abs(gaps) / error), rel=1e-3)
    assert list(contrasts.p) == pytest.approx(
        2 * stats.t.sf(abs(gaps) / error / 2**0.5, 6), rel=1e-3
    )


def test_references_and_planned_pairs_are_families_of_their_own(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.random((4, 30)) / 2 + [[0.1], [0], [0], [0]]
    scores = {(model, 0): row for model, row in zip(["a", "b", "c", "vgg"], values, strict=True)}
    families = {"references": ["vgg", "absent"], "planned": [("b", "a"), ("a", "vgg")]}
    _, contrasts = summarised(tmp_path, list("abc"), scores, families=families)
    for family, pairs in (("references", ["avgg", "bvgg", "cvgg"]), ("planned", ["ba", "avgg"])):
        rows = contrasts[contrasts.family == family]
        assert list(rows.model + rows.other) == pairs
        for row in rows.itertuples():
            expected = stats.ttest_rel(scores[row.model, 0], scores[row.other, 0])
            ends = expected.confidence_interval(1 - 0.05 / len(pairs))
            assert (row.low, row.high) == pytest.approx(ends, abs=1e-5)
            assert row.p_adjusted == pytest.approx(min(expected.pvalue * len(pairs), 1), rel=1e-3)


@pytest.mark.parametrize(
    ("metric", "least", "most"),
    [("exact", 0, 1), ("silhouette", -1, 1), ("between", 0, 2), ("ratio", 0, np.inf)],
)
@pytest.mark.parametrize("seeds", [1, 2, 3])
@pytest.mark.parametrize("spread", [0.1, 1])
def test_intervals_agree_with_p_and_keep_to_the_range(tmp_path, metric, least, most, seeds, spread):
    rng, models = np.random.default_rng(seeds), list("abcdefg")
    logits = np.linspace(-4, 4, 7)[:, None, None] + rng.normal(0, spread, (7, seeds, 1))
    values = expit(logits + rng.normal(0, 1, (7, seeds, 6)))
    scores = {(models[m], seed): values[m, seed] for m in range(6) for seed in range(seeds)}
    scores["g", -1] = values[6, 0]
    families = {"references": ["g"], "planned": [("a", "c"), ("f", "b")]}
    summary, contrasts = summarised(tmp_path, models[:6], scores, metric, families)
    assert list(contrasts.p_adjusted < 0.05) == list((contrasts.low > 0) | (contrasts.high < 0))
    assert (contrasts.p <= contrasts.p_adjusted + 1e-9).all()
    for table, low, high in ((summary, least, most), (contrasts, least - most, most - least)):
        assert table.estimate.between(table.low, table.high).all()
        assert low <= table.low.min() < table.high.max() <= high


def test_a_doubled_ratio_is_found_among_far_larger_ones(tmp_path):
    values = {
        "a": [1.49, 1.57, 1.36],
        "b": [0.86, 0.72, 0.75],
        "c": [41, 52, 47],
        "d": [19, 15, 18],
    }
    _, contrasts = summarised(tmp_path, list(values), exact(values), "ratio")
    assert contrasts.estimate[0] == pytest.approx(0.6967, abs=1e-4)
    assert contrasts.p_adjusted[0] < 0.01
    assert 0.1 < contrasts.low[0] < contrasts.high[0] < 1.5


def test_runs_are_paired_by_seed_and_not_by_row(tmp_path):
    a, b = [0.2, 0.5, 0.8], [0.11, 0.39, 0.7]
    scores = {("a", seed): [a[seed]] * 9 for seed in (0, 1, 2)}
    scores |= {("b", seed): [b[seed]] * 9 for seed in (2, 0, 1)}
    _, contrasts = summarised(tmp_path, ["a", "b"], scores)
    expected = stats.ttest_rel(a, b).confidence_interval()
    assert (contrasts.low[0], contrasts.high[0]) == pytest.approx(expected, abs=1e-6)


def test_three_seeds_can_show_a_clear_lead_among_many_conditions(tmp_path):
    values = np.random.default_rng(0).normal(0.5, 0.01, (11, 3))
    values[0] += 0.08
    scores = {(str(model), seed): [value] * 9 for (model, seed), value in np.ndenumerate(values)}
    _, contrasts = summarised(tmp_path, list(map(str, range(11))), scores)
    assert list(contrasts.p_adjusted < 0.05) == list(contrasts.model == "0")
    assert list(contrasts.low > 0) == list(contrasts.model == "0")
    assert (contrasts.p <= contrasts.p_adjusted).all()


def test_perfect_scores_keep_an_interval_and_do_not_differ(tmp_path):
    scores = {(model, seed): np.ones(50) for model in "ab" for seed in range(3)}
    summary, contrasts = summarised(tmp_path, ["a", "b"], scores, "exact")
    assert (summary.low[0], summary.high[0]) == pytest.approx((0.925, 1), abs=0.005)
    assert contrasts.low[0] < 0 < contrasts.high[0]
    assert contrasts.p[0] == 1


def test_accuracies_on_different_tasks_are_not_compared(tmp_path):
    scores = {(model, 0): [0, 1, 1] for model in "abc"}
    summary, contrasts = summarised(tmp_path, list("abc"), scores, "exact", classes=[9, 3, 9])
    assert len(summary) == 3
    assert list(contrasts.model + contrasts.other) == ["ac"]


def test_robustness_joins_runs_by_image(tmp_path):
    stability = np.random.default_rng(0).random((2, 6)) / 2
    image, grades = np.array(list("uvwxyz")), {"distortion": ["blur"] * 2, "strength": [0.1, 0.2]}
    np.savez(tmp_path / "a.npz", image=image, stability=stability, exact=stability > 0.2, **grades)
    np.savez(tmp_path / "b.npz", image=image[::-1], stability=stability[:, ::-1] + 0.25, **grades)
    runs = {Run(model, 0): tmp_path / f"{model}.npz" for model in "ab"}
    tabulate_robustness(runs, into(tmp_path))
    summary, contrasts = summarised(tmp_path, ["a", "b"])
    right = summary[summary.metric == "exact"]
    assert list(right.strength) == ["0.1", "0.2"]
    assert list(right.estimate) == pytest.approx((stability > 0.2).mean(axis=1))
    assert contrasts[["low", "high"]].to_numpy() == pytest.approx(-0.25)

    np.savez(tmp_path / "b.npz", image=list("avwxyz"), stability=stability, **grades)
    with pytest.raises(InputError, match="same test images"):
        tabulate_robustness(runs, into(tmp_path))


def test_a_measure_that_some_seeds_lack_is_paired_on_the_rest(tmp_path):
    values = {("a", 0): 0.1, ("a", 1): 0.2, ("a", 2): 0.9, ("b", 2): 0.5, ("c", 0): 0.3}
    scores = {run: [value] * 9 for run, value in values.items()}
    _, contrasts = summarised(tmp_path, list("abc"), scores)
    assert list(contrasts.seeds) == [1, 1, 0]
    assert list(contrasts.estimate) == pytest.approx([0.4, -0.2, np.nan], nan_ok=True)


def test_shares_of_the_ceiling_that_do_not_vary_are_not_certain(tmp_path):
    rows = pd.DataFrame(
        {"model": ["a", "b"], "seed": 0, "n": 4, "metric": "ceiling_share", "value": 1.0}
    )
    score_set = ScoreSet(rows, np.zeros((2, 2)), 3, scale=Scale("share", -0.5, 1))
    into(tmp_path).write_scores([score_set])
    summary, contrasts = summarised(tmp_path, ["a", "b"])
    assert summary.low[0] < 0.5
    assert summary.high[0] == 1
    assert contrasts.low[0] < 0 < contrasts.high[0]


def test_a_separations_interval_stays_above_zero(tmp_path):
    summary, _ = summarised(tmp_path, ["a"], exact({"a": [0.1, 0.3]}), "separation_within_groups")
    assert 0 < summary.low[0] < 0.1
