"""The LaTeX tables, compiled by pdflatex in a plain article."""

import re
import shutil
import subprocess

import pytest

from labels_matter.report.latex import as_latex
from labels_matter.report.paper_tables import paper_tables
from labels_matter.report.results import Results
from labels_matter.report.table import Cell, Column, Probability, Row, Section, Table
from tests.report.planted import HOSTILE, Study, taxonomy_of

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="needs pdflatex and pdftotext"
)


def compiled(tables, folder, size="10pt"):
    """The text of the pages. Fails if anything runs past a margin or a reference is unknown."""
    body = "".join(rf"See Table~\ref{{tab:{t.name}}}." + "\n" + as_latex(t) for t in tables)
    start = rf"\documentclass[{size}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
    (folder / "all.tex").write_text(f"{start}\n{body}\\end{{document}}", encoding="utf-8")
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*|.*undefined.*", done.stdout)
    return " ".join(
        subprocess.check_output(
            ["pdftotext", "-layout", "all.pdf", "-"], cwd=folder, text=True
        ).split()
    )


def table_of(labels, columns=1, sections=("",), heading="Score"):
    rows = {
        section: [
            Row(label, {c: Cell(1000 * s + r + c / 100, -0.5, 1234.5) for c in range(columns)})
            for r, label in enumerate(labels)
        ]
        for s, section in enumerate(sections)
    }
    headings = [Column(c, heading, 2) for c in range(columns)]
    return Table("t_1", "Title", "A note. " * 60, headings, [Section(*s) for s in rows.items()])


@pytest.mark.parametrize("size", ["10pt", "11pt", "12pt"])
def test_the_papers_tables_fit_the_page(tmp_path, size):
    titles = [*HOSTILE, "Basic, then superordinate word vectors", "W" * 80, "long_name_" * 8]
    study = Study(tmp_path, taxonomy_of("abcd", "xy"), titles, step=-0.1)
    text = compiled(paper_tables(Results(study.tables, study.models)), tmp_path, size)
    for title in ("<script>alert(1)</script>", "50% & more", "a|b", "=1+1"):
        assert title in text


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_a_long_and_wide_table_loses_no_number(tmp_path, size):
    sections = [f"By level {n}, " + "whose name is long " * n for n in range(5)]
    table = table_of([f"Model {n}" for n in range(23)], 7, sections, "With a_target_" * 3)
    text = compiled([table], tmp_path, size)
    wanted = [c.estimate for s in table.sections for row in s.rows for c in table.texts(row)]
    assert sorted(re.findall(r"(?<!\S)[\d,]+\.\d\d(?!\S)", text)) == sorted(wanted)
    assert "Table 1, continued" in text and "Table 2" not in text


@pytest.mark.parametrize("size", ["10pt", "11pt", "12pt"])
def test_a_long_table_without_intervals_fits_the_page(tmp_path, size):
    rows = [Row(f"Model {n}", {"a": Cell(n)}) for n in range(150)]
    table = Table("t", "Title", "A note. " * 60, [Column("a", "Score")], [Section("Part", rows)])
    text = compiled([table], tmp_path, size)
    assert re.findall(r"(\d+)\.000", text) == list(map(str, range(150)))
    assert text.count("Score") == text.count("Part") > 2


def test_greek_and_signs_are_typeset_and_other_scripts_shown_by_their_codes(tmp_path):
    text = compiled([table_of(["α ≥ 0.5", "中文", "Mañana", "a--b"])], tmp_path)
    assert "α ≥ 0.5" in text and "[4E2D][6587]" in text.replace(" ", "") and "a--b" in text


def test_no_character_stops_pdflatex(tmp_path):
    blocks = [(1, 0x530), (0x1E00, 0x2400), (0x25A0, 0x2800), (0xFB00, 0xFB07), (0x1F600, 0x1F608)]
    text = "".join(chr(code) for block in blocks for code in range(*block))
    table = table_of([text[start : start + 20] for start in range(0, len(text), 20)])
    assert f"{len(table.sections[0].rows) - 1}.00" in compiled([table], tmp_path)


def test_a_small_p_and_a_row_without_numbers_are_shown(tmp_path):
    rows = [Row("Tested", {"p": Probability(1e-9)}), Row("Unscored", {})]
    text = compiled([Table("p", "P", "", [Column("p", "p")], [Section("", rows)])], tmp_path)
    assert "< 0.001" in text and "Unscored" in text
