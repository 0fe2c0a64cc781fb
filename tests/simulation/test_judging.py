import numpy as np
import pytest
from scipy import stats

from labels_matter.simulation.claims import Means
from labels_matter.simulation.experiment import Outcome
from labels_matter.simulation.paper import STATISTICS
from labels_matter.simulation.significance import significance_table
from labels_matter.simulation.summaries import interval
from labels_matter.simulation.verdicts import verdict, verdict_table
from labels_matter.study.simulation import Simulation


def regression_f(y, full, reduced):
    """The F test between two nested linear models, each with an intercept."""
    designs = [np.column_stack([np.ones_like(y), *columns]) for columns in (full, reduced)]
    fit, null = (np.linalg.lstsq(design, y)[1].item() for design in designs)
    df = len(full) - len(reduced), len(y) - len(full) - 1
    f = (null - fit) / df[0] / (fit / df[1])
    return [*df, f, stats.f.sf(f, *df)]


def test_tests_match_regression_and_have_the_papers_degrees_of_freedom():
    scores = np.random.default_rng(0).normal(size=(2, 2, 20, 25, 2, 3))
    scores[1, 1] += 1
    table = significance_table(scores).set_index(["metric", "items", "effect"]).sort_index()
    assert table["paper_statistic"].dropna().to_dict() == STATISTICS

    tests = table.loc["prototype_error", "novel"][["df1", "df2", "statistic", "p"]]
    y = scores[..., -1, 1, 2].ravel()
    high, labelled, _ = np.indices((2, 2, 20)).reshape(3, -1)
    for effect, full, reduced in (
        ("variability", [high], []),
        ("labels", [labelled], []),
        ("four_conditions", [high, labelled, high * labelled], []),
        ("interaction", [high, labelled, high * labelled], [high, labelled]),
    ):
        assert list(tests.loc[effect]) == pytest.approx(regression_f(y, full, reduced))

    _, df, f, p = regression_f(y[40:], [labelled[40:]], [])
    assert list(tests.loc["labels_at_high"])[1:] == pytest.approx([df, np.sqrt(f), p])
    gap = (scores[1, 1] - scores[1, 0])[..., 1, 2].mean(axis=0)
    paired = tests.loc["labels_at_high_over_training"]
    assert list(paired)[1:3] == pytest.approx([24, gap.mean() / stats.sem(gap)])


@pytest.mark.filterwarnings("error")
def test_scores_at_ceiling_give_no_test():
    table = significance_table(np.ones((2, 2, 20, 25, 2, 3)))
    assert table[["statistic", "p"]].isna().all(axis=None)
    assert table["note"].str.startswith("No test").all()


def test_intervals_match_scipy():
    values = np.random.default_rng(0).normal(size=(9, 3))
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    np.testing.assert_allclose(interval(values)[1:], expected)


@pytest.mark.parametrize(
    ("expected", "low", "high", "result"),
    [
        ("above zero", 0.1, 0.2, "supported"),
        ("above zero", -0.1, 0.2, "not settled"),
        ("above zero", 0, 0, "not settled"),
        ("above zero", -0.2, -0.1, "contradicted"),
        ("below zero", -0.2, -0.1, "supported"),
        ("no effect", 0.01, 0.04, "supported"),
        ("no effect", -0.2, 0.2, "not settled"),
        ("no effect", -0.2, -0.06, "contradicted"),
        ("no effect", [0, 0.06], [0.01, 0.1], "contradicted"),
        ("no effect", [0, 0.04], [0.01, 0.1], "not settled"),
        ("near perfect", 0.96, 1.01, "supported"),
        ("near perfect", 0.9, 0.94, "contradicted"),
    ],
)
def test_the_rules(expected, low, high, result):
    assert verdict(expected, np.array(low), np.array(high), 0.05) == result


def planted(low_gain=(0, 0, 0)):
    """A world where the paper is right, but for `low_gain` in accuracy at each checkpoint."""
    # By variability and labelling: accuracy, reconstruction, error to the prototype, separation.
    cells = [
        [[0.99, 200, 300, 0.4], [0.99, 200, 250, 0.7]],
        [[0.55, 300, 700, 0.1], [0.99, 400, 500, 0.6]],
    ]
    scores = np.random.default_rng(0).normal(0, 0.002, (2, 100, 2, 2, 3, 2, 4))
    scores += np.array(cells)[:, None, :, None, None, None]
    scores[..., 1, 0] -= 0.2
    scores[0, :, 0, :, :, 0, 0] -= low_gain
    return Means([Outcome([], part, np.empty(0)) for part in scores])


def judge(settings=None, **worlds):
    settings = settings or Simulation()
    means = {name: worlds.get(name, planted()) for name in settings.named_readings}
    return verdict_table(settings, means).set_index("claim")


def test_every_claim_is_supported_where_the_paper_is_right():
    table = judge()
    assert table.index.is_unique
    assert set(table["verdict"]) == {"supported"}
    assert table.loc["high_gain", "estimate"] == pytest.approx(0.44, abs=0.002)


def test_an_early_effect_contradicts_only_the_claim_about_all_of_training():
    table = judge(literal=planted(low_gain=(0.2, 0, 0)))
    assert list(table.index[table["verdict"] != "supported"]) == ["low_no_gain_ever"]
    assert table.loc["low_no_gain_ever", "estimate"] == pytest.approx(0.2, abs=0.002)
    assert "Under the reading 12_bits_apart: supported." in table.loc["low_no_gain_ever", "note"]


def test_the_footnote_is_judged_by_the_matching_one_layer_reading():
    def footnote(*args, **worlds):
        return judge(*args, **worlds).loc["one_hidden_layer", "verdict"]

    assert footnote(one_hidden_layer=planted(low_gain=0.2)) == "contradicted"
    assert footnote(one_hidden_layer=planted(low_gain=0.04)) == "not settled"
    assert footnote(Simulation(prototype_distance=12)) == "no verdict"
    assert footnote(Simulation(hidden=(6,))) == "no verdict"
