"""Real people's data, and an experiment of one's own, through the whole workflow."""

import re

import numpy as np
import pytest
import yaml
from scipy.io import loadmat
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from labels_matter.cli import main
from labels_matter.io.features import read_features
from labels_matter.io.tables import read_table
from tests.archives import pictures, write_files, write_folder
from tests.participants import Participant, jspsych_packages, play

CLASSES = ("ant", "bee", "cup", "jug", "oak", "elm")


def test_an_experiment_is_exported_played_imported_and_scored(new_checkout, tmp_path):
    project = new_checkout()
    root = project.root
    write_folder(root / "train", pictures(CLASSES, 4))
    write_folder(root / "shown", pictures(CLASSES, 2, seed=1))
    rows = (f"{name},group {number // 2},1.jpg\n" for number, name in enumerate(CLASSES))
    (root / "taxonomy.csv").write_text("basic,superordinate,exemplar\n" + "".join(rows))
    design = {"triplets": [0, 12, 8], "trials": [0, 6, 4], "participants": 2, "catch_trials": 2}
    sets = {"train": "train", "test": "shown"}
    study = {
        "name": "s",
        "taxonomy": "taxonomy.csv",
        "images": {"size": 28} | {k: {"kind": "folder", "location": v} for k, v in sets.items()},
        "conditions": ["untrained"],
        "seeds": [0],
        "experiment": {"consent": "May we?", "instructions": "Pick.", "design": design, "gap_ms": 0}
        | {key: str(path) for key, path in jspsych_packages(tmp_path).items()},
    }
    (root / "study.yaml").write_text(yaml.safe_dump(study))
    project.snakemake("experiment", "features", "--configfile", "study.yaml")

    found = read_features(root / "results/s/features/untrained/seed0/test.h5")
    vector = {name: found.features[list(found.image).index(f"{name}/1.jpg")] for name in CLASSES}

    def as_the_network(shown):
        return 2 - int(pdist([vector[name] for name in shown], "cosine").argmin())

    people = [
        Participant(as_the_network, "PROLIFIC_PID=worker-one&list=1"),
        Participant(lambda shown: 0, "workerId=worker-two&list=2", reload_after=3),
    ]
    given = play(root / "results/s/experiment", people, root / "answers")
    table = "results/s/tables/triplets.csv"
    words = "--configfile", "study.yaml", "--config", "judgments=answers", "fit_spose=true"
    assert "SPoSE fitted here" in project.snakemake("results/s/headline.txt", *words)

    answers = [(shown, chosen) for one in given for shown, chosen in one if len(set(shown)) == 3]
    scored = read_table(root / table).query("split == 'sample_mean' and metric == 'accuracy'")
    row = scored.query("model == 'untrained' and representation == 'single_exemplars'")
    assert (row.n.item(), row.source.item()) == (20, "human")
    assert row.value.item() == pytest.approx(np.mean([as_the_network(s) == c for s, c in answers]))
    assert "spose_fitted" in set(scored.model)
    written = [file.read_bytes() for file in (root / "results").rglob("*") if file.is_file()]
    assert not any(b"worker-" in contents for contents in written)
    assert any(b"2 submissions in 2 files" in contents for contents in written)

    (root / "answers/worker-three.json").write_text("\n{")
    told = project.snakemake("results/s/inputs/judgments/answers.h5", *words, fails=True)
    assert "answers/worker-three.json" in told
    logs = "".join(log.read_text() for log in (root / "results").rglob("*.log"))
    assert "line 2" in logs and "worker-" not in logs


def test_any_picture_can_be_shown_and_an_export_spares_peoples_files(new_checkout, tmp_path):
    project = new_checkout()
    root, site = project.root, project.root / "results/s/experiment"
    write_folder(root / "photos", pictures(CLASSES, 6))
    rows = (f"{name},{number}.jpg\n" for number, name in enumerate(CLASSES))
    (root / "taxonomy.csv").write_text("basic,exemplar\n" + "".join(rows))
    packages = {key: str(path) for key, path in jspsych_packages(tmp_path).items()}
    study = {
        "name": "s",
        "taxonomy": "taxonomy.csv",
        "images": {"size": 28, "train": {"kind": "folder", "location": "photos"}},
        "conditions": ["untrained"],
        "experiment": {"consent": "May we?", "instructions": "Pick."} | packages,
    }
    (root / "study.yaml").write_text(yaml.safe_dump(study))
    words = "experiment", "--configfile", "study.yaml"
    project.snakemake(*words)
    theirs = {"save.php": b"<?php", "answers/1.json": b"{}"}
    write_files(site, theirs)

    project.replace("study.yaml", "May we?", "Shall we?")
    project.snakemake(*words)
    assert "Shall we?" in (site / "design.js").read_text()
    project.replace("study.yaml", packages["jspsych"], packages["jspsych_preload"])
    assert "Error in experiment" in project.snakemake(*words, fails=True)
    assert {name: (site / name).read_bytes() for name in theirs} == theirs


