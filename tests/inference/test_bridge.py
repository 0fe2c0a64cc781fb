import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from labels_matter.analysis.bridge import tabulate_bridge
from labels_matter.analysis.kinds.bridge import CATEGORIES, VERDICTS, WITH, WITHOUT
from labels_matter.analysis.measure import FeatureFiles
from labels_matter.analysis.storage import read_undefined
from labels_matter.common.runs import Run
from labels_matter.io.features import write_features
from labels_matter.io.tables import read_table
from labels_matter.measures.category_gains import correlation, prototype_credit, variability
from labels_matter.study.inference import Inference
from labels_matter.study.taxonomy import Taxonomy
from tests.inference.scored import into


def test_measures_equal_plain_loops():
    rng = np.random.default_rng(0)
    codes = np.arange(40) % 4
    vectors = rng.normal(size=(4, 6))[codes] + rng.normal(0, 2, (40, 6))

    def centres(kept):
        return np.array([vectors[kept & (codes == code)].mean(axis=0) for code in range(4)])

    distances = cdist(vectors, centres(True), "cosine")
    left_out = [cdist(vectors[[i]], centres(np.arange(40) != i), "cosine") for i in range(40)]
    sums = 10 * centres(True)
    spread = [distances[codes == code, code].mean() for code in range(4)]
    assert variability(vectors, codes, sums) == pytest.approx(spread)
    assert list(prototype_credit(vectors, codes, sums)) == list(distances.argmin(axis=1) == codes)
    expected = np.vstack(left_out).argmin(axis=1) == codes
    assert list(prototype_credit(vectors, codes, sums, leave_out=True)) == list(expected)


def test_one_seeds_correlation_equals_scipys():
    measures = np.random.default_rng(1).normal(size=(1, 2, 30))
    expected = stats.pearsonr(*measures[0])
    assert correlation(measures)[:3] == pytest.approx(
        (expected[0], *expected.confidence_interval())
    )


def test_room_to_improve_alone_is_no_effect():
    rng = np.random.default_rng(2)
    plain, partial = [], []
    for _ in range(200):
        room = rng.uniform(0.1, 0.9, 30)
        gain = (rng.binomial(50, 1 - room / 2) - rng.binomial(50, 1 - room)) / 50
        varies, measured_room = room + rng.normal(0, 0.15, 30), rng.binomial(450, room) / 450
        measures = np.array([[varies, gain, measured_room]])
        plain.append(correlation(measures[:, :2])[1] > 0)
        partial.append(correlation(measures)[1] > 0)
    assert np.mean(plain) > 0.9
    assert np.mean(partial) < 0.06


def bridged(folder, count, seeds, helped, constants=None):
    """Categories on their own axes. A share of each one's images lies on the next one's axis.

    That share is unrelated to how much the category varies. Labels mend them in `helped` ones.
    """
    names = tuple(f"c{code}" for code in range(count))
    codes, place = np.divmod(np.arange(count * 40), 40)
    astray = place < 8 + codes % 3
    scatter = np.linspace(0.1, 0.8, count)[codes]
    files = {"train": {}, "test": {}}
    for run in [Run(model, seed) for model in (WITHOUT, WITH) for seed in range(seeds)]:
        rng = np.random.default_rng([run.model == WITH, run.seed])
        mended = (run.model == WITH) & helped(codes)
        axes = np.eye(count)[(codes + (astray & ~mended)) % count]
        for part, paths in files.items():
            vectors = np.c_[axes, rng.normal(size=(len(codes), 2)) * scatter[:, None]]
            vectors[:] = (constants or {}).get(run, vectors)
            error = (1.1 if run.model == WITH else 1) * (1 + rng.normal(0, 0.01, len(codes)))
            leaked, order = (place == 39) & (part == "test"), rng.permutation(len(codes))
            block = {"features": vectors, "reconstruction_error": np.where(leaked, 99, error)}
            paths[run] = folder / f"{run.model}{run.seed}{part}.h5"
            ids = order.astype(str), np.array(names)[codes[order]]
            shuffled = {name: values[order] for name, values in block.items()}
            write_features(paths[run], [shuffled], *ids, {}, {"leaked": leaked[order]})
    taxonomy = Taxonomy(names, {"basic": names}, {})
    tabulate_bridge(FeatureFiles(**files, taxonomy=taxonomy), Inference(), into(folder))
    return read_table(folder / CATEGORIES), read_table(folder / VERDICTS)


@pytest.mark.parametrize(
    ("helped", "verdict"), [(lambda c: c >= 8, "supported"), (lambda c: c < 8, "contradicted")]
)
def test_a_planted_gain_and_cost_are_found(tmp_path, helped, verdict):
    categories, verdicts = bridged(tmp_path, 16, 3, helped)
    assert list(verdicts.verdict) == [verdict, "supported"]
    assert verdicts.estimate[1] == pytest.approx(0.1, abs=0.005)
    assert set(categories.n) == {39}
    assert list(categories.value > 0.1) == list(helped(np.arange(16)))
    assert (categories.low < categories.value).all()


@pytest.mark.parametrize(("seeds", "cost"), [(1, "no verdict"), (3, "supported")])
def test_four_categories_or_one_seed_earn_no_verdict(tmp_path, seeds, cost):
    _, verdicts = bridged(tmp_path, 4, seeds, lambda codes: codes > 1)
    assert list(verdicts.verdict) == ["no verdict", cost]
    assert ("two or more seeds" in str(verdicts.note[1])) == (seeds == 1)


@pytest.mark.parametrize("fault", [0, 1, np.nan])
def test_a_broken_run_is_listed_and_the_other_seeds_are_judged(tmp_path, fault):
    expected = bridged(tmp_path, 16, 2, lambda codes: codes >= 8)
    found = bridged(tmp_path, 16, 3, lambda codes: codes >= 8, {Run(WITH, 2): fault})
    for table, same in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(table, same)
    assert [row[:2] for row in read_undefined(tmp_path / "sampling")] == [[WITH, 2]]
