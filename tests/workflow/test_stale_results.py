"""No result of other settings, or of another run, passes for this study's."""

import os
import shutil

import pytest

from labels_matter.io.features import read_provenance
from labels_matter.models.weights import open_weights
from tests.archives import write_files
from tests.workflow.finished import RUN, SOURCE, STUDY, TABLES, tables

FASTER = ("--config", "training={learning_rate: 1e-2}")
BASIC = "results/s/models/basic/seed0/weights.pt"


def test_a_restored_backup_gives_way_to_the_present_settings(project, tmp_path):
    results = project.root / "results"
    shutil.copytree(results, tmp_path / "backup")
    old = tables(project)
    project.snakemake(*RUN, *FASTER)
    new = tables(project)
    assert new != old
    shutil.copytree(tmp_path / "backup", results, dirs_exist_ok=True, copy_function=shutil.copy)
    assert project.pending(*RUN) == {}
    project.snakemake(*RUN, *FASTER)
    assert tables(project) == new


@pytest.mark.parametrize("with_stamps", [False, True])
def test_another_conditions_weights_are_made_again(project, with_stamps):
    before, foreign = tables(project), "basic_then_superordinate"
    for folder in ("models", "stamps/models")[: 1 + with_stamps]:
        models = project.root / "results/s" / folder
        shutil.copytree(models / foreign, models / "basic", dirs_exist_ok=True)
    project.snakemake(*RUN)
    assert open_weights(project.root / BASIC)["provenance"]["model"] == "basic"
    assert read_provenance(project.root / "results/s/features/basic/seed0/test.h5")["labels"] == {
        "basic": {name: name for name in ("ant", "bee", "cup", "jug")}
    }
    assert tables(project) == before


def test_a_failed_rerun_keeps_the_weights_and_leaves_no_old_table_in_place(project):
    weights, old = (project.root / BASIC).read_bytes(), tables(project)
    project.replace(f"{SOURCE}/models/training.py", "    device = ", "    1 / 0\n    device = ")
    assert "ZeroDivisionError" in project.snakemake(*RUN, fails=True)
    assert (project.root / BASIC).read_bytes() == weights
    (copy,) = (project.root / BASIC).parent.glob("weights-*.pt")
    assert copy.read_bytes() == weights
    for table in TABLES:
        assert not (project.root / table).exists()
        assert (project.root / table.replace("/s/", "/s/outdated/")).exists()

    project.replace(f"{SOURCE}/models/training.py", "    1 / 0\n", "")
    project.snakemake(*RUN)
    assert tables(project) == old


def test_an_earlier_releases_figures_are_set_aside(project):
    files = {"rsa.png": b"old", ".snakemake_timestamp": b"", "mine.png": b"mine"}
    folder = write_files(project.root / "results/s/figures", files)
    for time, name in enumerate(files):
        os.utime(folder / name, (time, time))
    project.snakemake("results/s/tables/history.csv", *STUDY)
    assert [file.name for file in folder.glob("*.png")] == ["mine.png"]
    assert (project.root / "results/s/outdated/figures/rsa.png").read_bytes() == b"old"


def test_the_table_of_a_part_that_is_switched_off_is_set_aside(project):
    project.snakemake("results/s/tables/history.csv", *STUDY, "--config", "judgments=[]")
    folder = project.root / "results/s"
    assert [path.name for path in (folder / "outdated/tables").glob("tri*")] == ["triplets.csv"]
    assert not (folder / "tables/triplets.csv").exists()
    assert (folder / "tables/clustering.csv").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("workflow/scripts/history.py", "import tab", "import tabb", "has no function tabb"),
        ("rules/tables.smk", "planned=study", "plan=study", "has no parameter plan"),
        (
            "rules/features.smk",
            "leaks=TEST.leaks,\n    output: train",
            "\n    output: train",
            "leaks",
        ),
        (
            "workflow/scripts/summary.py",
            "    from labels_matter.",
            "    from labels_mater.",
            "summary",
        ),
    ],
)
def test_a_rule_that_does_not_fit_its_function_fails_a_dry_run(project, file, old, new, message):
    project.replace(file, old, new)
    assert message in project.snakemake(*RUN, "-n", fails=True)
