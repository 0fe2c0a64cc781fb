import csv
import pickle
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labels_matter.common.errors import InputError
from labels_matter.images.exemplars import find_exemplars
from labels_matter.io import spreadsheets
from labels_matter.io.spreadsheets import parse_numbers, read_rows
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.digests import digest
from labels_matter.study.taxonomy import Taxonomy
from tests.archives import write_zip

STUDIES = Path(__file__).parents[2] / "studies"
CLEAN = "basic,kind,folder\nNA,légume,1\nnull,tool,2\n007,légume,12\n"
EXPECTED = Taxonomy(
    ("NA", "null", "007"),
    {"basic": ("NA", "null", "007"), "kind": ("légume", "tool", "légume")},
    {"folder": ("1", "2", "12")},
)


def saved(tmp_path, text, name="taxonomy.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "taxonomy.xlsx")
    return tmp_path / "taxonomy.xlsx"


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "header in capitals": CLEAN.replace("basic,kind", "Basic,KIND"),
    "stray spaces": CLEAN.replace(",", " ,\u00a0"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "title": "Categories, second draft\n\n" + CLEAN.replace(",", ";"),
    "decomposed accent": CLEAN.replace("é", unicodedata.normalize("NFD", "é"), 1),
    "whole numbers with a point": CLEAN.replace("2\n", "2.0\n"),
    "index column": ",basic,kind,folder\n0,NA,légume,1\n1,null,tool,2\n2,007,légume,12\n",
    "named index": "Unnamed: 0,basic,kind,folder\n0,NA,légume,1\n1,null,tool,2\n2,007,légume,12\n",
    "notes": "Notes,basic,kind,folder\n,NA,légume,1\n- check,null,tool,2\n,007,légume,12\n",
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, variant):
    assert read_taxonomy(saved(tmp_path, VARIANTS[variant])) == EXPECTED


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path):
    rows = [["Title"], [], ["Basic", "kind", "folder"]]
    rows += [["NA", "légume", 1], ["null", "tool", 2.0], ["007", "légume", 12]]
    assert read_taxonomy(workbook(tmp_path, notes=[["by", "whom", "when"]], data=rows)) == EXPECTED
    with pytest.raises(InputError, match="'old' and 'new'"):
        read_taxonomy(workbook(tmp_path, old=rows, new=rows))
    with pytest.raises(InputError, match="row 7: kind is blank"):
        read_taxonomy(workbook(tmp_path, data=[*rows, ["saw", None, 4]]))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Null,tool,4", "row 5: basic is 'Null', and 'null' in row 3"),
        ("saw,tool,2", "row 5: folder is '2', and '2' in row 3"),
        ("saw,,4", "row 5: kind is blank"),
        ("saw,Tool,4", "row 5: kind is 'Tool', but 'tool' in row 3"),
        ("saw,tool.,4", "Spell them alike"),
        ("=1+1,tool,4", "row 5: basic .* formula"),
        ("saw,#N/A,4", "formula that failed"),
        ("saw, small,tool,4", "row 5 has more cells"),
        ('"saw,tool,4\naxe,tool,5', "quotation mark"),
        ("basic,kind,folder", "repeats the header"),
        ("saw,,4\n@axe,tool,5", "(?s)row 5.*row 6"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_taxonomy(saved(tmp_path, CLEAN + row))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN, "a.xlsx", "cannot be read as a workbook"),
        (CLEAN, "a.xls", "cannot be read as a workbook"),
        ("", "a.csv", "column called 'basic'"),
        ("basic\nlion\n", "a.csv", "from 2 to"),
        ("basic,kind,Kind\na,b,c\n", "a.csv", "two columns are called 'kind'"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read_taxonomy(saved(tmp_path, content, name))


def test_a_damaged_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(workbook(tmp_path, data=[["basic"], [1], [2]])) as book:
        parts = {name: book.read(name).replace(b"<v>1<", b"<v>x<") for name in book.namelist()}
    with pytest.raises(InputError, match="Save it again, or as CSV"):
        read_taxonomy(write_zip(tmp_path / "odd.xlsx", parts))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES", "MAX_WORKBOOK_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    path = workbook(tmp_path, data=[["basic"], ["a"], ["b"], ["c"]])
    monkeypatch.setattr(spreadsheets, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read_taxonomy(path)


def test_columns_that_are_not_named_as_levels_are_ignored(tmp_path):
    path = saved(tmp_path, "notes,kind,basic\n,x,a\n=check,y,b\n")
    assert read_taxonomy(path, ["Kind"]).levels == {"basic": ("a", "b"), "kind": ("x", "y")}
    with pytest.raises(InputError, match="Did you mean 'kind'"):
        read_taxonomy(path, ["kinds"])


def test_the_first_level_above_basic_is_one_that_groups(tmp_path):
    path = saved(tmp_path, "id,done,basic,kind,notes\n7,yes,a,x,p\n8,yes,b,x,p\n9,yes,c,y,q\n")
    assert list(read_taxonomy(path).levels) == ["basic", "kind", "id", "done"]
    assert list(read_taxonomy(path, ["id", "notes"]).levels) == ["basic", "id", "notes"]


def test_a_half_filled_column_may_be_left_out(tmp_path):
    with pytest.raises(InputError, match=r"(?s)todo is blank.*under `levels`"):
        read_taxonomy(saved(tmp_path, "basic,todo\na,\nb,rename\n"))


def test_a_series_of_fractions_keeps_its_points(tmp_path):
    assert read_taxonomy(saved(tmp_path, "basic\n0.5\n1.0\n")).basic == ("0.5", "1.0")


def test_taxonomy():
    assert EXPECTED.names("kind") == ("légume", "tool")
    assert EXPECTED.codes("kind") == (0, 1, 0)
    assert [EXPECTED.match(text) for text in (" na", "12", "7")] == ["NA", "007", None]
    assert digest(pickle.loads(pickle.dumps(EXPECTED))) == digest(EXPECTED)
    with pytest.raises(InputError, match="basic, kind, folder"):
        EXPECTED.column("wnid")


@pytest.mark.parametrize("study", ["paper", "tiny"])
def test_the_studies_name_things_concepts(study, shared_data):
    taxonomy = read_taxonomy(STUDIES / f"{study}.tsv")
    assert taxonomy.codes("superordinate") == tuple(row // 3 for row in range(30))
    assert set(taxonomy.ids["things_id"]) <= set(
        (shared_data / "unique_id.txt").read_text().split()
    )


def test_reading_a_taxonomy_imports_nothing_heavy():
    code = (
        "import sys; from labels_matter.io.taxonomy_table import read_taxonomy;"
        "read_taxonomy(sys.argv[1]);"
        "print({'numpy', 'pandas', 'python_calamine', 'ftfy'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, STUDIES / "paper.tsv"]) == b"set()\n"
    )


def test_numbers_are_never_guessed():
    assert parse_numbers(["12.0", "1e3", "-.5", "", "nan", "1_0"]) == [12, 1e3, -0.5, *[None] * 3]
    assert parse_numbers(["1,234", "0,5"]) == [1.234, 0.5]
    assert parse_numbers(["1,234", "870"]) == [None, 870]


CELL = st.text('ab7é狮,;"', min_size=1, max_size=5)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(CELL, min_size=3, max_size=3), min_size=1), st.sampled_from(",;\t"))
def test_whatever_csv_writes_comes_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    assert [row.cells for row in read_rows(path)] == rows


def test_exemplars_are_found_within_their_own_category():
    def found(*exemplars):
        taxonomy = Taxonomy(("a", "b"), {"basic": ("a", "b")}, {"exemplar": exemplars})
        return find_exemplars(taxonomy, ["b/1.jpg", "a/1.jpg", "a/2.jpg", "a/2.png"], list("baaa"))

    assert found("1.jpg", "1.JPG") == [1, 0]
    assert found("a/2.png", "1") == [3, 0]
    with pytest.raises(InputError, match=r"(?s)any of a/2.jpg, a/2.png.*'b'.*not among"):
        found("2", "a/1.jpg")
