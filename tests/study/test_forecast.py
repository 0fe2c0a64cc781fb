"""The time that is left, from jobs and logs whose answer can be worked out by hand."""

import time

import pytest

from labels_matter.cli.display import Display
from labels_matter.cli.forecast import Forecast
from labels_matter.cli.jobs import Job
from labels_matter.common.runs import Run
from labels_matter.images.build_store import build_store
from labels_matter.models.timing import epochs_kept
from labels_matter.models.training import train_model
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan

START = 2  # The seconds before a training's first epoch.


@pytest.fixture
def plan(study):
    return lambda training: Plan(load_study([study(f"training: {training}")]))


@pytest.fixture
def job(tmp_path):
    def make(seed, losses=(), rule="train_model", **state):
        log = tmp_path / f"{rule}{seed}.log"
        lines = (
            f"2027-01-02 15:03:10,855 basic, seed {seed}: epoch {epoch}, train_loss 1e-05, "
            f"validation_loss {loss}, seconds 10\n"
            for epoch, loss in enumerate(losses, 1)
        )
        log.write_text("".join(lines))
        wildcards = {"model": "basic", "seed": str(seed)}
        return Job(rule, "train", wildcards, [tmp_path / "absent"], log, **{"done": False, **state})

    return make


def test_trainings_last_as_long_as_the_finished_ones_and_share_the_cores(plan, job):
    jobs = [job(0, range(8), done=True), *map(job, range(1, 5))]
    forecast = Forecast(plan("{max_epochs: 20}"), jobs, cores=2)
    assert forecast.seconds() == 2 * (START + 80)
    assert forecast.seconds(stopping_early=False) == 2 * (START + 200)
    forecast.one_gpu = True
    assert forecast.seconds() == 4 * (START + 80)


def test_more_cores_do_not_hasten_a_chain(plan, job):
    first = job(1)
    forecast = Forecast(plan("{max_epochs: 3}"), [first, job(2, needs=[first])], cores=64)
    assert forecast.seconds() is None
    forecast.timed = {"basic": 10}
    assert forecast.seconds() == 2 * (START + 30)


@pytest.mark.parametrize(
    ("losses", "cap", "left"),
    [
        ([3, 2], 100, 10),  # of the usual twelve
        ([3, 2], 3, 1),
        (range(15, 0, -1), 100, 2),  # It is still improving, so its patience is whole.
        ([1, 2, 3], 100, 0),
    ],
)
def test_a_training_that_was_cut_off_goes_on(plan, job, losses, cap, left):
    forecast = Forecast(plan(f"{{max_epochs: {cap}, patience: 2}}"), [job(0, losses)], cores=1)
    assert forecast.seconds() == START + 10 * left


def test_a_raised_cap_keeps_the_epochs_and_another_rate_does_not(plan, shell):
    def recipe(training):
        return plan(training).recipe(Run("basic", 0))

    first, weights = plan("{max_epochs: 2}"), shell / "weights.pt"
    build_store(first.images["train"].source, 28, first.images["train"].selection.store, 1)
    files = {"precision_record": shell / "precision", "history": shell / "history.csv"}
    train_model(model="basic", recipe=recipe("{max_epochs: 2}"), code="c", weights=weights, **files)
    assert [row["epoch"] for row in epochs_kept(weights, recipe("{max_epochs: 9}"), "c")] == [1, 2]
    assert not epochs_kept(weights, recipe("{learning_rate: 0.1}"), "c")
    assert not epochs_kept(weights, recipe("{max_epochs: 9}"), "other code")


def test_unknown_rules_are_shown_and_many_jobs_fit_the_terminal(plan, job, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "12")
    began = time.time() - 5
    jobs = [job(seed, rule="[sweep]", began=began) for seed in range(30)]
    jobs.append(job(7, [3, 2], rule="race", began=began))
    display = Display(time.monotonic())
    display.follow(Forecast(plan("{}"), jobs, cores=31))
    capsys.readouterr()
    display._out.print(display.picture())
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[4:6] == ["basic, seed 7 2 0.000 2.000 – 0:00:05", "[sweep] basic, seed 0 0:00:05"]
    assert len(lines) < 12 and lines[-1] == "and 26 more"
