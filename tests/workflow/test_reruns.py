"""After a finished run, each kind of edit reruns what it must, and nothing else."""

import os
import shutil

import h5py
import pytest
import yaml

from labels_matter.io.tables import read_table
from tests.archives import pictures, write_folder

CLASSES = ("ant", "bee", "cup", "jug")
TABLES = [f"results/s/tables/{name}.csv" for name in ("classification", "clustering", "triplets")]
RUN = (*TABLES, "--configfile", "study.yaml")
SOURCE = "src/labels_matter"


@pytest.fixture(scope="module")
def finished(new_checkout):
    project = new_checkout()
    write_folder(project.root / "pictures", pictures(CLASSES, 12, (32, 32)))
    study = {
        "name": "s",
        "taxonomy": "taxonomy.csv",
        "images": {"size": 28, "train": {"kind": "folder", "location": "pictures"}},
        "encoder": {"widths": [8, 8, 8, 8, 32]},
        "training": {"max_epochs": 2},
        "conditions": ["basic", "basic_then_superordinate"],
        "seeds": [0],
        "judgments": {"name": "people", "file": "judgments.csv"},
    }
    header = "item1,item2,item3,choice\n"
    for name, text in {
        "study.yaml": yaml.safe_dump(study),
        "taxonomy.csv": "basic,superordinate\nant,insect\nbee,insect\ncup,vessel\njug,vessel\n",
        "judgments.csv": header + "ant,bee,cup,cup\nant,cup,jug,ant\njug,bee,cup,bee\n",
        "older.csv": header + "ant,bee,cup,ant\nant,cup,jug,jug\n",
    }.items():
        (project.root / name).write_text(text)
    project.snakemake(*RUN)
    return project


@pytest.fixture
def project(finished, tmp_path):
    """The finished project, moved elsewhere. So every test also shows that a move is no edit."""
    return finished.copy(tmp_path / "moved")


def code(file, line="EDITED = True"):
    def edit(project):
        with (project.root / SOURCE / file).open("a") as source:
            source.write(f"\n{line}\n")

    return edit


def text(file, old, new):
    return lambda project: project.replace(file, old, new)


def reinstall(project):
    for folder in ("src", "rules", "workflow", "envs"):
        for file in (project.root / folder).rglob("*"):
            os.utime(file)
    project.replace(f"{SOURCE}/version.py", 'VERSION = "', 'VERSION = "9')


def touch_pictures(project):
    for file in (project.root / "pictures").rglob("*"):
        os.utime(file)
    (project.root / "pictures/ant/.DS_Store").write_text("hidden")


def change_picture(project):
    (project.root / "pictures/ant/0.jpg").write_bytes(pictures(["x"], 1, seed=9)["x"][0])


def lose_records(project):
    shutil.rmtree(project.root / ".snakemake")


def delete_weights_and_cache(project):
    for folder in ("results/s/models", "resources"):
        shutil.rmtree(project.root / folder)


def none(project):
    pass


CLUSTERING = {"measure_clustering": 2, "clustering": 1}
PROTOTYPES = {"make_prototypes": 2, "triplets": 1}
FEATURES = {"extract": 2, "classification": 1, **CLUSTERING, **PROTOTYPES}
ONE_RUN = dict.fromkeys(["train_model", *FEATURES], 1)
TRAINING = {"train_model": 2, **FEATURES}
JUDGMENTS = {"import_judgments": 1, "triplets": 1}

