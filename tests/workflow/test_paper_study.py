"""The paper study's own rules, at 224 px, on miniature archives served from loopback."""

import gzip

import h5py
import numpy as np
import pytest
import yaml

from labels_matter.io.features import read_features
from labels_matter.io.tables import read_table
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.workflow.shipped import ROOT
from tests.archives import pictures, serve, write_ilsvrc2012, write_things
from tests.browser import check_report

PASSWORD = "open-sesame-42"
TAXONOMY = read_taxonomy(ROOT / "studies/paper.tsv")
# Not in sorted order, like the real list, and with concepts that are not trained or not pictured.
UNSEEN = [f"other{number}" for number in range(6)]
CONCEPTS = [*reversed(TAXONOMY.ids["things_id"]), *UNSEEN, "unpictured"]


def publish(root):
    """Write every public file. Returns the benchmark's triplets, odd one last."""
    rng = np.random.default_rng(0)
    imagenet = pictures([*TAXONOMY.ids["wnid"], "n00000001"], 4)
    things = pictures(CONCEPTS[:-1], 2, seed=1)
    things["lion"].append(imagenet["n02129165"][0])  # THINGS took some photographs from ImageNet
    write_ilsvrc2012(root / "ILSVRC2012_img_train.tar", imagenet)
    write_things(root / "images_THINGS.zip", things, PASSWORD)
    (root / "unique_id.txt").write_text("\n".join(CONCEPTS) + "\n")
    np.savetxt(root / "spose.txt", rng.exponential(0.5, (len(CONCEPTS), 49)))
    words = sorted(
        {w for level in TAXONOMY.levels.values() for label in level for w in label.split()}
    )
    lines = [f"{len(words)} 300", *(" ".join([w, *map(str, rng.normal(size=300))]) for w in words)]
    (root / "cc.en.300.vec.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    triplets = np.array([rng.choice(len(CONCEPTS), 3, replace=False) for _ in range(3000)])
    rows = [f"{c}\t{a}\t{b}\t1\t900\t0\tW{n % 9}" for n, (a, b, c) in enumerate(triplets + 1)]
    header = "image1\timage2\timage3\tchoice\tRT\tnoise_ceiling\tsubject_id"
    (root / "triplets.csv").write_text("\n".join([header, *rows]))
    return triplets


@pytest.fixture(scope="module")
def run(new_checkout, small_simulation, tmp_path_factory):
    project, public = new_checkout(), tmp_path_factory.mktemp("public")
    triplets = publish(public)
    with serve(public) as server:
        things = {"kind": "things", "location": f"{server.url}/images_THINGS.zip"}
        imagenet = {"kind": "ilsvrc2012", "location": f"{server.url}/ILSVRC2012_img_train.tar"}
        mirror = {
            "images": {"train": imagenet, "test": things},
            "things_benchmark": {
                "images": things,
                "judgments": {"name": "things", "file": f"{server.url}/triplets.csv"},
            },
            "word_vectors": f"{server.url}/cc.en.300.vec.gz",
            "spose": f"{server.url}/spose.txt",
            "things_concepts": f"{server.url}/unique_id.txt",
            "conditions": ["autoencoder", "superordinate_vectors"],
            "seeds": [0],
            "training": {"max_epochs": 1},
            "simulation": small_simulation,
        }
        (project.root / "mirror.yaml").write_text(yaml.safe_dump(mirror))
        output = project.snakemake(
            "--configfile", "config.yaml", "mirror.yaml", THINGS_PASSWORD=PASSWORD
        )
    assert len(server.requests) == len(set(server.requests)) == 6
    return project.root / "results/paper", triplets, output


def test_features_are_where_and_what_the_manual_says(run):
    for images, count in {"train": 30 * 3, "test": 30 * 2 + 1}.items():
        with h5py.File(run[0] / f"features/autoencoder/seed0/{images}.h5") as file:
            assert (file["features"].shape, file["features"].dtype) == ((count, 1568), np.float32)
            assert set(file["basic"].asstr()) == set(TAXONOMY.basic)
    assert read_features(run[0] / "features/vgg16_early/seed0/test.h5").features.shape[1] == 64 * 49


def test_the_leaked_photograph_is_listed_and_not_scored(run):
    assert read_table(run[0] / "tables/leakage.csv").image.tolist() == ["lion/lion_03s.jpg"]
    assert set(read_table(run[0] / "tables/classification.csv").n) == {60}


def test_the_benchmark_equals_a_loop_over_the_feature_file(run):
    results, triplets, _ = run
    found = read_features(results / "features/autoencoder/seed0/things.h5")
    fresh = found.image != "lion/lion_03s.jpg"
    means = np.array(
        [found.features[fresh & (found.basic == c)].mean(0) for c in CONCEPTS[:-1]], float
    )
    units = means / np.linalg.norm(means, axis=1, keepdims=True)
    alike = units @ units.T
    table = read_table(results / "tables/triplets.csv").query("judgments == 'things'")
    assert set(table.source) == {"human"}
    assert {"spose", "word_vectors", "vgg16_early"} < set(table.model)
    table = table.query("representation == 'concept_prototypes'")
    for split, first in {"all": 0, "unseen": 30}.items():
        kept = [t for t in triplets if first <= min(t) and max(t) < len(alike)]
        right = [alike[a, b] > max(alike[a, c], alike[b, c]) for a, b, c in kept]
        row = table.query(f"model == 'autoencoder' and split == '{split}' and metric == 'accuracy'")
        assert (row.n.item(), row.value.item()) == (len(kept), pytest.approx(np.mean(right)))


def test_simulated_observers_are_marked_everywhere(run):
    results, _, output = run
    table = read_table(results / "tables/triplets.csv").query("judgments == 'simulated'")
    assert set(table.source) == {"simulated"}
    assert {"spose", "word_vectors", "vgg16_early", "null_bound", "bayes_bound"} < set(table.model)
    assert "simulated observers" in output
    assert str(results / "report.html") in output
    assert "simulated observers" in check_report(results / "report.html")


def test_the_password_is_in_no_file_and_no_output(run):
    results, _, output = run
    assert PASSWORD not in output
    files = [f for f in results.parents[1].rglob("*") if f.is_file() and f.stat().st_size < 1e7]
    assert not [file for file in files if PASSWORD.encode() in file.read_bytes()]
    assert str(results.parents[1]) not in (results / "report.html").read_text()
