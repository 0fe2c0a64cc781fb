"""The steps from feature files to prototypes and tables."""

import json
import re
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from rsatoolbox.inference import boot_noise_ceiling
from rsatoolbox.rdm import RDMs, compare
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr

from labels_matter import clustering_quality
from labels_matter.analysis import model_similarity
from labels_matter.analysis.classification import tabulate_classification
from labels_matter.analysis.clustering import deal_folds, measure_clustering
from labels_matter.analysis.clustering_table import tabulate_clustering
from labels_matter.analysis.draws import draw_representations
from labels_matter.analysis.prototypes import load_prototypes, make_prototypes
from labels_matter.analysis.rsa import tabulate_rsa
from labels_matter.analysis.similarity import tabulate_similarity
from labels_matter.analysis.storage import read_score_sets, read_undefined
from labels_matter.behaviour.dissimilarities import Dissimilarities, save_dissimilarities
from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.features import write_features
from labels_matter.io.tables import read_table
from labels_matter.measures import rsa
from labels_matter.measures.clustering import measure_levels
from labels_matter.measures.partition import Partition
from labels_matter.measures.uncertainty import jackknife_covariance
from labels_matter.study.taxonomy import Taxonomy
from tests.inference.scored import into

BASIC = ("lion", "bear", "taxi", "bus")
LEVELS = {"basic": BASIC, "kind": ("animal", "animal", "car", "car"), "all": ("thing",) * 4}
TAXONOMY = Taxonomy(BASIC, LEVELS, {})
A, B = Run("a", 0), Run("b", 1)


def images(each, seed=0):
    """Features, with row i in category i % 4."""
    rng = np.random.default_rng(seed)
    return (np.tile(np.eye(4, 9), (each, 1)) + rng.random((4 * each, 9))).astype(np.float32)


@pytest.fixture
def write(tmp_path):
    """Write a feature file. Its rows are shuffled anew each time, so only ids can join them."""
    rng = np.random.default_rng(0)

    def write(name, features, rows=None, names=BASIC, **extras):
        rows = rng.permutation(len(features) if rows is None else rows)
        basic = [names[row % 4] for row in rows]
        image = [f"{BASIC[row % 4]}/{row}.jpg" for row in rows]
        extras = {key: v if key == "classes" else v[rows] for key, v in extras.items()}
        path = tmp_path / f"{name}.h5"
        write_features(path, [{"features": features[rows]}], image, basic, {"outputs": 300}, extras)
        return path

    return write


@pytest.fixture
def prototypes(tmp_path):
    def make(train=None, test=None, categories=None, taxonomy=TAXONOMY):
        files = {"train": train or test, "test": test, "categories": categories}
        make_prototypes(**files, taxonomy=taxonomy, output=tmp_path / "prototypes.h5")
        stored = load_prototypes(tmp_path / "prototypes.h5")
        assert stored.basic == BASIC
        drawn = draw_representations(stored.vectors, files, taxonomy, 20)
        return {one.representation: one.vectors for one in drawn}

    return make


@pytest.fixture
def outputs(tmp_path):
    return tmp_path / "table", tmp_path / "sampling"


def test_each_representation_averages_the_images_that_it_should(write, prototypes):
    # One dimension per image, so that a mean shows which images went into it.
    leaked = np.arange(12) == 0
    made = prototypes(write("train", np.eye(40)), write("test", np.eye(12, 40), leaked=leaked))
    own = np.arange(40) % 4 == np.arange(4)[:, None]
    tested = own & (np.arange(40) < 12) & (np.arange(40) > 0)
    for name, draws, pool, sizes in [
        ("training_prototypes", 1, own, [10] * 4),
        ("test_prototypes", 1, tested, [2, 3, 3, 3]),
        ("single_exemplars", 20, tested, [1] * 4),
        ("training_prototypes_few", 20, own, [2, 3, 3, 3]),
        ("training_prototypes_one", 20, own, [1] * 4),
    ]:
        vectors = made[name]
        assert vectors.shape == (draws, 4, 40)
        assert not vectors[:, ~pool].any()
        assert (np.count_nonzero(vectors, axis=2) == sizes).all()
        assert vectors.sum(axis=2) == pytest.approx(1)
        assert len(np.unique(vectors, axis=0)) > draws / 2


