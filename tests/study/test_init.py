import csv
import re
import shlex
import unicodedata
from pathlib import Path

import pytest

from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.loading import load_study
from labels_matter.workflow.shipped import ROOT
from tests.archives import pictures, write_files

AWKWARD = [
    *("007", "NA", "null", "=1+1", "-minus", "@home", "#1", "basic", "Basic ball", "a,b;c"),
    *('say "hi"', "<script>", "ice_cream", "ice-cream", " padded ", "猫", "{x}", "50% & more"),
    unicodedata.normalize("NFD", "crème"),
]


def photos(root, folders, side=16):
    made = pictures(folders, 8, size=(side, side))
    files = {f"{name}/{n}.jpg": data for name in folders for n, data in enumerate(made[name])}
    return write_files(root, files)


@pytest.fixture
def drafted(command, shell):
    """The taxonomy drafted from some folders, once its study has passed `check`."""

    def draft(folders):
        photos(shell / "mes photos: #1 é", folders)
        assert command("init", "new", "--images", "mes photos: #1 é")[0] == 0
        status, out, err = command("check", "new/study.yaml")
        assert (status, err) == (0, "") and "Nothing to download" in out
        return read_taxonomy(shell / "new" / "taxonomy.csv")

    return draft


def test_the_printed_commands_check_a_draft_that_needs_no_pictures(command, shell, monkeypatch):
    status, out, _ = command("init", "l'étude 1")
    (_, folder), (_, *check), (_, *run) = map(shlex.split, out.splitlines()[-3:])
    monkeypatch.chdir(folder)
    assert status == 0 and run == ["run", "study.yaml"]
    status, out, _ = command(*check)
    assert status == 0 and "Study: l_etude_1" in out and "Nothing to download" in out
    study = load_study([Path("study.yaml")])
    assert study.simulation is None and len(study.seeds) == 5
    for shipped in (ROOT / "profiles" / "slurm").iterdir():
        assert Path(shipped.relative_to(ROOT)).read_bytes() == shipped.read_bytes()


def test_the_drafts_commented_settings_are_valid(command, shell):
    command("init", "new", "--images", photos(shell / "photos", ["a", "b"]))
    file = shell / "new" / "study.yaml"
    file.write_text(re.sub(r"(?m)^( *)# (?= *[a-z_]+:( |$))", r"\1", file.read_text()))
    study = load_study([file])
    assert study.custom_conditions and study.robustness and study.images.test and study.judgments


def test_groups_become_a_level_and_namesakes_stay_apart(drafted):
    taxonomy = drafted(["animal/bat", "animal/cat", "sport/Bat", "sport/ball", "stone"])
    assert taxonomy.basic == ("bat (animal)", "cat", "Bat (sport)", "ball", "stone")
    assert taxonomy.levels["superordinate"] == ("animal", "animal", "sport", "sport", "stone")


@pytest.mark.parametrize(
    "folders", [["cat", "dog"], ["pets/cat", "pets/dog"], ["cat/images", "dog/images"]]
)
def test_folders_that_group_nothing_give_one_level(drafted, folders):
    assert drafted([*folders, ".git/objects", "__MACOSX/cat"]).levels == {"basic": ("cat", "dog")}


def test_awkward_folder_names_stay_text(drafted, shell):
    taxonomy = drafted(AWKWARD)
    assert len(taxonomy.basic) == len(AWKWARD)
    assert {"007", "NA", "<script>", "a,b;c", "crème", "[=1+1]", "猫"} <= set(taxonomy.basic)
    with (shell / "new" / "taxonomy.csv").open(encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]


@pytest.mark.parametrize(("side", "size"), [(32, 28), (500, 56)])
def test_the_size_suits_the_pictures(command, shell, side, size):
    command("init", "new", "--images", photos(shell / "photos", ["a", "b"], side))
    assert load_study([shell / "new" / "study.yaml"]).images.size == size


@pytest.mark.parametrize(
    ("folders", "said"),
    [
        ([], "not a folder"),
        (["."], "at least two folders"),
        (["animal", "animal/cat", "animal/dog", "stone"], "could be a category or a group"),
        (["cat"], "at least two folders"),
        (["train/cat", "train/dog", "val/cat", "val/dog"], "sets of pictures (train, val)"),
    ],
)
def test_folders_that_make_no_taxonomy(command, shell, folders, said):
    status, _, err = command("init", "new", "--images", photos(shell / "photos", folders))
    assert status == 1 and said in err and not (shell / "new").exists()


@pytest.mark.parametrize("name", ["study.yaml", "taxonomy.csv", "profiles/slurm/config.yaml"])
def test_no_file_is_replaced(command, shell, name):
    write_files(shell, {name: b"mine"})
    status, _, err = command("init", ".")
    assert status == 1 and name in err
    assert [file.read_bytes() for file in shell.rglob("*") if file.is_file()] == [b"mine"]
