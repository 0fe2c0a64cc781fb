import warnings
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text

from labels_matter.io.tables import read_table
from labels_matter.report import matrix_figures, model_figures, score_figures, simulation_figures
from labels_matter.report.bridge_figure import bridge
from labels_matter.report.figure_index import read_index
from labels_matter.report.figures import draw_figures
from labels_matter.report.model_figures import robustness
from labels_matter.report.results import Results
from labels_matter.report.score_figures import answer
from labels_matter.report.style import look, save
from labels_matter.study.taxonomy import Taxonomy
from tests.report.planted import HOSTILE, Study, taxonomy_of

TAXONOMY = taxonomy_of(["ant", "cat", "bee", "dog"], ["insect", "mammal"])
ORDER = matrix_figures.taxonomy_order(TAXONOMY, "kind")


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path, TAXONOMY, ["First", "Second"])


def results_of(study):
    return Results(study.tables, study.models)


def labels(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_dots_and_intervals_lie_on_their_models_rows(study):
    study.write("summary", read_table(study.tables["summary"]).iloc[::-1])
    figure = {p.name: f for p, f in score_figures.triplets(results_of(study))}["triplets_lab"]
    axes = figure.axes[0]
    assert labels(axes.yaxis) == ["First", "Second", "SPoSE (generator)"]
    training, test, _ = (line for line in axes.lines if line.get_linestyle() == "None")
    assert list(training.get_xdata()) == [0.5, 0.55, 0.9]
    assert list(test.get_xdata()) == [0.48, 0.53, 0.88]
    assert list(np.round(test.get_ydata())) == [0, 1, 2]
    assert list(axes.collections[1].get_segments()[1][:, 0]) == [0.53, 0.57]
    bounds = {line.get_xdata()[0] for line in axes.lines if line.get_linestyle() != "None"}
    assert bounds == {0.34, 0.92, 0.96}
    assert any("simulated observers" in text.get_text() for text in figure.texts)


def test_similarity_brings_each_group_together(study):
    study.add_figure_data()
    [(_, figure)] = matrix_figures.similarity(results_of(study), ORDER)
    assert labels(figure.axes[0].yaxis) == ["ant", "bee", "cat", "dog"]
    near = figure.axes[0].images[0].get_array().filled(1) > 0.4
    assert np.array_equal(near, np.kron(np.eye(2), np.ones((2, 2))))


def test_confusions_are_shares_of_the_true_class_pooled_over_seeds(study):
    cells = [
        *[("c0", 0, "ant", "ant", 3), ("c0", 1, "ant", "ant", 3), ("c0", 1, "ant", "cat", 2)],
        *[("c1", 0, "mammal", "insect", 1), ("c1", 0, "insect", "insect", 5)],
    ]
    study.write("confusion", cells, ["model", "seed", "true", "predicted", "count"])
    (_, basic), (_, kind) = matrix_figures.confusion(results_of(study), ORDER, TAXONOMY)
    assert basic.axes[0].images[0].get_array()[0].tolist() == [0.75, 0, 0.25, 0]
    assert labels(kind.axes[0].xaxis) == ["insect", "mammal"]
    assert kind.axes[0].images[0].get_array().tolist() == [[1, 0], [1, 0]]


def test_a_level_whose_labels_are_also_category_names_gets_its_own_matrix(study):
    levels = {**TAXONOMY.levels, "typical": ("ant", "ant", "cat", "cat")}
    cells = [("c0", 0, "ant", "cat", 1), ("c0", 0, "cat", "cat", 1)]
    study.write("confusion", cells, ["model", "seed", "true", "predicted", "count"])
    taxonomy = Taxonomy(TAXONOMY.basic, levels, {})
    ((entry, _),) = matrix_figures.confusion(results_of(study), ORDER, taxonomy)
    assert entry.title == "Confusions among 2 typical categories"


def assert_legible(figure):
    """No text is cut off or tiny, and no label runs into its neighbour."""
    drawn = []
    original = Text.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, to: (drawn.append(text), original(text, to)))
        figure.draw_without_rendering()
    for text in drawn:
        if text.get_visible() and text.get_text():
            corners = text.get_window_extent().corners()
            assert all(figure.bbox.padded(1).contains(*corner) for corner in corners), text
            assert text.get_fontsize() >= 5, text
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            boxes = [t.get_window_extent().padded(-1) for t in axis.get_ticklabels() if t in drawn]
            assert not any(one.overlaps(other) for one, other in pairwise(boxes))


@pytest.mark.parametrize(("categories", "groups", "level"), [(30, 10, "kind"), (200, 1, None)])
def test_figures_of_many_categories_stay_legible(tmp_path, categories, groups, level):
    names = [f"category number {number}" for number in range(categories)]
    taxonomy = taxonomy_of(names, [f"group {number}" for number in range(groups)])
    study = Study(tmp_path, taxonomy, ["A condition with a long and descriptive title"])
    maps = study.add_figure_data()["maps"]
    results, order = results_of(study), matrix_figures.taxonomy_order(taxonomy, level)
    for _, figure in (
        *matrix_figures.similarity(results, order),
        *matrix_figures.confusion(results, order, taxonomy),
        *model_figures.tsne(results, maps, order),
    ):
        assert_legible(figure)


