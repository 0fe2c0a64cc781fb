"""Intervals cover a planted truth, equal conditions seldom differ, and a real gap is found.

`python tests/inference/test_coverage.py` prints the tables in docs/inference.md.
"""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri

from labels_matter.analysis.contrasts import Contrasts
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.measures.category_gains import correlation
from labels_matter.measures.clustered_means import clustered_means
from labels_matter.measures.intervals import least_of, over_seeds
from labels_matter.measures.tukey import Tukey
from labels_matter.measures.uncertainty import mean_covariance

CONDITIONS, SKILL = 4, 0.7


def images(rng, seeds, seed_sd):
    """Right or wrong on 300 images, by a probit model in which all conditions are equal."""
    n, shape = 300, (CONDITIONS, seeds)
    latent = (
        SKILL
        + rng.normal(0, 1, n)
        + rng.normal(0, 0.5, (CONDITIONS, 1, n))
        + rng.normal(0, seed_sd, (*shape, 1))
        + rng.normal(0, 0.5, (*shape, n))
    )
    right = (latent > 0).reshape(-1, n)
    truth = ndtr(SKILL / np.sqrt(1.5 + seed_sd**2))
    return truth, n, right.mean(axis=1), (mean_covariance(right),), n - 1


def judgments(participants, triplets, n):
    def draw(rng, seeds, seed_sd):
        who, what = np.divmod(rng.choice(participants * triplets, n, replace=False), triplets)
        shape = (CONDITIONS, seeds)
        latent = (
            SKILL
            + rng.normal(0, 0.3, participants)[who]
            + rng.normal(0, 0.2, (CONDITIONS, 1, participants))[..., who]
            + rng.normal(0, 0.6, triplets)[what]
            + rng.normal(0, 0.4, (CONDITIONS, 1, triplets))[..., what]
            + rng.normal(0, 0.3, (*shape, triplets))[..., what]
            + rng.normal(0, seed_sd, (*shape, 1))
            + rng.normal(0, 0.8, n)
        )
        truth = ndtr(SKILL / np.sqrt(1.38 + seed_sd**2))
        right = (latent > 0).reshape(-1, n).T
        return truth, n, *clustered_means(right, np.arange(n), what, who)

    return draw


DESIGNS = {
    "300 images": images,
    "30 people, 200 triplets": judgments(30, 200, 1000),
    "50 people, 10 triplets": judgments(50, 10, 500),
}


def measured(values, covariances, df):
    """A score set of accuracies (conditions × seeds), and each condition's measurement in it."""
    model, seed = np.indices(values.shape).reshape(2, -1)
    rows = pd.DataFrame({"model": model, "seed": seed, "metric": "accuracy", "value": values.flat})
    score_set = Contrasts(
        ScoreSet(rows, covariances[0], df, tuple(covariances[1:])), range(len(values))
    )
    return score_set, [
        score_set.measurement(row) for row in np.arange(values.size).reshape(values.shape)
    ]


def differences(score_set, conditions):
    """Every pair's difference. The first condition's come first."""
    pool = score_set.pool(conditions)
    return [score_set.contrast([(1, a), (-1, b)], pool) for a, b in combinations(conditions, 2)]


def any_differs(pairs, groups):
    # No test at 5% finds a difference of less than 1.96 standard errors.
    return any(abs(d.value) > 1.96 * d.test.error and d.test.p(groups) < 0.05 for d in pairs)


def rates(design, seeds, seed_sd, studies):
    """How often a mean and a difference are covered, any pair differs, and one is called best."""
    rng = np.random.default_rng(seeds)
    outcomes = []
    for _ in range(studies):
        truth, n, values, covariances, df = DESIGNS[design](rng, seeds, seed_sd)
        score_set, conditions = measured(values.reshape(CONDITIONS, seeds), covariances, df)
        means = [score_set.contrast([(1, one)]).test.proportion_interval(n) for one in conditions]
        pairs = differences(score_set, conditions)
        covered = np.mean([low <= truth <= high for low, high in means])
        holds_zero = np.mean([pair.test.p() > 0.05 for pair in pairs])
        low, high = least_of([pair.interval for pair in pairs[: CONDITIONS - 1]])
        outcomes.append((covered, holds_zero, any_differs(pairs, CONDITIONS), low > 0 or high < 0))
    return np.mean(outcomes, axis=0)


def textbook(right):
    """Tukey's test on the analysis of variance of conditions × seeds × items.

    It returns whether the first two conditions differ, and whether any two do.
    """
    conditions, seeds, n = right.shape
    centred = right - right.mean(axis=0)
    means = centred.mean(axis=(1, 2), keepdims=True)
    by_seed = centred.mean(axis=2, keepdims=True) - means
    by_item = centred.mean(axis=1, keepdims=True) - means
    residual = centred - means - by_seed - by_item
    dfs = (conditions - 1) * np.array([seeds - 1, n - 1, (seeds - 1) * (n - 1)])
    sums = [n * (by_seed**2).sum(), seeds * (by_item**2).sum(), -(residual**2).sum()]
    squares = np.array(sums) / dfs
    satterthwaite = squares.sum() ** 2 / (squares**2 / dfs).sum()
    error = np.sqrt(2 * squares.sum() / (seeds * n))
    tukey = Tukey(conditions, 1, satterthwaite, np.inf)
    return [tukey.tail(gap / error) < 0.05 for gap in (np.ptp(means[:2]), np.ptp(means))]