# The edit, further arguments, and the jobs that must then run.
EDITS = {
    "nothing": (none, [], {}),
    "reinstall": (reinstall, [], {}),
    "threads": (none, ["--cores", "7", "--set-threads", "train_model=3"], {}),
    "profile": (none, ["--profile", "profiles/slurm"], {}),
    "gpu": (none, ["--resources", "gpu=1"], {}),
    "touched pictures": (touch_pictures, [], {}),
    "comment": (code("models/encoders/cnn.py", "# a remark"), [], {}),
    "docstring": (text(f"{SOURCE}/models/loop.py", '"""The one', '"""Our one'), [], {}),
    "download code": (code("data/download.py"), [], {}),
    "measure code": (code("measures/clustering.py"), [], CLUSTERING),
    "similarity": (none, ["--config", "similarity=dot"], {"triplets": 1}),
    "draws": (none, ["--config", "draws=3"], PROTOTYPES),
    "judgments edited": (text("judgments.csv", "cup,cup", "cup,bee"), [], JUDGMENTS),
    "older judgments": (text("study.yaml", "judgments.csv", "older.csv"), [], JUDGMENTS),
    "judgments, no weights": (
        delete_weights_and_cache,
        ["--config", "judgments=older.csv", "conditions=[basic_then_superordinate]"],
        {**JUDGMENTS, "classification": 1, "clustering": 1},
    ),
    "condition added": (text("study.yaml", "- basic\n", "- basic\n- superordinate\n"), [], ONE_RUN),
    "condition removed": (
        none,
        ["--config", "conditions=[basic]"],
        {"classification": 1, "clustering": 1, "triplets": 1},
    ),
    "seed added": (none, ["--config", "seeds=[0,1]"], TRAINING),
    "extraction code": (code("models/extraction.py"), [], FEATURES),
    "encoder code": (code("models/encoders/cnn.py"), [], TRAINING),
    "training setting": (none, ["--config", "training={learning_rate: 1e-2}"], TRAINING),
    "one level's labels": (
        text("taxonomy.csv", "bee,insect", "bee,vessel"),
        [],
        {**ONE_RUN, **CLUSTERING, **PROTOTYPES, "import_judgments": 1},
    ),
    "picture": (change_picture, [], {"decode": 1, "leakage": 1, **TRAINING}),
    "records lost": (lose_records, [], {"leakage": 1, "import_judgments": 1, **TRAINING}),
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_reruns_exactly_what_depends_on_it(kind, project):
    edit, words, expected = EDITS[kind]
    edit(project)
    pending = project.pending(*RUN, *words)
    pending.pop("total", None)
    assert pending == expected


def test_results_copied_under_another_name_are_not_trusted(project):
    other = [word.replace("results/s/", "results/t/") for word in RUN] + ["--config", "name=t"]
    project.pending(*other)
    shutil.copytree(
        project.root / "results/s", project.root / "results/t", copy_function=shutil.copy
    )
    assert project.pending(*other)["train_model"] == 2


def test_another_first_stage_retrains_the_second(project):
    def mine(first):
        stages = f"[{{labels: {first}}}, {{labels: basic}}, pixels]"
        return "--config", "conditions=[mine]", f"custom_conditions={{mine: {{stages: {stages}}}}}"

    words = "train", "--configfile", "study.yaml"
    for first in ("basic", "superordinate"):
        project.snakemake(*words, *mine(first))
    assert project.pending(*words, *mine("basic")) == {"train_model": 1, "train": 1, "total": 2}


def test_a_needless_rerun_costs_no_epoch_and_changes_no_table(project):
    before = [(project.root / table).read_text() for table in TABLES]
    shutil.rmtree(project.root / "resources")
    lose_records(project)
    project.snakemake(*RUN)
    assert [(project.root / table).read_text() for table in TABLES] == before
    for log in project.root.glob("results/s/logs/*/seed0/train.log"):
        assert "train_loss" not in log.read_text()
        assert "resuming after epoch 2" in log.read_text()


def test_feature_files_alone_rebuild_the_tables(finished, new_checkout):
    other = new_checkout()
    shutil.copytree(finished.root / "results/s/features", other.root / "sent")
    for name in ("study.yaml", "taxonomy.csv", "judgments.csv"):
        shutil.copy(finished.root / name, other.root)
    other.snakemake(*RUN, "--config", "features_from=sent")
    for table in TABLES:
        assert read_table(other.root / table).equals(read_table(finished.root / table))
    assert not (other.root / "results/s/models").exists()
    assert not (other.root / "resources/images").exists()

    edited = shutil.copytree(other.root / "sent", other.root / "older") / "basic/seed0/train.h5"
    with h5py.File(edited, "r+") as file:
        file["features"][0] += 1
    os.utime(edited, (0, 0))
    assert other.pending(*RUN, "--config", "features_from=older")["measure_clustering"] == 1
    with h5py.File(edited, "r+") as file:
        file.attrs["provenance"] = file.attrs["provenance"].replace("0.001", "0.5")
    refusal = other.snakemake(*RUN, "--config", "features_from=older", fails=True)
    assert "their learning_rate is 0.5 and 0.001" in refusal
    refusal = other.snakemake(*RUN, "--config", "features_from=sent", "seeds=[4]", fails=True)
    assert "lacks basic/seed4/train.h5" in refusal


def test_bad_judgments_stop_the_first_training(project):
    shutil.rmtree(project.root / "results")
    project.replace("judgments.csv", "ant,bee,cup,cup", "ant,bea,cup,cup")
    output = project.snakemake(*RUN, "--keep-going", fails=True)
    assert "Did you mean 'bee'" in output
    assert not (project.root / "results/s/models").exists()
