"""Long names and rare characters, in the figures and on a phone."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labels_matter.io.tables import read_table
from labels_matter.report import figures
from labels_matter.report.figure_index import read_index
from labels_matter.report.shortening import shortened
from tests.browser import check_report, chromium
from tests.report.planted import Study, taxonomy_of
from tests.report.test_page import report_of

LONG = "A long name that begins in the same way, with {} labels, and ends in the same way too"


def draw(study, maps=None, reconstructions=None):
    figures.draw_figures(
        tables=study.tables,
        maps=maps or {},
        reconstructions=reconstructions or {},
        taxonomy=study.taxonomy,
        group_level="kind",
        models=study.models,
        output=study.folder / "figures",
    )


def test_a_shortened_label_keeps_the_part_that_differs():
    first, second, other = shortened([LONG.format("basic"), LONG.format("no"), "x" * 20 + "y" * 20])
    assert "basic labels" in first and "no labels" in second
    assert other == "x" * 16 + "…" + "y" * 17


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("ab ", max_size=24), max_size=12), st.integers(5, 20))
def test_labels_that_differ_still_do_when_shortened(middles, longest):
    labels = [f"aaaa{middle}aaaa" for middle in middles]
    short = shortened(labels, longest)
    assert len(set(short)) == len(set(labels)) == len(set(zip(labels, short, strict=True)))
    assert all(len(label) <= longest for label in short)


def test_no_figure_gives_two_things_one_label(tmp_path, monkeypatch):
    def named(*words):
        return [LONG.format(word) for word in words]

    taxonomy = taxonomy_of(named("ant", "bee", "cat", "dog"), named("insect", "mammal"))
    study = Study(
        tmp_path, taxonomy, [LONG.format("the same") + t for t in named("a", "b", "c", "d")]
    )
    drawn = {}
    monkeypatch.setattr(figures, "save", lambda figure, stem: drawn.update({stem.name: figure}))
    draw(study, **study.add_figure_data())
    assert len(drawn) == 13
    for name, figure in drawn.items():
        lists = [[axes.get_title() for axes in figure.axes]]
        groups = [legend.get_texts() for legend in figure.legends]
        for axes in figure.axes:
            groups += [axes.texts, axes.get_xticklabels(), axes.get_yticklabels()]
        for labels in lists + [[text.get_text() for text in group] for group in groups]:
            assert set(Counter(label for label in labels if "…" in label).values()) <= {1}, name


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(("title", "missing"), [("α ≥ é", ""), ("中 and 𓀀", "中𓀀")])
def test_the_page_says_where_a_font_is_missing(tmp_path, monkeypatch, title, missing):
    monkeypatch.setattr("labels_matter.report.style._FAMILY", ["DejaVu Sans"])
    study = Study(tmp_path, taxonomy_of("abcd", "xy"), [title])
    study.write("summary", read_table(study.tables["summary"]).query("table == 'rsa'"))
    draw(study)
    entries = read_index(tmp_path / "figures")
    assert [entry.undrawn for entry in entries] == [missing] * 2
    assert (f"shows boxes for {missing}" in check_report(report_of(study, entries))) == bool(
        missing
    )


# How much of each table's last number lies to the right of the pinned names, scrolled to its end.
CLEAR = """all => all.map(table => {
    table.parentElement.scrollLeft = 1e6
    const row = table.querySelector("tbody tr:not(.section)")
    const [name, cell] = [row.firstElementChild, row.lastElementChild].map(
        one => one.getBoundingClientRect())
    return (cell.right - Math.max(name.right, cell.left)) / cell.width
})"""


def test_pinned_names_leave_room_for_the_numbers_on_a_phone(tmp_path):
    study = Study(tmp_path, taxonomy_of("abcd", "xy"), ["basic_then_superordinate_" * 3, "Other"])
    with chromium() as browser:
        page = browser.new_page(offline=True, viewport={"width": 375, "height": 700})
        page.goto(report_of(study).as_uri())
        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        clear = page.eval_on_selector_all("table.numbers", CLEAR)
    assert len(clear) > 5 and min(clear) > 0.99