def power(conditions, seeds, erratic, studies):
    """Our power and the textbook's for a 6.5-point gap on 1,000 images, then each family's error.

    The gap is between the first two conditions. The last one's seeds vary `erratic` times as much.
    """
    rng, n = np.random.default_rng([conditions, seeds, erratic]), 1000
    seed_sd = 0.06 * np.r_[np.ones(conditions - 1), erratic][:, None, None]
    spread, accuracy = np.sqrt(1.5 + seed_sd**2), ndtr(SKILL / np.sqrt(1.5))
    skills = [
        spread * ndtri(accuracy + gap * np.eye(conditions)[0])[:, None, None] for gap in (0.065, 0)
    ]
    outcomes = []
    for _ in range(studies):
        noise = (
            rng.normal(0, 1, n)
            + rng.normal(0, 0.5, (conditions, 1, n))
            + rng.normal(0, seed_sd, (conditions, seeds, 1))
            + rng.normal(0, 0.5, (conditions, seeds, n))
        )
        planted, equal = ((noise + skill > 0).astype(float) for skill in skills)
        (score_set, runs), null = (
            measured(right.mean(axis=2), [mean_covariance(right.reshape(-1, n))], n - 1)
            for right in (planted, equal)
        )
        gap = score_set.contrast([(1, runs[0]), (-1, runs[1])], score_set.pool(runs))
        found, alarm = any_differs([gap], conditions), any_differs(differences(*null), conditions)
        outcomes.append((found, textbook(planted)[0], alarm, textbook(equal)[1]))
    return np.mean(outcomes, axis=0)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("seeds", "seed_sd"), [(3, 0.1), (5, 0.1), (3, 0)])
def test_coverage(design, seeds, seed_sd):
    mean, difference, any_pair, verdict = rates(design, seeds, seed_sd, studies=200)
    assert 0.93 < mean < 0.99
    assert 0.93 < difference < 0.995
    assert any_pair <= 0.075  # 5%, and what 200 studies can add by chance
    assert verdict <= 0.05


@pytest.mark.parametrize("conditions", [4, 11])
def test_power_is_near_the_textbooks(conditions):
    ours, textbooks, error, _ = power(conditions, 3, 1, studies=300)
    assert ours > max(textbooks - 0.07, 0.45)
    assert error <= 0.07


@pytest.mark.parametrize("seeds", [3, 5])
def test_an_erratic_condition_costs_less_power_and_error_than_in_the_textbook(seeds):
    ours, textbooks, error, textbooks_error = power(11, seeds, 5, studies=200)
    assert ours > textbooks + 0.1
    assert error < min(textbooks_error, 0.15)


def test_sampling_alone_would_not_cover_seeds_that_differ():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(300):
        truth, _, values, (covariance,), df = images(rng, 1, 0.2)
        low, high = over_seeds(values[:1], covariance[:1, :1], df).interval()
        covered.append(low <= truth <= high)
    assert np.mean(covered) < 0.8


@pytest.mark.parametrize("truth", [0, 0.6])
def test_correlation_over_30_categories_is_covered(truth):
    rng = np.random.default_rng(1)
    covered = []
    for _ in range(500):
        pair = rng.multivariate_normal([0, 0], [[1, truth], [truth, 1]], 30).T
        shared = rng.normal(size=30)
        measures = np.vstack([pair + shared, shared]) + rng.normal(0, 0.1, (3, 3, 30))
        _, low, high, _ = correlation(measures)
        covered.append(low <= truth <= high)
    assert 0.93 < np.mean(covered) < 0.98


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for labels, shares in rows:
        cells = [*map(str, labels), *(f"{share:.1%}" for share in shares)]
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


if __name__ == "__main__":
    STUDIES = 2000
    print_table(
        [
            *("Conditions", "Seeds", "Erratic condition's spread", "Power", "Textbook's power"),
            *("Family's error", "Textbook's error"),
        ],
        (
            ((conditions, seeds, f"{erratic}×"), power(conditions, seeds, erratic, STUDIES))
            for seeds, erratic in ((3, 1), (3, 3), (3, 10), (5, 1), (5, 3), (5, 10))
            for conditions in ((4, 11) if erratic == 1 else (11,))
        ),
    )
    print_table(
        [
            *("Data", "Seeds", "Seeds differ", "Mean covered", "Difference covered"),
            *("Any pair differs", "False verdict"),
        ],
        (
            ((design, seeds, "yes" if seed_sd else "no"), rates(design, seeds, seed_sd, STUDIES))
            for design in DESIGNS
            for seeds, seed_sd in ((3, 0.1), (5, 0.1), (3, 0), (5, 0))
        ),
    )
