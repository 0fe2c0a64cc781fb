"""What `run` and `check` print about a study that has got as far as its weights."""

import os
import re
import subprocess
from contextlib import suppress

import psutil
import pytest
from rich.text import Text

from labels_matter.cli import main

pytestmark = pytest.mark.workflow
LOG = "results/small/logs/basic/seed1/train.log"


@pytest.fixture
def work(trained, tmp_path):
    return trained(tmp_path / "work")


def test_a_terminal_shows_each_epoch_and_a_killed_job_is_explained(run, work):
    ours, theirs = os.openpty()
    words = (*run(work), "train", "--config", "training={max_epochs: 9999}")
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    process = subprocess.Popen(words, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    raw, killed = b"", False
    with suppress(OSError):  # which is how a terminal ends
        while block := os.read(ours, 4096):
            raw += block
            if not killed and b"accuracy" in raw:
                psutil.Process(process.pid).children(recursive=True)[-1].kill()
                killed = True
    os.close(ours)
    shown = "\n".join(Text.from_ansi(line).plain for line in raw.decode().splitlines())
    assert process.wait() == 1 and raw.rindex(b"\x1b[?25h") > raw.rindex(b"\x1b[?25l")  # the cursor
    assert re.search(r"small: \d of \d jobs done, 0:\d\d:\d\d so far, about \d+ \w+ left", shown)
    assert re.search(r"^train +\S+ +0/1", shown, re.M)
    assert re.search(r"^basic, seed 0 +\d+( +\d+\.\d{3}){3} +0:", shown, re.M)
    assert shown.count("Error in") == 1 and "when memory runs out" in shown


def test_an_error_is_told_once_with_its_cause_and_its_log(start, run, work):
    diverging = ("--config", "seeds=1", "training={learning_rate: 1.0e+30}")
    output = start(*run(work), "train", *diverging).finish(fails=True)
    _, error, _, log, full = filter(None, output.splitlines())
    assert error.startswith("Error in train_model: basic, seed 1: the loss diverged in epoch 1.")
    assert log == f"  Log: {work / LOG}" and "diverged" in (work / LOG).read_text()
    assert "localrule train_model" in (work / full.removeprefix("Log:").strip()).read_text()


def test_a_wrong_setting_comes_with_no_traceback(start, run, tmp_path):
    output = start(*run(tmp_path), "--config", "seeds=x").finish(fails=True)
    assert output.startswith("The study cannot run:\nseeds.0: ") and output.count("\n") == 2


def test_the_full_log_is_behind_a_flag_and_options_keep_their_output(start, run, work):
    *command, dashes = run(work)
    assert "Building DAG" in start(*command, "--full-log", dashes, "train").finish()
    assert start(*run(work), "train").finish().startswith("Nothing to be done")
    assert start(*run(work), "train", "--quiet", "all").finish() == ""
    assert "Unlocked working directory" in start(*run(work), "--unlock").finish()


def test_check_knows_what_is_done_and_leaves_the_results_alone(work, small, monkeypatch, capsys):
    def check(*words):
        assert main(["check", str(small), "--", "train", "--cores", "1", *words]) == 0
        return capsys.readouterr().out

    def contents():
        files = [*work.glob("results/**/*"), *work.glob(".snakemake/labels-matter/out-of-date")]
        return {path: path.read_bytes() for path in files if path.is_file()}

    monkeypatch.chdir(work)
    before = contents()
    assert "Nothing is left to run" in check()
    more = check("--config", "seeds=[0, 1, 2]")
    assert "Trainings: 1 done, 2 left" in more and re.search(r"train +1 +2 +\d+ s +\d+ MB", more)
    assert contents() == before