def test_figures_of_four_categories_stay_legible_with_any_text(tmp_path):
    taxonomy = taxonomy_of(HOSTILE[2:6], HOSTILE[:2])
    study = Study(tmp_path, taxonomy, [r"$\nonsense$", "_leading underscore"])
    study.add_readout("centred", [0.4, 0.6])
    data = study.add_figure_data()
    results, order = results_of(study), matrix_figures.taxonomy_order(taxonomy, "kind")
    figures = {
        entry.name: figure
        for entry, figure in (
            *answer(results),
            *score_figures.triplets(results),
            *score_figures.rsa(results),
            *matrix_figures.similarity(results, order),
            *matrix_figures.model_similarity(results),
            *model_figures.tsne(results, data["maps"], order),
            *model_figures.learning_curves(results),
            *model_figures.reconstructions(results, data["reconstructions"]),
            *bridge(results),
            *robustness(results),
        )
    }
    assert len(figures) == 14
    for figure in figures.values():
        assert_legible(figure)
    key = [text.get_text() for text in figures["robustness"].legends[0].get_texts()]
    assert key == [r"$\nonsense$", "_leading underscore"]


def test_the_answer_of_eleven_conditions_is_legible_and_lettered(tmp_path):
    study = Study(tmp_path, TAXONOMY, [f"Condition {n}" for n in range(11)], step=0.03)
    [(_, figure)] = answer(results_of(study))
    assert_legible(figure)
    first = figure.axes[0]
    assert "people" in first.get_title() and "simulated" in figure.axes[1].get_title()
    assert labels(first.yaxis)[:2] == ["Condition 10", "Condition 9"]
    assert [text.get_text() for text in first.texts][:4] == ["a", "ab", "abc", "bcd"]


def test_a_panel_with_no_clear_pair_shares_one_letter_and_gives_every_n(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["First", "Second"], step=0.1)
    pairs, rows = (read_table(study.tables[name]) for name in ("contrasts", "summary"))
    pairs.loc[pairs.judgments == "lab", "p_adjusted"] = 0.5
    rows.loc[(rows.model == "spose") & (rows.judgments == "things"), "n"] = 80
    study.write("contrasts", pairs)
    study.write("summary", rows)
    [(_, figure)] = answer(results_of(study))
    letters = [[text.get_text() for text in axes.texts] for axes in figure.axes]
    assert letters == [["a", "b"], ["a", "a"]]
    _, benchmark = next(score_figures.triplets(results_of(study)))
    assert all(one.axes[0].get_title().endswith("n = 80 to 91") for one in (figure, benchmark))


def test_only_figures_with_data_are_drawn(study):
    study.write("summary", read_table(study.tables["summary"]).query("table == 'rsa'"))
    study.write("confusion", [], ["model", "seed", "true", "predicted", "count"])
    output = study.folder / "figures"
    draw_figures(
        tables=study.tables,
        maps={},
        reconstructions={},
        taxonomy=TAXONOMY,
        group_level=None,
        models=study.models,
        output=output,
    )
    assert {path.stem for path in output.iterdir()} == {"answer", "rsa", "captions", "models"}
    assert len(list(output.iterdir())) == 6
    assert [entry.name for entry in read_index(output)] == ["answer", "rsa"]


@pytest.mark.skipif("Noto Sans CJK SC" not in get_font_names(), reason="needs a CJK font")
def test_chinese_labels_have_their_glyphs(tmp_path):
    figure = Figure(figsize=(1, 1))
    figure.suptitle("哺乳动物")
    with warnings.catch_warnings(action="error"):
        save(figure, tmp_path / "mammal")
    assert b"NotoSansCJK" in (tmp_path / "mammal.pdf").read_bytes()


def test_a_figure_repeats_byte_for_byte(tmp_path):
    for name in ("a", "b.1"):
        figure = Figure(figsize=(1, 1))
        figure.subplots().plot([0, 1])
        save(figure, tmp_path / name)
    for suffix in (".png", ".pdf"):
        assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b.1{suffix}").read_bytes()


@pytest.mark.parametrize("series", [7, 11, 100])
def test_no_two_series_look_alike(series):
    assert len({tuple(look(number, series).values()) for number in range(series)}) == series


def test_the_key_of_many_simulated_categories_stays_in_its_figure():
    cells = product(("low", "high"), ("false", "true"), range(8))
    points = pd.DataFrame(cells, columns=["variability", "labelled", "category"])
    points = points.assign(x=points.category, y=1, explained_x=0.5, explained_y=0.3)
    assert_legible(simulation_figures._hidden(points))
