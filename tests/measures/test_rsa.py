import numpy as np
import pytest
from rsatoolbox.data import Dataset
from rsatoolbox.inference import boot_noise_ceiling
from rsatoolbox.rdm import RDMs, calc_rdm, compare
from scipy.spatial.distance import pdist, squareform

from labels_matter.measures import rsa


def population(rng, items=30, people=8):
    """A model's vectors, and people who each see a noisy version of the same items."""
    shared = rng.normal(size=(items, 5))
    seen = [shared + rng.uniform(0.3, 1.5) * rng.normal(size=shared.shape) for _ in range(people)]
    rdms = np.array([squareform(pdist(view, "cosine")) for view in seen])
    return shared + 0.7 * rng.normal(size=shared.shape), rdms


@pytest.mark.parametrize("distance", ["cosine", "correlation", "euclidean"])
def test_distances_equal_scipys(distance):
    vectors = np.random.default_rng(0).normal(size=(12, 7)) + 3
    expected = pdist(vectors, distance)
    scale = expected.max() if distance == "euclidean" else 1
    assert rsa.dissimilarities(vectors, distance) * scale == pytest.approx(expected)


def without_pairs(rdms, share, rng):
    """People who each lack some pairs, and which pairs anyone lacks."""
    lost = rng.random(rsa.upper_triangle(rdms).shape) < share
    return np.where([squareform(one) for one in lost], np.nan, rdms), lost.any(axis=0)


@pytest.mark.parametrize("missing", [0, 0.03])
@pytest.mark.parametrize(("ours", "theirs"), [("spearman", "spearman"), ("pearson", "corr")])
def test_correlations_and_ceilings_equal_rsatoolbox(ours, theirs, missing):
    rng = np.random.default_rng(0)
    vectors, rdms = population(rng)
    rdms = rdms.round(1)  # Ratings have ties.
    rdms, lost = without_pairs(rdms, missing, rng)
    target = rsa.Target(rdms, ours, 2, rng)
    assert target.pairs == (~lost).sum()
    model = np.where(lost, np.nan, calc_rdm(Dataset(vectors), "correlation").dissimilarities)
    expected = compare(RDMs(model), RDMs(rdms), theirs).mean()
    value = target.compare(rsa.dissimilarities(vectors, "correlation")).value
    assert value == pytest.approx(expected, abs=1e-9)
    ceilings = [ceiling.value for ceiling in target.ceilings()]
    shared = RDMs(np.where(lost, np.nan, rsa.upper_triangle(rdms)))
    assert ceilings == pytest.approx(boot_noise_ceiling(shared, theirs), abs=1e-4)


@pytest.mark.parametrize("missing", [0, 0.03])
@pytest.mark.parametrize(
    ("ours", "theirs", "tolerance"), [("spearman", "spearman", 0.015), ("pearson", "corr", 1e-5)]
)
def test_each_resample_matches_rsatoolbox_on_the_same_draw(ours, theirs, tolerance, missing):
    rng = np.random.default_rng(1)
    vectors, rdms = population(rng, items=40)
    rdms, lost = without_pairs(rdms, missing, rng)
    model, target = rsa.dissimilarities(vectors), rsa.Target(rdms, ours, 20, rng)
    expected = []
    for counts, shares in zip(target.item_counts, target.person_shares, strict=True):
        drawn = np.repeat(np.arange(40), counts.astype(int))
        both = np.where(lost, np.nan, model)[None], rdms
        sides = (RDMs(side).subsample_pattern("index", drawn) for side in both)
        expected.append(compare(*sides, theirs)[0] @ shares)
    assert target.compare(model).replicates == pytest.approx(expected, abs=tolerance)


def test_resamples_vary_about_as_much_as_new_items_and_people_do():
    rng = np.random.default_rng(2)
    values, variances = [], []
    for _ in range(150):
        vectors, rdms = population(rng)
        target = rsa.Target(rdms, "spearman", 100, rng)
        estimates = [target.compare(rsa.dissimilarities(vectors)), *target.ceilings()]
        values.append([estimate.value for estimate in estimates])
        variances.append([estimate.replicates.var() for estimate in estimates])
    stated_over_true = np.sqrt(np.mean(variances, axis=0) / np.var(values, axis=0))
    assert ((stated_over_true > 0.85) & (stated_over_true < 1.5)).all()


def test_cka_equals_its_formula_and_ignores_rotation_scale_and_offset():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(50, 6))
    y = np.tanh(x @ rng.normal(size=(6, 9)))
    turned = 7 * x @ np.linalg.qr(rng.normal(size=(6, 6)))[0] + 100
    cka = rsa.mean_products([rsa.centred_kernel(one) for one in (x, y, turned)])
    x, y, norm = x - x.mean(axis=0), y - y.mean(axis=0), np.linalg.norm
    assert cka[0, 1] == pytest.approx(norm(x.T @ y) ** 2 / norm(x.T @ x) / norm(y.T @ y))
    assert cka[0, 2] == pytest.approx(1)


@pytest.mark.parametrize("distance", ["cosine", "correlation", "euclidean"])
def test_constant_features_get_no_correlation(distance):
    vectors = np.tile(np.random.default_rng(4).random(301), (23, 1))
    with pytest.raises(ValueError, match="equally far apart"):
        rsa.standardised(rsa.dissimilarities(vectors, distance))
    with pytest.raises(ValueError, match="no CKA"):
        rsa.centred_kernel(vectors)


def test_a_constant_vector_has_no_correlation_distance():
    with pytest.raises(ValueError, match="'b' is constant"):
        rsa.dissimilarities([[1, 2], [3, 3], [2, 1]], "correlation", ["a", "b", "c"])
