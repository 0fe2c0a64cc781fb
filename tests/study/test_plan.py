import re
import subprocess
import sys

import pytest

from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.shipped import ROOT


def snakemake(*words):
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", *words]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("text", "key", "offered"),
    [
        ("taxonomy: other.csv", "taxonomy", "neither beside the study's file nor in data_dir"),
        ("levels: [kind]", "taxonomy", "It has superordinate, basic"),
        ("group_level: kind", "group_level", "Allowed: superordinate"),
        ("data_dir: nowhere", "data_dir", "not a folder"),
        ("cache_dir: '{cache}'", "cache_dir", "braces"),
        ("levels: basic\nconditions: superordinate", "conditions.superordinate", "Allowed: basic"),
        ("conditions: basic_vectors\nword_vectors: no.vec", "conditions.basic_vectors", "no.vec"),
        ("references: spose", "spose", "things_id"),
        ("judgments: people.csv", "judgments.people", "people.csv"),
        ("images: {train: tiny_imagenet}", "images.train", "no column 'wnid'"),
    ],
)
def test_a_study_that_does_not_fit_its_files(study, text, key, offered):
    with pytest.raises(InputError, match=f"^{re.escape(key)}: .*{re.escape(offered)}"):
        Plan(load_study([study(text)]))


def test_conditions_share_the_stages_that_they_begin_with(study):
    text = """
conditions: [basic_then_superordinate, long, other]
custom_conditions:
  long: {stages: [{labels: basic}, pixels, {labels: superordinate}]}
  other: {stages: [{labels: basic}, pixels, {labels: basic}]}
"""
    plan = Plan(load_study([study(text)]))
    shared = plan.stages["long"].after
    assert {name: stage.after for name, stage in plan.stages.items()} == {
        "basic": None,
        "basic_then_superordinate": "basic",
        shared: "basic",
        "long": shared,
        "other": shared,
    }
    assert [run.model for run in plan.runs] == ["basic_then_superordinate", "long", "other"]
    assert shared in Plan(load_study([study(text)], {"conditions": ["other"]})).stages


def test_a_shuffle_that_would_be_no_control_is_refused(study):
    text = (
        "conditions: [own]\ncustom_conditions: {own: {stages: [{labels: basic, shuffled: true}]}}"
    )
    with pytest.raises(InputError, match=r"conditions\.own: .* shuffling only renames"):
        Plan(load_study([study(text)]))


def test_levels_in_any_letter_case(study, home):
    (home / "taxonomy.csv").write_text("Kind,BASIC\nanimal,cat\nanimal,dog\ntool,saw\ntool,awl\n")
    text = """
levels: [KIND]
group_level: kinD
conditions: [own]
custom_conditions: {own: {stages: [{labels: Basic}, {labels: KIND}]}}
"""
    plan = Plan(load_study([study(text)]))
    assert (plan.group_level, plan.stages["own"].after) == ("kind", "basic")
    assert plan.recipe(Run("own", 0)).labels == {"kind": ("tool", "animal", "animal", "tool")}


def test_a_configfile_runs_alone_and_nothing_of_the_papers_study_leaks_in(study):
    done = snakemake("--configfile", study(), "--dry-run")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "results/mine/models/basic/seed0/weights.pt" in done.stdout
    assert not re.findall(r"rule download|simulate_judgments|vgg16|/things|seed1", done.stdout)


def test_a_mistake_stops_snakemake_before_any_job(study, shell):
    done = snakemake("--configfile", study(), "--cores", "1", "--config", "conditions=[basik]")
    said = done.stdout + done.stderr
    assert done.returncode and "Did you mean 'basic'?" in said and "Traceback" not in said
    assert not (shell / "results").exists()


def test_accents_in_a_level_and_in_the_name_of_a_judgments_file(study, home):
    (home / "sizes.csv").write_text(
        "basic,Größe\nant,small\nbee,small\nelk,big\n", encoding="utf-8"
    )
    (home / "réponses 2024.csv").write_text("item1,item2,item3,choice\nant,bee,elk,elk\n")
    settings = {
        "taxonomy": str(home / "sizes.csv"),
        "images": {"train": "toy"},
        "conditions": ["own"],
        "custom_conditions": {"own": {"stages": [{"labels": "Größe"}]}},
        "judgments": str(home / "réponses 2024.csv"),
    }
    plan = Plan(load_study([study("")], settings))
    assert plan.recipe(Run("own", 0)).labels == {"größe": ("small", "small", "big")}
    assert list(plan.judgments) == ["reponses_2024"]
