import numpy as np
import pytest
from scipy import stats

from labels_matter.measures import clustered_means as module
from labels_matter.measures.clustered_means import clustered_means
from labels_matter.measures.intervals import Estimate, least_of, over_seeds, seeds_to_settle
from labels_matter.measures.tukey import Tukey
from labels_matter.measures.uncertainty import jackknife_covariance, mean_covariance


def assert_is_t_test(estimate, values):
    expected = stats.ttest_1samp(values, 0)
    assert estimate.interval() == pytest.approx(tuple(expected.confidence_interval()), abs=1e-5)
    assert estimate.p() == pytest.approx(expected.pvalue, rel=1e-3)


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_without_sampling_noise_it_is_a_t_test_over_seeds(seeds):
    values = np.random.default_rng(seeds).normal(1, 1, seeds)
    assert_is_t_test(over_seeds(values, np.zeros((seeds, seeds)), 99), values)


@pytest.mark.parametrize("copies", [1, 4])
def test_one_seed_or_equal_seeds_give_a_t_test_over_items(copies):
    values = np.tile(np.random.default_rng(0).normal(0.4, 1, 25), (copies, 1))
    assert_is_t_test(over_seeds(values.mean(axis=1), mean_covariance(values), 24), values[0])


@pytest.mark.parametrize("groups", [2, 4, 11])
@pytest.mark.parametrize("df", [2, 6, 20, 1000])
def test_with_one_variance_it_is_tukeys_distribution(groups, df):
    for tukey in (Tukey(groups, 1, df, 5), Tukey(groups, 0, 5, df)):
        for t in (0.5, 2.5, 4):
            expected = stats.studentized_range.sf(t * np.sqrt(2), groups, df)
            assert tukey.tail(t) == pytest.approx(expected, rel=1e-3)
        level = stats.studentized_range.sf(tukey.critical(0.05) * np.sqrt(2), groups, df)
        assert level == pytest.approx(0.05, rel=1e-3)


def test_with_two_variances_it_is_the_behrens_fisher_distribution():
    rng = np.random.default_rng(0)
    draws = 0.3**0.5 * rng.standard_t(2, 400_000) + 0.7**0.5 * rng.standard_t(9, 400_000)
    assert np.mean(abs(draws) > Tukey(2, 0.3, 2, 9).critical(0.05)) == pytest.approx(0.05, abs=1e-3)


@pytest.mark.parametrize("effect", [0.5, 1, 1.5])
def test_seeds_needed_is_the_size_of_a_t_test_with_80_percent_power(effect):
    seeds = np.arange(4, 100)
    power = stats.nct.sf(stats.t.isf(0.025, seeds - 1), seeds - 1, effect * np.sqrt(seeds))
    needed = Estimate(effect, 1 / np.sqrt(3), 999, 3, 1).seeds_needed()
    assert needed == pytest.approx(seeds[np.argmax(power >= 0.8)], abs=1)


def test_seeds_cannot_settle_what_the_data_leave_open():
    assert Estimate(1.5, 1, 999, 3, 0.5).seeds_needed() == np.inf
    near, far = (Estimate(value, 1, 999, 3, 1) for value in (1, 2))
    assert seeds_to_settle([near, far]) == near.seeds_needed() > far.seeds_needed()


def test_variance_is_that_of_a_two_way_analysis_of_variance():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(4, 1)) + rng.normal(size=30) + rng.normal(size=(4, 30))
    seeds, items = values.mean(axis=1), values.mean(axis=0)
    residual = ((values - seeds[:, None] - items + values.mean()) ** 2).sum() / (3 * 29)
    expected = (30 * seeds.var(ddof=1) + 4 * items.var(ddof=1) - residual) / 120
    assert over_seeds(seeds, mean_covariance(values), 29).error ** 2 == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_interval_at_the_p_value_ends_at_zero(seed):
    rng = np.random.default_rng(seed)
    estimate = Estimate(rng.uniform(0.5, 6), 1, rng.uniform(2, 50), 3, rng.uniform())
    assert estimate.interval(estimate.p())[0] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("right", [0, 1, 25, 39, 40])
