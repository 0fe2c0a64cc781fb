import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labels_matter.analysis.blocks import Block, write_blocks
from labels_matter.analysis.robustness import tabulate_robustness
from labels_matter.analysis.summary import summarise
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.tables import read_table
from labels_matter.measures.uncertainty import mean_covariance


def summarised(folder, conditions, scores=None, metric="stability", **columns):
    if scores:
        values = np.array(list(scores.values()))
        n = values.shape[1]
        rows = pd.DataFrame(scores.keys(), columns=["model", "seed"])
        rows = rows.assign(n=n, metric=metric, value=values.mean(axis=1), **columns)
        block = Block(rows, mean_covariance(values), n - 1)
        write_blocks([block], folder / "table", folder / "sampling")
    outputs = {name: folder / name for name in ("summary", "contrasts")}
    summarise(sampling={"some": folder / "sampling"}, conditions=conditions, **outputs)
    return [read_table(path) for path in outputs.values()]


def test_with_one_seed_contrasts_are_corrected_paired_t_tests(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.random(30) / 2 + rng.random((4, 30)) / 9 + [[0.02], [0], [0], [0]]
    scores = {(model, 0): row for model, row in zip(["a", "b", "c", "vgg"], values, strict=True)}
    summary, contrasts = summarised(tmp_path, list("abc"), scores)
    assert list(summary.model) == ["a", "b", "c", "vgg"]
    assert set(summary.seeds) == {1}
    assert list(contrasts.model + contrasts.other) == ["ab", "ac", "bc"]
    for row in contrasts.itertuples():
        expected = stats.ttest_rel(scores[row.model, 0], scores[row.other, 0])
        assert (row.low, row.high) == pytest.approx(expected.confidence_interval(1 - 0.05 / 3))
        assert row.p_adjusted == pytest.approx(min(3 * expected.pvalue, 1), rel=1e-3)


def test_runs_are_paired_by_seed_and_not_by_row(tmp_path):
    a, b = [0.2, 0.5, 0.8], [0.11, 0.39, 0.7]
    scores = {("a", seed): [a[seed]] * 9 for seed in (0, 1, 2)}
    scores |= {("b", seed): [b[seed]] * 9 for seed in (2, 0, 1)}
    _, contrasts = summarised(tmp_path, ["a", "b"], scores)
    expected = stats.ttest_rel(a, b).confidence_interval()
    assert (contrasts.low[0], contrasts.high[0]) == pytest.approx(expected)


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
    tabulate_robustness(runs, tmp_path / "table", tmp_path / "sampling")
    summary, contrasts = summarised(tmp_path, ["a", "b"])
    exact = summary[summary.metric == "exact"]
    assert list(exact.strength) == ["0.1", "0.2"]
    assert list(exact.estimate) == pytest.approx((stability > 0.2).mean(axis=1))
    assert contrasts[["low", "high"]].to_numpy() == pytest.approx(-0.25)

    np.savez(tmp_path / "b.npz", image=list("avwxyz"), stability=stability, **grades)
    with pytest.raises(InputError, match="same test images"):
        tabulate_robustness(runs, tmp_path / "table", tmp_path / "sampling")


def test_a_measure_that_some_seeds_lack_is_paired_on_the_rest(tmp_path):
    values = {("a", 0): 0.1, ("a", 1): 0.2, ("a", 2): 0.9, ("b", 2): 0.5, ("c", 0): 0.3}
    scores = {run: [value] * 9 for run, value in values.items()}
    _, contrasts = summarised(tmp_path, list("abc"), scores)
    assert list(contrasts.seeds) == [1, 1, 0]
    assert list(contrasts.estimate) == pytest.approx([0.4, -0.2, np.nan], nan_ok=True)


def test_a_share_of_the_ceiling_that_does_not_vary_is_not_certain(tmp_path):
    scores = {("a", 0): [1] * 4, ("b", 0): [1] * 4, ("c", 0): [0, 1, 1, 1]}
    summary, contrasts = summarised(tmp_path, list("abc"), scores, "ceiling_share")
    assert list(summary.estimate) == [1, 1, 0.75]
    assert list(summary.low.isna()) == [True, True, False]
    assert list(contrasts.p.isna()) == [True, False, False]


def test_a_separations_interval_stops_at_zero(tmp_path):
    scores = {("a", 0): [0.1] * 2, ("a", 1): [0.3] * 2}
    summary, _ = summarised(tmp_path, ["a"], scores, "separation_within_groups")
    assert summary.low[0] == 0
