"""After a finished run, each kind of edit reruns what it must, and nothing else."""

import os
import re
import shutil
import time

import pytest

from tests.archives import pictures
from tests.workflow.finished import RUN, SOURCE, STUDY, tables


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
    project.replace(f"{SOURCE}/common/version.py", 'VERSION = "', 'VERSION = "9')


def touch_pictures(project):
    for file in (project.root / "pictures").rglob("*"):
        os.utime(file)
    (project.root / "pictures/ant/.DS_Store").write_text("hidden")


def change_picture(project):
    (project.root / "pictures/ant/0.jpg").write_bytes(pictures(["x"], 1, seed=9)["x"][0])


def deleted(folder):
    return lambda project: shutil.rmtree(project.root / folder)


def copied_backwards(project):
    """As `cp -r` may leave them: each file older than those that it was made from."""
    files = [f for top in ("results", "resources") for f in (project.root / top).rglob("*")]
    now = time.time()
    for age, file in enumerate(sorted(files, key=os.path.getmtime)):
        os.utime(file, (now - age, now - age))
    shutil.rmtree(project.root / ".snakemake")


def reordered(project):
    header, *rows = (project.root / "taxonomy.csv").read_text().splitlines(keepends=True)
    (project.root / "taxonomy.csv").write_text("".join([header, *rows[::-1]]))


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
    "download code": (code("io/download.py"), [], {}),
    "measure code": (code("measures/clustering.py"), [], CLUSTERING),
    "similarity": (none, ["--config", "similarity=dot"], {"triplets": 1}),
    "draws": (none, ["--config", "draws=3"], {"triplets": 1}),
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
    "Snakemake's folder lost": (deleted(".snakemake"), [], {}),
    "stamps lost": (deleted("results/s/stamps"), [], {"leakage": 1, **JUDGMENTS, **TRAINING}),
    "copied": (copied_backwards, [], {}),
    "a package's __init__": (code("models/__init__.py"), [], TRAINING),
    "an error's wording": (text(f"{SOURCE}/study/taxonomy.py", "has no column", "lacks"), [], {}),
    "an objective that is not used": (code("models/objectives/vectors.py"), [], {}),
    "rows reordered": (reordered, [], JUDGMENTS),
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_reruns_exactly_what_depends_on_it(kind, project):
    edit, words, expected = EDITS[kind]
    edit(project)
    pending = project.pending(*RUN, *words)
    pending.pop("total", None)
    assert pending == expected


def test_a_module_that_is_imported_relatively_counts(project):
    (project.root / SOURCE / "measures/helper.py").write_text("SCALE = 1\n")
    code("measures/clustering.py", "from . import helper")(project)
    project.snakemake(*RUN)
    project.replace(f"{SOURCE}/measures/helper.py", "1", "2")
    assert project.pending(*RUN) == {**CLUSTERING, "total": 3}


def test_a_new_setting_is_in_the_checkpoints_name_unasked(project):
    declared = "    max_epochs:"
    project.replace(f"{SOURCE}/study/network.py", declared, f"    added: int = 1\n{declared}")
    weights = "results/s/models/basic/seed0/weights.pt"
    for added in (1, 2):
        project.snakemake(weights, *STUDY, "--config", f"training={{added: {added}}}")
    assert len(list((project.root / weights).parent.glob("checkpoint-*.pt"))) == 3


def test_the_order_of_the_taxonomy_changes_no_number(finished, project):
    reordered(project)
    for folder in ("results", "resources"):
        shutil.rmtree(project.root / folder)
    project.snakemake(*RUN)
    assert tables(project) == tables(finished)


def test_more_epochs_go_on_and_end_as_an_unbroken_run_does(project, tmp_path):
    unbroken = project.copy(tmp_path / "unbroken")
    shutil.rmtree(unbroken.root / "results")
    for one in (project, unbroken):
        one.snakemake(*RUN, "--config", "training={max_epochs: 4}", "conditions=[basic]")
    assert tables(project) == tables(unbroken)
    log = (project.root / "results/s/logs/basic/seed0/train.log").read_text()
    assert re.findall(r"epoch (\d), train_loss", log.partition("resuming")[2]) == ["3", "4"]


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

    words = "train", *STUDY
    for first in ("basic", "superordinate"):
        project.snakemake(*words, *mine(first))
    assert project.pending(*words, *mine("basic")) == {"train_model": 1, "train": 1, "total": 2}


def test_a_needless_rerun_costs_no_epoch_and_changes_no_table(project):
    before = tables(project)
    for folder in ("resources", "results/s/stamps"):
        shutil.rmtree(project.root / folder)
    project.snakemake(*RUN)
    assert tables(project) == before
    for log in project.root.glob("results/s/logs/*/seed0/train.log"):
        assert "train_loss" not in log.read_text()
        assert "resuming after epoch 2" in log.read_text()


def test_bad_judgments_stop_the_first_training(project):
    shutil.rmtree(project.root / "results")
    project.replace("judgments.csv", "ant,bee,cup,cup", "ant,bea,cup,cup")
    output = project.snakemake(*RUN, "--keep-going", fails=True)
    assert "Did you mean 'bee'" in output
    assert not (project.root / "results/s/models").exists()
