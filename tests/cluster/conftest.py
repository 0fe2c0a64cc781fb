import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from labels_matter.workflow.shipped import ROOT

SMALL = Path(__file__).with_name("small.yaml")


class Command:
    """A command under way, in a process group of its own, with all its output in one file."""

    def __init__(self, words, log, **options):
        self.log = log
        with log.open("wb") as stream:
            self.process = subprocess.Popen(
                list(map(str, words)),
                stdout=stream,
                stderr=stream,
                start_new_session=True,
                # As in a terminal, even if pytest was started in the background.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                **options,
            )

    def finish(self, fails=False):
        code = self.process.wait(900)
        output = self.log.read_text()
        assert code == (1 if fails else 0), output[-6000:]
        return output

    def until(self, found):
        """Wait for `found()` to give something, which it must before the command ends."""
        deadline = time.monotonic() + 900
        while not (result := found()):
            assert self.process.poll() is None, self.log.read_text()[-6000:]
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return result

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    logs, commands = tmp_path_factory.mktemp("logs"), []

    def start(*words, **options):
        commands.append(Command(words, logs / f"{len(commands)}.log", **options))
        return commands[-1]

    yield start
    for command in commands:
        if command.process.poll() is None:
            command.kill()


@pytest.fixture(scope="module")
def cluster(start):
    """Starts a one-node cluster, and gives the words that run a command on its login node."""

    def cluster(**settings):
        words = (ROOT / "scripts/one-node-cluster", "sh", "-c", "echo is up; exec sleep 3600")
        node = start(*words, env={**os.environ, **settings})
        node.until(lambda: "is up" in node.log.read_text())
        pid = node.process.pid
        spaces = ("--net", "--mount", "--uts", f"--pid=/proc/{pid}/ns/pid_for_children")
        return ["nsenter", "--target", str(pid), *spaces]

    return cluster


@pytest.fixture
def on_python_start(tmp_path):
    """Gives an environment in which each Python first runs some code."""

    def environment(code):
        folder = tmp_path / "site"
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(code)
        paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
        return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}

    return environment


# A target that takes one short job.
ONE_JOB = ("results/small/features/spose/seed0/categories.h5", "--config", "spose=toy")
ONE_JOB += ("references=[spose]",)

# There is no card to test on. A job's real PyTorch is told that any card it may see is a V100.
V100 = """
import os, sys

script = sys.orig_argv[-1]
if ".snakemake/scripts/" in script and b"labels_matter.models." in open(script, "rb").read():
    import torch

    torch.version.cuda = "13.0"
    torch.cuda.is_available = lambda: os.environ.get("CUDA_VISIBLE_DEVICES") != ""
    torch.cuda.get_arch_list = lambda: ["sm_75", "sm_80", "sm_90"]
    torch.cuda.get_device_capability = lambda: (7, 0)
    torch.cuda.get_device_name = lambda: "Tesla V100"
"""


@pytest.fixture
def with_v100(on_python_start):
    return on_python_start(V100)


@pytest.fixture(scope="session")
def small():
    return SMALL


@pytest.fixture(scope="session")
def run():
    """The words that run the small study in a folder. Snakemake's options may follow."""
    program = Path(sys.executable).with_name("labels-matter")
    return lambda folder: [program, "run", SMALL, "-d", folder, "--"]


@pytest.fixture(scope="session")
def trained(tmp_path_factory, run):
    """Makes a copy of a working directory in which the small study has got as far as weights."""
    original = tmp_path_factory.mktemp("trained")
    subprocess.run([*run(original), "train"], check=True)
    return lambda folder: shutil.copytree(original, folder)