def test_a_proportion_gets_wilsons_interval(right):
    p = right / 40
    expected = stats.binomtest(right, 40).proportion_ci(method="wilson")
    estimate = Estimate(p, np.sqrt(p * (1 - p) / 40), np.inf)
    assert estimate.proportion_interval(40) == pytest.approx(tuple(expected), abs=1e-7)


def test_a_perfect_score_on_few_clusters_is_not_certain():
    assert Estimate(1, 0, df=9).proportion_interval(500)[0] < 0.7


def test_only_the_upper_end_of_a_smallest_lead_is_corrected():
    low, high = least_of([Estimate(value, 1, np.inf).interval for value in (5, 3, 9, 9, 9)])
    assert (low, high) == pytest.approx((3 - 1.96, 3 + 2.576), abs=1e-3)


def test_jackknife_of_a_mean_is_its_covariance():
    values = np.random.default_rng(2).normal(size=(3, 12))
    left_out = (values.sum(axis=1, keepdims=True) - values) / 11
    assert jackknife_covariance(left_out) == pytest.approx(mean_covariance(values))


def test_one_unit_gives_no_interval():
    estimate = over_seeds(np.ones(2), mean_covariance(np.ones((2, 1))), 0)
    assert np.isnan([*estimate.interval(), *estimate.proportion_interval(1), estimate.p()]).all()


def sandwich(values, design, clusters):
    """The CR2 covariance of the mean of a regression's coefficients, as textbooks give it."""
    bread = np.linalg.inv(design.T @ design)
    residuals = values - design @ bread @ design.T @ values
    scores = []
    for cluster in set(clusters):
        x = design[clusters == cluster]
        roots, axes = np.linalg.eigh(np.eye(len(x)) - x @ bread @ x.T)
        adjusted = (axes / np.sqrt(roots)) @ axes.T @ residuals[clusters == cluster]
        scores.append((bread @ x.T @ adjusted).mean(axis=0))
    return np.transpose(scores) @ scores


@pytest.mark.parametrize("strata", [1, 3])
@pytest.mark.parametrize("chunk", [14, 1000])
def test_two_way_covariance_equals_the_textbook_sandwich(strata, chunk, monkeypatch):
    monkeypatch.setattr(module, "_CHUNK", chunk)
    rng = np.random.default_rng(3)
    values, triplet, person = (
        rng.random((200, 2)),
        rng.integers(15, size=200),
        rng.integers(6, size=200),
    )
    rows, stratum = np.flatnonzero(rng.random(200) < 0.8), triplet % strata + 1
    means, (both, *one_way), _ = clustered_means(values, rows, triplet, person, stratum)

    design = np.eye(strata)[stratum[rows] - 1]
    by = [sandwich(values[rows], design, c[rows]) for c in (triplet, person, triplet * 6 + person)]
    assert means == pytest.approx(np.linalg.lstsq(design, values[rows])[0].mean(axis=0))
    assert both == pytest.approx(by[0] + by[1] - by[2])
    assert np.array(one_way) == pytest.approx(np.array(by[:2]))


@pytest.mark.parametrize("person", [None, np.zeros(40, int)])
def test_unknown_or_single_participants_leave_a_t_test_over_triplets(person):
    values = np.random.default_rng(4).random((10, 4))
    rows = np.arange(40)
    _, covariances, df = clustered_means(values.reshape(-1, 1), rows, rows // 4, person)
    assert covariances[0].item() == pytest.approx(stats.sem(values.mean(axis=1)) ** 2)
    assert df == pytest.approx(9)


def test_seeds_that_agree_by_chance_do_not_hide_the_items_noise():
    right = np.array(
        [np.random.default_rng(seed).permutation(800) < 350 + seed for seed in range(3)]
    )
    estimate = over_seeds(right.mean(axis=1), mean_covariance(right), 799)
    assert estimate.error == pytest.approx(stats.sem(right.mean(axis=0)), rel=0.1)
