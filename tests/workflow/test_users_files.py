"""Folders of results that users also keep files in."""

import os
import re
import shutil
import zipfile
from urllib.parse import unquote

import pytest
import yaml

from labels_matter.workflow.publishing import publish
from tests.archives import pictures, write_files, write_folder

RUN = ("--configfile", "study.yaml")
FOLDERS = ("figures", "tables/paper", "simulation")


def test_a_rerun_removes_only_our_own_files(new_checkout, small_simulation):
    project = new_checkout()
    root, results = project.root, project.root / "results/s"
    write_folder(root / "pictures", pictures(["ant", "bee", "cup"], 12, (32, 32)))
    (root / "t.csv").write_text("basic\nant\nbee\ncup\n")
    (root / "pilot.csv").write_text("first,second,third,choice\nant,bee,cup,cup\n")
    study = {"name": "s", "taxonomy": "t.csv", "conditions": ["untrained"], "seeds": [0]}
    study["images"] = {"size": 28, "train": {"kind": "folder", "location": "pictures"}}
    study |= {"judgments": "pilot.csv", "simulation": small_simulation}
    (root / "study.yaml").write_text(yaml.safe_dump(study))
    project.snakemake(*RUN)
    assert (results / "figures/triplets_pilot.pdf").exists()

    mine = {f"{folder}/{name}": b"mine" for folder in FOLDERS for name in ("a.png", "old/b.txt")}
    write_files(results, mine)
    assert project.pending(*RUN) == {}
    shutil.copy(root / "pilot.csv", root / "main.csv")
    project.replace("study.yaml", "pilot.csv", "main.csv")
    project.snakemake(*RUN, "--forcerun", "simulation_figures")
    assert {name: (results / name).read_bytes() for name in mine} == mine
    assert not [file for folder in FOLDERS for file in (results / folder).glob("*pilot*")]

    page = (results / "report.html").read_text(encoding="utf-8")
    linked = {unquote(address) for address in re.findall(r'<a href="([^#"]+)"', page)}
    made = {
        f"{folder}/{file.name}"
        for folder in FOLDERS
        for file in (results / folder).glob("[!.]*.*")
        if file.name not in ("a.png", "captions.json", "models.json")
    }
    assert "tables/paper/table3_main_training_prototypes.tex" in made
    assert made | {"tables/simulation_tests.csv", "tables/exclusions.csv"} <= linked
    assert all((results / address).is_file() for address in linked)

    project.snakemake(*RUN, "--report", "all.zip")
    with zipfile.ZipFile(root / "all.zip") as archive:
        packed = {name.rpartition("/")[2] for name in archive.namelist()}
    assert {"triplets_main.png", "headline.csv", "simulation_map.png"} <= packed
    shutil.rmtree(results / "figures")
    assert project.pending(*RUN)["publish"] == 1


@pytest.fixture
def published(tmp_path):
    def run(**files):
        shutil.rmtree(tmp_path / "made", ignore_errors=True)
        publish(write_files(tmp_path / "made", files), tmp_path / "shown/.published")
        shown = (tmp_path / "shown").glob("[!.]*")
        return {re.sub(r"-\w+$", "", file.name): file.read_bytes() for file in shown}

    return run


def test_a_file_that_the_user_changed_or_named_first_is_kept(published, tmp_path):
    published(kept=b"1", dropped=b"1", untouched=b"1")
    write_files(tmp_path / "shown", {"kept": b"edit", "dropped": b"edit", "new": b"mine"})
    assert published(kept=b"2", new=b"2") == {
        **{"kept": b"2", "new": b"2"},
        **{"kept.yours": b"edit", "new.yours": b"mine", "dropped": b"edit"},
    }


def test_a_folder_from_an_earlier_release_is_taken_over(published, tmp_path):
    files = {"ours": b"1", ".snakemake_timestamp": b"", "edited": b"edit", "mine": b"mine"}
    shown = write_files(tmp_path / "shown", files)
    for name, time in {"mine": 5, "ours": 10, ".snakemake_timestamp": 11, "edited": 99}.items():
        os.utime(shown / name, (time, time))
    expected = {"ours": b"2", "edited": b"2", "edited.yours": b"edit", "mine": b"mine"}
    assert published(ours=b"2", edited=b"2") == expected
