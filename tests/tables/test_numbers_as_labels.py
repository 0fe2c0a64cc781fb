"""A label such as 1.0 is shown as typed, and is still found where a program wrote it as 1."""

import zipfile

import openpyxl
import pytest

from labels_matter.behaviour.read import read_judgments
from labels_matter.cli import main
from labels_matter.common.errors import InputError
from labels_matter.images.sources.folder import Folder
from labels_matter.io.assets import Finder
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.judgments import Reading
from tests.archives import pictures, write_folder, write_zip


@pytest.fixture
def taxonomy(tmp_path):
    (tmp_path / "t.csv").write_text("basic,version\n1.0,1.0\n2.0,1\n3,beta\n")
    return read_taxonomy(tmp_path / "t.csv")


def test_labels_keep_their_points(taxonomy):
    assert taxonomy.levels == {"basic": ("1.0", "2.0", "3"), "version": ("1.0", "1.0", "beta")}


def test_two_spellings_of_a_number_are_not_two_categories(tmp_path):
    (tmp_path / "t.csv").write_text("basic\n1.0\n1\n")
    with pytest.raises(InputError, match="Each category needs its own"):
        read_taxonomy(tmp_path / "t.csv")


def test_judgments_match_either_spelling(taxonomy, tmp_path):
    (tmp_path / "j.csv").write_text("first,second,third,choice\n1,2.0,3.0,1.0\n3,2,1.0,2.00\n")
    judged = read_judgments(tmp_path / "j.csv", Reading(), taxonomy)
    assert judged.triplets.tolist() == [[0, 1, 2], [2, 1, 0]]
    assert judged.choice.tolist() == [0, 1]


def test_folders_match_either_spelling(taxonomy, tmp_path):
    write_folder(tmp_path / "pictures", pictures(["1", "2.0", "3.0"], 1))
    settings = Folder(location="pictures")
    source = settings.plan(taxonomy, Finder(tmp_path, tmp_path / "cache"))
    assert source.categories == ("1", "2.0", "3.0")


def test_a_drafted_study_keeps_the_names_of_its_folders(tmp_path, capsys):
    write_folder(tmp_path / "pictures", pictures(["1.0", "2.0", "3.0"], 12))
    assert main(["init", str(tmp_path / "s"), "--images", str(tmp_path / "pictures")]) == 0
    assert read_taxonomy(tmp_path / "s/taxonomy.csv").basic == ("1.0", "2.0", "3.0")
    assert main(["check", str(tmp_path / "s/study.yaml")]) == 0, capsys.readouterr().err


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    for cell in ("basic", 7, "2.0"):
        book.active.append([cell])
    book.save(tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as saved:
        parts = {n: saved.read(n).replace(b"<v>7</v>", b"<v>7.0</v>") for n in saved.namelist()}
    assert read_taxonomy(write_zip(tmp_path / "u.xlsx", parts)).basic == ("7", "2.0")