def test_the_prototypes_file_holds_one_vector_for_each_category(write, prototypes, tmp_path):
    wide = np.tile(images(5), 500)
    prototypes(write("train", wide), write("test", wide))
    assert (tmp_path / "prototypes.h5").stat().st_size < 1.2 * wide[:4].nbytes


def test_every_run_draws_the_same_images(write, prototypes):
    first, second = (prototypes(write("a", images(9)), write("b", images(3))) for _ in range(2))
    for name, vectors in first.items():
        assert np.array_equal(second[name], vectors)


def test_given_exemplars_are_used_even_if_they_leaked(write, prototypes):
    taxonomy = replace(TAXONOMY, ids={"exemplar": ("4.jpg", "1", "taxi/10.jpg", "3.jpg")})
    made = prototypes(test=write("test", images(3), leaked=np.arange(12) == 4), taxonomy=taxonomy)
    assert np.array_equal(made["single_exemplars"], images(3)[None, [4, 1, 10, 3]])


def test_a_table_of_categories_stands_for_the_papers_three_representations(write, prototypes):
    made = prototypes(categories=write("categories", images(1)))
    assert list(made) == ["training_prototypes", "test_prototypes", "single_exemplars"]
    assert all(np.array_equal(vectors[0], images(1)) for vectors in made.values())
    with pytest.raises(InputError, match="more than one row for 'lion'"):
        prototypes(categories=write("categories", images(2)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": ("lions", *BASIC[1:])}, "'lions' is not in the taxonomy. Did you mean 'lion'"),
        ({"rows": [0, 1, 3]}, "no row for the category 'taxi'"),
        ({"rows": [0, 1, 2, 3, 3]}, "'bus/3.jpg' has more than one row"),
        ({"leaked": np.arange(8) % 4 == 1}, "Every image of 'bear'"),
    ],
)
def test_feature_files_that_do_not_fit_the_taxonomy(write, prototypes, options, message):
    with pytest.raises(InputError, match=f"test.h5: .*{message}"):
        prototypes(test=write("test", images(2), **options))


def test_similarity_averages_cosines_over_seeds(write, tmp_path):
    paths = {Run("a", seed): tmp_path / f"p{seed}.h5" for seed in range(2)}
    for run, path in paths.items():
        make_prototypes(write("train", images(5, run.seed)), None, None, TAXONOMY, path)
    tabulate_similarity(paths, into(tmp_path))
    table = read_table(tmp_path / "table")
    means = [images(5, seed).reshape(5, 4, 9).mean(axis=0) for seed in range(2)]
    expected = np.mean([1 - cdist(mean, mean, "cosine") for mean in means], axis=0)
    assert table["second"].tolist() == [*BASIC] * 4
    assert table.value.to_numpy() == pytest.approx(expected.ravel())


def cluster(tmp_path, files, tests=None):
    """The table and score sets of the training images or, with `tests`, of those."""
    measured = {run: tmp_path / f"{run.model}.json" for run in files}
    for run, path in files.items():
        measure_clustering(path, (tests or files)[run], run, TAXONOMY, "kind", measured[run])
    tabulate_clustering(measured, "test" if tests else "train", into(tmp_path))
    return read_table(tmp_path / "table"), read_score_sets(tmp_path / "sampling")


def test_test_images_are_clustered_without_the_leaked_ones(write, tmp_path):
    leaked, tested = np.arange(24) < 3, images(6, seed=1)
    tests = {A: write("b", tested, leaked=leaked)}
    table, _ = cluster(tmp_path, {A: write("a", images(15))}, tests)
    values = table.query("level == 'basic'").set_index("metric").value
    expected = asdict(clustering_quality(tested[3:], np.arange(3, 24) % 4))
    assert values[list(expected)].to_dict() == pytest.approx(expected)
    assert set(table.n) == {21}


