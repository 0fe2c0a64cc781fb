"""The encodings and workbooks that spreadsheets save."""

import pytest
import xlwt

from labels_matter.common.errors import InputError
from labels_matter.io.spreadsheets import raw_rows, read_rows
from labels_matter.io.taxonomy_table import read_taxonomy
from tests.archives import write_zip

WESTERN = "café|piñata|Größe|the baker’s|œuf|ÉTÉ|maçã|þýða|«\xa0créé\xa0»|5 €|“à”|smørrebrød|í|2×3"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_one_western_word_is_enough_to_be_read_rightly(tmp_path, encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    for word in WESTERN.split("|"):
        (tmp_path / "a.csv").write_bytes(f"{mark}basic;n\r\n{word};1\r\n".encode(encoding))
        assert list(raw_rows(tmp_path / "a.csv")) == [["basic", "n"], [word, "1"]]


def test_an_apostrophe_far_down_is_read(tmp_path):
    (tmp_path / "a.csv").write_bytes((f"a,{'b' * 500}\n" * 3000 + "a,it’s\n").encode("cp1252"))
    assert list(raw_rows(tmp_path / "a.csv"))[-1] == ["a", "it’s"]


@pytest.mark.parametrize(
    "content",
    [
        "basic\n狮子\n".encode("gbk"),
        "basic\nライオン\n".encode("shift_jis"),
        "basic\nмолоток\n".encode("cp1251"),
        "basic\nmłotek\n".encode("cp1250"),
        "basic\r\ncafé\r\n".encode("mac_roman"),
        "basic\rcafé\r".encode("cp1252"),
        "basic\ncafé\n".encode() + "it’s\n".encode("cp1252"),
        "basic\nlion\n".encode("utf-16-le"),
        "basic\nlion\n".encode("utf-16")[:-1],
        "basic\nlion\n".encode("utf-32"),
    ],
)
def test_other_encodings_are_refused_and_not_garbled(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match="save it as 'CSV UTF-8'"):
        list(raw_rows(tmp_path / "a.csv"))


def test_an_xls_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([["basic", "n"], ["crème", 12], ["007", 0.5]], 1):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.row(4).set_cell_error(0, "#DIV/0!")
    book.save(tmp_path / "a.xls")
    expected = [["basic", "n"], ["crème", "12"], ["007", "0.5"], ["#DIV/0!"]]
    assert list(read_rows(tmp_path / "a.xls")) == list(enumerate(expected, 2))


def test_an_ods_workbook(tmp_path):
    rows = "".join(
        '<table:table-row><table:table-cell office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
        for text in ("basic", "crème", "007")
    )
    content = f'<office:spreadsheet><table:table table:name="a">{rows}</table:table>'
    parts = {
        "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": b"<manifest:manifest/>",
        "content.xml": f"{content}</office:spreadsheet>".encode(),
    }
    assert read_taxonomy(write_zip(tmp_path / "a.ods", parts)).basic == ("crème", "007")


def test_a_taxonomy_from_rs_write_table(tmp_path):
    (tmp_path / "a.txt").write_text('"basic" "kind"\n"1" "ice cream" "x"\n"2" "6\\" nail" "y"\n')
    levels = read_taxonomy(tmp_path / "a.txt").levels
    assert levels == {"basic": ("ice cream", '6" nail'), "kind": ("x", "y")}
