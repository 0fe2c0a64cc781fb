"""The page's opening says what the contrasts bear out, and no more."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from labels_matter.io.tables import read_table
from labels_matter.report import answer
from labels_matter.report.caveats import cautions, unmeasured
from labels_matter.report.figure_index import FigureEntry
from labels_matter.report.ranking import Ranking
from labels_matter.report.results import Results
from tests.report.planted import Study
from tests.report.test_page import TAXONOMY, report_of


def results_of(study):
    return Results(study.tables, study.models)


def on_lab(study):
    answers = answer.answers(results_of(study))
    return next(one for one in answers if one.measure.keys.get("judgments") == "lab")


@pytest.mark.parametrize(
    ("step", "sentence", "groups"),
    [
        (0.1, "C is highest, at 0.700 [0.680, 0.720], and clearly ahead of every other", ""),
        (0.05, "clearly ahead of A, but cannot be told apart from B.", "(a) C, B; (b) B, A."),
        (-0.05, "clearly ahead of C, but cannot be told apart from B.", "(a) A, B; (b) B, C."),
        (0.01, "C is highest, at 0.520 [0.500, 0.540], but cannot be told apart from any", ""),
    ],
)
def test_a_lead_is_claimed_only_as_far_as_the_contrasts_bear_it_out(
    tmp_path, step, sentence, groups
):
    found = on_lab(Study(tmp_path, TAXONOMY, ["A", "B", "C"], step=step))
    assert sentence in found.text
    assert found.text.endswith("Chance is 1/3, the noise ceiling 0.920, and n = 1,000.")
    assert found.groups.partition(": ")[2] == groups


def test_a_contrast_that_could_not_be_tested_is_no_lead(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A", "B", "C"], step=0.1)
    pairs = read_table(study.tables["contrasts"])
    study.write("contrasts", pairs.assign(p_adjusted=pairs.p_adjusted.mask(pairs.model == "c1")))
    assert "cannot be told apart from B." in on_lab(study).text


def test_a_condition_without_a_score_is_not_said_to_be_behind(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A", "B", "C"], step=0.1)
    study.write("summary", read_table(study.tables["summary"]).query("model != 'c0'"))
    assert "ahead of every other condition that could be measured." in on_lab(study).text


def test_one_condition_with_a_single_usable_seed_does_not_make_a_study_of_one_seed(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A", "B"], seeds=3, source="human")
    rows = read_table(study.tables["summary"])
    study.write("summary", rows.assign(seeds=rows.seeds.mask(rows.model == "c0", 1)))
    assert results_of(study).seeds == 3 and not list(cautions(results_of(study)))


def test_the_groups_are_the_largest_sets_with_no_clear_pair(tmp_path):
    study = Study(tmp_path, TAXONOMY, list("ABCDEF"))
    results, rng = results_of(study), np.random.default_rng(0)
    for share in np.linspace(0, 1, 40):
        ranking = Ranking(results, {"table": "rsa"})
        models = ranking.models
        ranking.clear = [pair for pair in combinations(models, 2) if rng.random() < share]
        subsets = (one for size in range(1, 7) for one in combinations(models, size))
        level = [set(one) for one in subsets if not {*combinations(one, 2)} & {*ranking.clear}]
        largest = [sorted(one) for one in level if not any(one < other for other in level)]
        assert sorted(map(sorted, ranking.groups.values())) == sorted(largest)
        assert "a" in ranking.letters(models[0])


def test_the_page_opens_with_one_figure_and_people_come_first(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A", "B"])
    entries = [FigureEntry(name, name, "", name) for name in ("rsa", "answer")]
    page = report_of(study, entries).read_text(encoding="utf-8")
    opening = page[page.index('id="answer"') : page.index('id="tables"')]
    assert opening.count("<figure") == page.count('id="figure-answer"') == 1
    order = (
        *('id="figure-answer"', "What people do", "New concepts, judged by people", "RSA with"),
        *("not of people", "Trained categories, judged by simulated observers"),
        *("are not findings about people", "What could not be measured"),
    )
    assert sorted(order, key=opening.index) == list(order)
    assert "<b>Accuracy on its own labels" not in opening


def plan_contrast(study, model, other):
    pairs = read_table(study.tables["contrasts"])
    planned = pairs[(pairs.model == model) & (pairs.other == other)].assign(family="planned")
    study.write("contrasts", pd.concat([pairs, planned]))


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("c1", "A − B: −0.050 [−0.070, −0.030], not settled."),
        ("c2", "A − C: −0.100 [−0.120, −0.080], a clear difference."),
    ],
)
def test_a_planned_contrast_is_answered_in_its_own_direction(tmp_path, other, said):
    study = Study(tmp_path, TAXONOMY, ["A", "B", "C"])
    plan_contrast(study, "c0", other)
    assert f"Planned contrast, {said}" in on_lab(study).text
    first = answer.contrast_table(results_of(study)).sections[0].rows[0]
    assert first.label == f"{said[:5]} (planned)"


def test_one_seed_puts_no_condition_clearly_ahead(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A", "B", "C"], seeds=1, step=0.1)
    study.add_readout("centred", [0.7, 0.6, 0.5])
    plan_contrast(study, "c0", "c2")
    page = report_of(study).read_text(encoding="utf-8")
    assert "One seed cannot show" in page and "], no verdict." in page
    for absent in ("clearly", "clear difference", "not settled", "&lt; 0.001"):
        assert absent not in page


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ([0.4, 0.5, 0.6], "1,000. With centred features, C is still highest."),
        (
            [0.4, 0.5, 0.51],
            "1,000. With centred features, C is still highest, but not clearly ahead of B.",
        ),
        (
            [0.5, 0.4, 0.6],
            "depends on the readout. With centred features, C is still highest; A passes B.",
        ),
        (
            [0.4, 0.6, 0.5],
            "depends on the readout. With centred features, B is highest, and C is not clearly "
            "ahead of B; B passes C.",
        ),
    ],
)
def test_the_answer_says_what_another_readout_changes(tmp_path, scores, said):
    study = Study(tmp_path, TAXONOMY, ["A", "B", "C"], step=0.1)
    study.add_readout("centred", scores)
    assert on_lab(study).text.endswith(said)


def test_what_could_not_be_measured_has_its_reason(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A"])
    own, ceiling, claims = unmeasured(results_of(study))
    assert "the study has no human judgments of them" in own
    assert "New concepts" in ceiling and "things_benchmark.repeats" in ceiling
    assert "the study did not train" in claims and "autoencoder" in claims

    study = Study(tmp_path, TAXONOMY, ["A"], source="human")
    summary = read_table(study.tables["summary"])
    study.write("summary", summary.query("split != 'unseen'"))
    assert "every scored triplet holds a trained category" in unmeasured(results_of(study))[0]
    study.write("summary", summary.query("judgments != 'things'"))
    assert "has no THINGS photographs" in unmeasured(results_of(study))[0]
