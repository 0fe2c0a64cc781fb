"""Ctrl-C, which a terminal sends to every process of a command, at the awkward moments."""

import os
import signal

import pytest

pytestmark = pytest.mark.workflow

# Presses Ctrl-C as a module is imported, in a job or in the command. Compiled modules turn the
# KeyboardInterrupt into an ImportError, and so does this.
AT_IMPORT = """
import os, signal, sys, time

class Finder:
    def find_spec(self, name, *_):
        if name == {module!r} and (".snakemake/scripts/" in sys.orig_argv[-1]) == {in_job}:
            sys.meta_path.remove(self)
            try:
                os.killpg(0, signal.SIGINT)
                time.sleep(1)
            except BaseException as error:
                raise ImportError("initialization failed") from error

sys.meta_path.insert(0, Finder())
"""


def assert_stops_quietly(command):
    status, output = command.process.wait(120), command.log.read_text()
    assert "Traceback" not in output and "Error" not in output, output
    assert status == 130 and output.endswith("labels-matter: interrupted\n")


@pytest.mark.parametrize(
    ("words", "module"),
    [
        ("--help", "labels_matter.cli.arguments"),
        ("init study", "numpy"),
        ("check toy", "numpy"),
        ("score features.h5 judgments.csv", "numpy"),
        ("extract weights.pt . -o out.h5", "torch"),
        ("run toy", "snakemake"),
        ("run toy", "labels_matter.workflow.plan"),
    ],
)
def test_in_each_command(start, run, on_python_start, tmp_path, words, module):
    environment = on_python_start(AT_IMPORT.format(module=module, in_job=False))
    assert_stops_quietly(start(run(tmp_path)[0], *words.split(), cwd=tmp_path, env=environment))


@pytest.mark.parametrize("module", ["snakemake", "labels_matter.images.build_store"])
def test_as_a_job_starts(start, run, on_python_start, tmp_path, module):
    environment = on_python_start(AT_IMPORT.format(module=module, in_job=True))
    assert_stops_quietly(start(*run(tmp_path), "train", "--cores", "1", env=environment))
    assert not list(tmp_path.glob("results/small/models/*/*/weights.pt"))


def test_in_a_training(start, run, trained, tmp_path):
    work = trained(tmp_path / "work")
    longer = ("--config", "seeds=1", "training={max_epochs: 1000}")
    command = start(*run(work), "train", *longer)
    command.until(lambda: list(work.glob("results/small/models/basic/seed1/checkpoint-*")))
    os.killpg(command.process.pid, signal.SIGINT)
    assert_stops_quietly(command)
    assert not list(work.rglob("*.partial-*")) and not list(work.glob(".snakemake/locks/*"))