def test_a_matrix_of_the_studys_categories_is_scored_on_prototypes(new_checkout):
    project = new_checkout()
    root, listed = project.root, ["oak", "cup", "ant", "jug", "bee"]
    write_folder(root / "photos", pictures(CLASSES, 6))
    (root / "taxonomy.csv").write_text("\n".join(["basic", *CLASSES]))
    (root / "items.txt").write_text("\n".join(name.upper() + ".png" for name in listed))
    ratings = np.random.default_rng(0).random((3, 10))
    ratings[0, 4] = np.nan
    np.save(root / "ratings.npy", ratings)
    target = {"name": "t", "files": "ratings.npy", "items": "items.txt", "values": "similarities"}
    study = {
        "name": "s",
        "taxonomy": "taxonomy.csv",
        "images": {"size": 28, "train": {"kind": "folder", "location": "photos"}},
        "conditions": ["untrained"],
        "seeds": [0],
        "references": ["spose"],
        "spose": "toy",
        "rsa": {"name": "ratings", "targets": [target]},
    }
    (root / "study.yaml").write_text(yaml.safe_dump(study))
    project.snakemake("results/s/headline.txt", "--configfile", "study.yaml")
    shaped = (root / "results/s/work/tables/paper/rsa.md").read_text()
    assert re.search(r"Pairs +\| +9 ", shaped)

    table = read_table(root / "results/s/tables/rsa.csv").set_index("model")
    assert set(zip(table.n, table.pairs, table["items"], strict=True)) == {(5, 9, "categories")}
    for model, images in (("untrained", "train"), ("spose", "categories")):
        [file] = map(read_features, root.glob(f"results/s/features/{model}/*/{images}.h5"))
        means = [file.features[file.basic == name].mean(axis=0, dtype=float) for name in listed]
        distances = np.delete(pdist(means, "cosine"), 4)
        by_hand = np.mean([spearmanr(distances, -np.delete(one, 4))[0] for one in ratings])
        assert table.value[model] == pytest.approx(by_hand, abs=1e-6)


def test_public_data_on_the_tiny_study(new_checkout, shared_data, capsys, monkeypatch):
    project = new_checkout()
    things = {
        "images": {"kind": "things", "location": "open-things"},
        "judgments": {"name": "things", "file": "triplets_random_50k.txt"},
    }
    more = {
        "data_dir": str(shared_data),
        "conditions": ["untrained"],
        "seeds": [0],
        "references": ["spose"],
        "things_benchmark": things,
        "robustness": {"shift": [0, 0.2], "scale": [], "illumination": [], "noise": [], "blur": []},
    }
    (project.root / "more.yaml").write_text(yaml.safe_dump(more))
    paths = [f"results/tiny/tables/{name}.csv" for name in ("rsa", "triplets", "robustness")]
    project.snakemake(*paths, "--configfile", "studies/tiny.yaml", "more.yaml")
    rsa, triplets, robustness = (read_table(project.root / path) for path in paths)

    found = read_features(project.root / "results/tiny/features/untrained/seed0/images_92.h5")
    model = pdist(found.features[np.argsort(found.image)].astype(float), "cosine")
    people = loadmat(shared_data / "92_behavRDMs.mat", simplify_cells=True)["rdms_behav_92"]
    by_hand = np.mean([spearmanr(model, squareform(one["RDM"], checks=False))[0] for one in people])
    row = rsa.query("model == 'untrained' and target == 'behaviour_92'")
    assert row.value.item() == pytest.approx(by_hand, abs=1e-4)
    benchmark = triplets.query("judgments == 'things' and split == 'all' and model == 'untrained'")
    assert benchmark.query("representation == 'concept_prototypes'").n.unique().tolist() == [91]
    monkeypatch.chdir(project.root)
    assert main(["check", "studies/tiny.yaml", "--", "--configfile", "more.yaml"]) == 0
    assert "Judgments things: 91 human will be scored" in capsys.readouterr().out
    stability = robustness.query("metric == 'stability'").value.tolist()
    assert stability[0] == pytest.approx(1, abs=1e-5)
    assert stability[1] < 0.99
