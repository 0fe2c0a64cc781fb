"""The workflow in other surroundings: conda, a workstation with GPUs, another Snakefile."""

import os
import re
import shutil
import sys
import tomllib
import zipfile

import pytest
import yaml
from packaging.requirements import Requirement

from labels_matter.workflow.shipped import ROOT
from tests.archives import write_files

SNAKEMAKE = (sys.executable, "-m", "snakemake")
CONDA_NAMES = {"fasttext-wheel": "fasttext", "matplotlib": "matplotlib-base", "torch": "pytorch"}
# Only the process that starts jobs needs these.
WORKFLOW_ONLY = {"snakemake", "snakemake-executor-plugin-slurm", "psutil", "rich"}


def ranges(lines):
    return {CONDA_NAMES.get(r.name, r.name): r.specifier for r in map(Requirement, lines)}


@pytest.mark.parametrize(
    ("name", "lacks"), [("models", set()), ("analysis", {"pytorch", "torchvision", "timm"})]
)
def test_the_conda_environments_hold_the_packages_dependencies(name, lacks):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = ranges([f"python{project['requires-python']}", *project["dependencies"]])
    environment = yaml.safe_load((ROOT / "envs" / f"{name}.yaml").read_text())
    *from_conda, from_pip = environment["dependencies"]
    held = ranges([*from_conda, *from_pip["pip"]])
    assert environment["channels"] == ["conda-forge"]
    assert {key: value for key, value in held.items() if key not in ("pip", "wcwidth")} == {
        key: value for key, value in wanted.items() if key not in WORKFLOW_ONLY | lacks
    }


CARDS = """
include: "{root}/Snakefile"

rule card:
    output: "card{{job}}"
    resources: gpu=lambda w: 0 if w.job == "none" else GPU
    script: "card.py"
"""
# Each job keeps its card until another has one too.
CARD = """
import os, time
from pathlib import Path
from labels_matter.workflow.job import _own_card

with _own_card(snakemake.resources.gpu > 0):
    Path(snakemake.output[0]).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    for _ in range(2000):
        if len(list(Path().glob("card[0-9]"))) > 1:
            break
        time.sleep(0.05)
"""


@pytest.mark.workflow
@pytest.mark.parametrize(("visible", "cards"), [(None, {"0", "1"}), ("3,5,6", {"3", "5"})])
def test_simultaneous_jobs_get_different_cards(start, small, tmp_path, visible, cards):
    (tmp_path / "Snakefile").write_text(CARDS.format(root=ROOT))
    (tmp_path / "card.py").write_text(CARD)
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": visible}
    start(
        *(*SNAKEMAKE, "card1", "card2", "cardnone", "--cores", "3", "--resources", "gpu=2"),
        *("--configfile", small),
        cwd=tmp_path,
        env={name: value for name, value in environment.items() if value is not None},
    ).finish()
    assert {(tmp_path / name).read_text() for name in ("card1", "card2")} == cards
    assert (tmp_path / "cardnone").read_text() == ""


MODULE = """
configfile: "{study}"

module labels:
    snakefile: "{root}/workflow/Snakefile"
    config: config
    {more}

use rule * from labels as labels_*

onstart:
    labels.onstart()
"""


@pytest.mark.workflow
def test_the_workflow_runs_as_a_module(start, small, tmp_path):
    (tmp_path / "Snakefile").write_text(MODULE.format(study=small, root=ROOT, more=""))
    planned = start(*SNAKEMAKE, "-n", cwd=tmp_path).finish()
    assert re.search(r"^labels_train_model +1$", planned, re.M)
    assert "labels_write_report" in planned
    write_files(tmp_path / "results/small", {"report.html": b"of other settings"})
    start(*SNAKEMAKE, "labels_data", "--cores", "1", cwd=tmp_path).finish()
    assert (tmp_path / "results/small/outdated/report.html").exists()
    assert "ruby" in (tmp_path / "results/small/tables/images.csv").read_text()


@pytest.mark.workflow
def test_an_importers_first_rule_stays_its_default(start, small, tmp_path):
    own = 'rule mine:\n    output: touch("mine")\n'
    (tmp_path / "Snakefile").write_text(own + MODULE.format(study=small, root=ROOT, more=""))
    planned = start(*SNAKEMAKE, "-n", cwd=tmp_path).finish()
    assert "rule mine" in planned and "train_model" not in planned


@pytest.mark.workflow
def test_the_catalogs_snakefile_makes_the_report_by_default(start, small, tmp_path):
    words = ("-n", "-s", ROOT / "workflow/Snakefile", "--configfile", small)
    assert "output: results/small/report.html" in start(*SNAKEMAKE, *words, cwd=tmp_path).finish()


@pytest.mark.workflow
def test_a_copy_laid_out_as_by_snakedeploy_plans_the_papers_study(start, tmp_path):
    shutil.copytree(ROOT / "config", tmp_path / "config")
    (tmp_path / "workflow").mkdir()
    text = MODULE.format(study="config/config.yaml", root=ROOT, more="")
    (tmp_path / "workflow/Snakefile").write_text(text.replace(" as labels_*", ""))
    assert "output: results/paper/report.html" in start(*SNAKEMAKE, "-n", cwd=tmp_path).finish()


@pytest.mark.workflow
def test_a_workstations_old_card_fails_once_before_anything_is_decoded(
    start, run, with_v100, tmp_path
):
    words = ("train", "--cores", "1", "--resources", "gpu=1", "--retries", "2")
    output = start(*run(tmp_path), *words, env=with_v100).finish(fails=True)
    assert output.count("has no kernels for this Tesla V100") == 1
    (log,) = tmp_path.glob(".snakemake/log/*")
    assert re.findall(r"^localrule (\w+):", log.read_text(), re.M) == ["check_gpu"]


@pytest.mark.workflow
def test_any_later_job_refuses_an_old_card_too(start, run, trained, with_v100, tmp_path):
    command = start(*run(trained(tmp_path / "work")), "features", env=with_v100)
    assert re.search(r"Error in extract: PyTorch \S+ has no kernels", command.finish(fails=True))


@pytest.mark.workflow
def test_a_modules_prefix_is_refused(start, small, tmp_path):
    text = MODULE.format(study=small, root=ROOT, more='prefix: "elsewhere"')
    (tmp_path / "Snakefile").write_text(text)
    assert "`prefix`" in start(*SNAKEMAKE, "-n", cwd=tmp_path).finish(fails=True)


@pytest.mark.workflow
def test_the_catalogs_snakefile_passes_lint(start, tmp_path):
    output = start(*SNAKEMAKE, "--lint", "-s", ROOT / "workflow/Snakefile", cwd=tmp_path).finish()
    assert "good condition" in output


@pytest.mark.workflow
def test_snakemake_makes_its_own_report(start, run, trained, tmp_path):
    folder = trained(tmp_path / "work")
    start(*run(folder), "train", "--report", tmp_path / "report.zip").finish()
    assert b"train_model" in zipfile.ZipFile(tmp_path / "report.zip").read("report/report.html")


@pytest.mark.workflow
def test_a_cluster_job_refuses_a_study_that_was_edited_since_its_run_began(start, run, tmp_path):
    environment = {**os.environ, "LABELS_MATTER_STUDIES": "0123456789abcdef"}
    job = start(*run(tmp_path), "-n", "--mode", "remote", env=environment)
    assert "after this run began" in job.finish(fails=True)
