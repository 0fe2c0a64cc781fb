import numpy as np
import pytest
from PIL import Image

from labels_matter.io.tables import read_table
from labels_matter.report.simulation_figures import draw_simulation_figures
from labels_matter.report.simulation_page import ENTRIES
from labels_matter.simulation.experiment import checkpoints, run_conditions
from labels_matter.simulation.many_corpora import compare_readings, sweep
from labels_matter.simulation.replication import replicate
from labels_matter.study.simulation import Simulation

SMALL = Simulation(
    networks=3,
    epochs=80,
    checkpoints=4,
    repeats={"corpora": 3, "networks": 2},
    sweep={"flips": [10, 5], "prototype_distances": [6, 12], "corpora": 3, "networks": 2},
)
UNUSUAL = Simulation(
    bits=21,
    categories=3,
    exemplars=4,
    novel_exemplars=1,
    hidden=(5, 4, 2),
    with_replacement=True,
    networks=2,
    epochs=1,
    readings={},
    repeats={"corpora": 2, "networks": 1},
    sweep={"flips": [3], "prototype_distances": [4], "corpora": 2},
)


def write_tables(settings, folder):
    names = ("table", "curves", "tests", "components", "readings", "verdicts", "sweep")
    paths = {name: folder / f"{name}.csv" for name in names}
    replicate(settings, *(paths[name] for name in names[:4]))
    compare_readings(settings, paths["readings"], paths["verdicts"])
    sweep(settings, paths["sweep"])
    return paths


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_tables(SMALL, tmp_path_factory.mktemp("simulation"))


def test_accuracy_is_within_three_points_of_an_independent_implementation():
    low, high = (
        100 * outcome.scores[..., -1, :, 0].mean(axis=(0, 2))
        for outcome in run_conditions(Simulation(), 200, 2, [200])
    )
    assert low[:, 0] == pytest.approx([90.3, 99.0], abs=3)
    assert high[:, 0] == pytest.approx([50.9, 82.0], abs=3)
    assert high[:, 1] == pytest.approx([35.4, 39.3], abs=3)


def test_a_network_does_not_depend_on_how_many_train_beside_it():
    settings = Simulation(epochs=20)
    few, many = (run_conditions(settings, n, n, [20])[1].scores for n in (2, 9))
    np.testing.assert_allclose(many[:2, :, :2], few, rtol=1e-4)


def test_checkpoints_end_with_the_last_epoch():
    assert checkpoints(Simulation()) == [*range(8, 201, 8)]
    assert checkpoints(Simulation(epochs=3)) == [1, 2, 3]
    assert checkpoints(Simulation(epochs=10, checkpoints=3)) == [3, 6, 10]


def test_the_main_table_has_a_row_per_network_and_measure(paths):
    table = read_table(paths["table"])
    assert list(table) == ["variability", "labelled", "network", "items", "metric", "value"]
    assert {name: list(table[name].unique()) for name in table.columns[:-1]} == {
        "variability": ["low", "high"],
        "labelled": ["false", "true"],
        "network": [0, 1, 2],
        "items": ["trained", "novel"],
        "metric": ["accuracy", "reconstruction_error", "prototype_error"],
    }
    assert len(table) == 2 * 2 * 3 * 2 * 3

    means = table.groupby(["metric", "items", "variability", "labelled"])["value"].mean()
    accuracy = means["accuracy", "trained"]
    assert accuracy["high", "false"] < min(accuracy["high", "true"], accuracy["low", "false"])
    assert accuracy["high", "true"] > means["accuracy", "novel", "high", "true"]


def test_curves_end_at_the_main_table(paths):
    keys = ["variability", "labelled", "items", "metric"]
    last = read_table(paths["curves"]).query("epoch == 80").groupby(keys)["estimate"].first()
    means = read_table(paths["table"]).groupby(keys)["value"].mean()
    assert last.to_dict() == pytest.approx(means.to_dict())


def test_readings_sweep_and_verdicts_agree(paths):
    readings = read_table(paths["readings"])
    assert list(readings["reading"].unique()) == ["paper", *SMALL.readings]
    readings = readings.groupby(["reading", "variability", "learner", "items", "metric"]).first()
    grid = read_table(paths["sweep"], numeric=("prototype_distance", "flips"))
    grid = grid.groupby(["prototype_distance", "flips", "learner", "items", "metric"]).first()

    numbers = ["n", "estimate", "low", "high"]
    for reading, cell in ((("literal", "high"), (6, 10)), (("12_bits_apart", "low"), (12, 5))):
        np.testing.assert_allclose(readings.loc[reading][numbers], grid.loc[cell][numbers], 1e-5)

    estimate = readings["estimate"]["literal", "high"].xs(("trained", "accuracy"), level=[1, 2])
    assert estimate["gain"] == pytest.approx(estimate["labelled"] - estimate["unlabelled"])
    claim = read_table(paths["verdicts"]).set_index("claim").loc["high_gain"]
    gain = readings.loc["literal", "high", "gain", "trained", "accuracy"]
    assert list(claim[numbers]) == pytest.approx(list(gain[numbers]))
    assert (claim["paper"], claim["basis"]) == ("Lupyan 2005", "simulation")


def test_tables_are_the_same_on_every_run(paths, tmp_path):
    for name, again in write_tables(SMALL, tmp_path).items():
        assert again.read_bytes() == paths[name].read_bytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [SMALL, UNUSUAL], ids=["small", "unusual"])
def test_figures_are_drawn_from_the_tables(settings, tmp_path):
    paths = write_tables(settings, tmp_path)
    del paths["tests"], paths["verdicts"]
    draw_simulation_figures(**paths, folder=tmp_path)
    for name, *_ in ENTRIES:
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        with Image.open(tmp_path / f"{name}.png") as picture:
            assert np.asarray(picture.convert("L")).std() > 10