def test_the_clustering_table_pairs_runs_and_leaves_out_a_level_with_one_label(write, tmp_path):
    table, score_sets = cluster(
        tmp_path, {A: write("a", images(15)), B: write("b", 2 * images(15))}
    )
    values = table.query("model == 'a'").set_index(["level", "metric"]).value
    assert set(table.level) == {"basic", "kind"}
    assert values["kind"].to_dict() == pytest.approx(
        asdict(clustering_quality(images(15), np.arange(60) % 4 // 2))
    )
    assert values["basic", "separation_within_groups"] > 0
    for score_set in score_sets:  # The runs differ only in scale, so they must vary as one.
        assert score_set.covariances.matrices()[0] == pytest.approx(
            np.full((2, 2), score_set.covariances.matrices()[0][0, 0]), rel=1e-3
        )
        assert score_set.covariances.matrices()[0][0, 0] > 0


def test_separation_is_within_superordinates_whatever_level_splits_triplets(write, tmp_path):
    taxonomy = Taxonomy(BASIC, LEVELS | {"superordinate": LEVELS["kind"]}, {})
    features, category = images(15), np.arange(60) % 4
    path = write("a", features)
    measure_clustering(path, path, A, taxonomy, "all", tmp_path / "measured")
    measures = json.loads((tmp_path / "measured").read_text())["train"]["measures"]
    [found] = [v for _, metric, v, *_ in measures if metric == "separation_within_groups"]
    groups = category < 2, category >= 2
    ratios = [clustering_quality(features[rows], category[rows]).ratio for rows in groups]
    assert found == pytest.approx(np.mean(ratios))


def test_a_category_with_one_image_gives_values_but_no_interval(write, tmp_path):
    table, score_sets = cluster(tmp_path, {A: write("a", images(2), rows=range(7))})
    assert np.isfinite(table.value).all()
    assert all(np.isnan(score_set.covariances.matrices()[0]).all() for score_set in score_sets)


def test_clustering_names_a_zero_vector_and_refuses_other_images(write, tmp_path):
    dead = images(3) * (np.arange(12) != 6)[:, None]
    cluster(tmp_path, {B: write("b", dead)})
    reason = "The vector of 'taxi/6.jpg' is all zeros, so it has no cosine."
    assert read_undefined(tmp_path / "sampling") == [["b", 1, reason]]
    with pytest.raises(InputError, match="same training images"):
        cluster(tmp_path, {A: write("a", images(3)), B: write("b", images(4))})


def test_jackknife_errors_match_the_spread_over_new_images():
    category, values, variances = np.arange(160) % 4, [], []
    partition = Partition(category, deal_folds(np.arange(160).astype(str), category))
    for seed in range(200):
        levels, groups = {"basic": np.arange(4)}, {"basic": np.arange(4) // 2}
        measured = measure_levels(images(40, seed), partition, levels, groups)["basic"]
        samples = np.array(list(measured.values()))
        values.append(samples[:, 0])
        variances.append(jackknife_covariance(samples[:, 1:]).diagonal())
    stated, true = np.sqrt(np.mean(variances, axis=0)), np.std(values, axis=0)
    assert stated / true == pytest.approx(1, abs=0.2)


def test_measuring_a_run_imports_no_heavy_library():
    code = (
        "import sys, labels_matter.analysis.clustering, labels_matter.analysis.prototypes,"
        "labels_matter.cli.score;"
        "assert not {'scipy', 'pandas', 'torch', 'sklearn'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_classification_skips_leaked_images_and_runs_without_scores(write, tmp_path, outputs):
    truth = np.tile(np.eye(4, dtype=bool), (3, 1))
    scores = truth + np.array([0, 0.1, 0.2, 0.3])
    scores[[0, 1], 3] = 9
    extras = {"scores": scores, "truth": truth, "classes": np.array(BASIC)}
    files = {run: write(run.model, images(3), leaked=np.arange(12) < 1, **extras) for run in (A, B)}
    files[Run("autoencoder", 0)] = write("autoencoder", images(3))
    tabulate_classification(files, into(tmp_path))
    table, exact = read_table(outputs[0]), read_score_sets(outputs[1])[0]
    assert table.iloc[0].tolist() == ["a", 0, 4, 300, 11, "exact", pytest.approx(10 / 11)]
    assert set(table.model) == {"a", "b"}
    assert set(table.metric) == {"exact", "top3", "precision", "recall"}
    assert exact.covariances.matrices()[0] == pytest.approx(np.full((2, 2), 10 / 11 * 1 / 11 / 10))
    wrong = read_table(tmp_path / "confusion").query("true != predicted and model == 'a'")
    assert wrong.to_numpy().tolist() == [["a", 0, "bear", "bus", 1]]

    scores[5, 2] = np.nan
    files[B] = write("b", images(3), **extras)
    tabulate_classification(files, into(tmp_path))
    assert read_undefined(outputs[1]) == [["b", 1, "The scores of 'bear/5.jpg' have NaN."]]
    assert read_table(outputs[0]).values.tolist() == table[table.model == "a"].values.tolist()


def test_tables_with_nothing_to_measure_keep_their_header(write, tmp_path, outputs):
    files, table = {A: write("a", images(3))}, outputs[0]
    for step in (
        lambda: tabulate_classification(files, into(tmp_path)),
        lambda: tabulate_clustering({}, "train", into(tmp_path)),
        lambda: tabulate_rsa({}, into(tmp_path)),
        lambda: tabulate_similarity({}, into(tmp_path)),
        lambda: model_similarity.tabulate_model_similarity(files, into(tmp_path)),
    ):
        step()
        assert read_table(table).empty
        assert {"model", "value"} <= set(read_table(table))


def test_rsa_joins_by_id_and_gives_ceilings_only_for_several_people(write, tmp_path, outputs):
    items = tuple(f"{BASIC[row % 4]}/{row}.jpg" for row in range(16))
    rdms = np.array([squareform(pdist(images(4, seed), "cosine")) for seed in range(3)])
    files = {A: write("a", images(5))}
    for name, people in (("one", rdms[:1]), ("three", rdms)):
        save_dissimilarities(Dissimilarities(items, people), tmp_path / name)
    sources = {"one": "monkeys", "three": "human"}
    tabulate_rsa(
        {n: (source, tmp_path / n, files) for n, source in sources.items()}, into(tmp_path)
    )
    assert list(read_table(outputs[0]).source) == ["monkeys", *["human"] * 3]
    values = read_table(outputs[0]).set_index(["target", "model"]).value
    assert values["one"].to_dict() == pytest.approx({"a": 1})
    assert set(values["three"].index) == {"a", "ceiling_lower", "ceiling_upper"}
    expected = compare(RDMs(rdms[:1]), RDMs(rdms), "spearman").mean()
    assert values["three", "a"] == pytest.approx(expected)
    assert [score_set.df for score_set in read_score_sets(outputs[1])] == [15, 2]
    with pytest.raises(InputError, match=r"4 of the 16 items of one have no picture.*lion/12"):
        tabulate_rsa(
            {"one": ("human", tmp_path / "one", {A: write("a", images(3))})}, into(tmp_path)
        )


def test_rsa_on_the_92_images_gives_the_known_answers(shared_data):
    def load(file, variable):
        structs = scipy.io.loadmat(shared_data / file)[variable]
        return np.array([struct["RDM"] for struct in structs.ravel()])

    behaviour = load("92_behavRDMs.mat", "rdms_behav_92")
    it = rsa.upper_triangle(load("92_brainRDMs.mat", "RDMs").mean(axis=0))
    rng = np.random.default_rng(0)
    mean = rsa.Target(behaviour.mean(axis=0)[None], "spearman", 2, rng)
    assert mean.compare(it).value == pytest.approx(0.3924, abs=5e-5)
    ceilings = [ceiling.value for ceiling in rsa.Target(behaviour, "spearman", 2, rng).ceilings()]
    assert ceilings == pytest.approx(boot_noise_ceiling(RDMs(behaviour), "spearman"), abs=1e-5)


def test_models_are_compared_on_the_same_fresh_images(write, tmp_path, monkeypatch):
    leaked, path = np.arange(20) < 2, tmp_path / "table"
    files = {run: write(run.model, images(5, run.seed), leaked=leaked) for run in (A, B)}
    model_similarity.tabulate_model_similarity(files, into(tmp_path))
    values = read_table(path).set_index(["metric", "model", "other"]).value
    expected = spearmanr(*(pdist(images(5, seed)[2:], "cosine") for seed in (0, 1))).statistic
    assert values["spearman", "a", "b"] == values["spearman", "b", "a"] == pytest.approx(expected)
    assert 0 < values["cka", "a", "b"] < 1

    monkeypatch.setattr(model_similarity, "MAX_IMAGES", 7)
    model_similarity.tabulate_model_similarity(
        {r: write(r.model, images(5)) for r in (A, B)}, into(tmp_path)
    )
    assert read_table(path)[["n", "value"]].to_numpy() == pytest.approx(np.tile([7, 1], (4, 1)))


def test_the_manuals_python_runs(write, tmp_path, monkeypatch):
    folder = tmp_path / "results/tiny/features/basic/seed0"
    folder.mkdir(parents=True)
    write("test", images(5)).rename(folder / "test.h5")
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs/measures.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert names["accuracy"] == 0.5
    assert names["prototypes"].shape == (4, 9)
    assert sorted(names["rdm"].pattern_descriptors["basic"]) == sorted(BASIC)
