import json
import os
import shutil
import socket
import sys

import psutil
import pytest

from labels_matter.common.errors import InputError
from labels_matter.workflow.locks import OWNER_NOTE, owning
from tests.cluster.conftest import ONE_JOB

LOCK = ".snakemake/locks/0.output.lock"
# A run that has locked its folder and has one job under way.
RUN = f"""
import subprocess, sys
from pathlib import Path
from labels_matter.workflow.locks import owning

with owning(Path(), slurm=False):
    Path("{LOCK}").parent.mkdir()
    Path("{LOCK}").touch()
    job = subprocess.Popen(["sleep", "600"])
    print(job.pid, flush=True)
    job.wait()
"""


@pytest.fixture
def running(start, tmp_path):
    command = start(sys.executable, "-c", RUN, cwd=tmp_path)
    job = psutil.Process(int(command.until(command.log.read_text)))
    yield command.process, job
    command.kill()


def alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def lock(folder, **owner):
    (folder / LOCK).parent.mkdir(parents=True)
    (folder / LOCK).touch()
    if owner:
        (folder / OWNER_NOTE).parent.mkdir(exist_ok=True)
        (folder / OWNER_NOTE).write_text(
            json.dumps({"began": 0, "token": "abc", "slurm": False, **owner})
        )


@pytest.mark.parametrize("vouched", [False, True])
def test_a_live_run_is_left_alone(running, tmp_path, vouched):
    main, job = running
    with (
        pytest.raises(InputError, match=f"process {main.pid} on"),
        owning(tmp_path, False, vouched),
    ):
        pass
    assert alive(job) and (tmp_path / LOCK).exists()


def test_a_dead_runs_lock_and_jobs_are_cleared_and_no_others(running, start, tmp_path):
    main, job = running
    bystander = start("sleep", "600", cwd=tmp_path).process
    main.kill()
    main.wait()
    assert alive(job)
    with owning(tmp_path, slurm=False):
        assert not alive(job) and not (tmp_path / LOCK).exists()
    assert bystander.poll() is None
    assert not (tmp_path / OWNER_NOTE).exists()


def test_a_copy_of_a_live_runs_folder_never_stops_its_jobs(running, tmp_path, tmp_path_factory):
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("copies") / "copy")
    with pytest.raises(InputError, match="still running"), owning(copy, slurm=False):
        pass
    with owning(copy, slurm=False, vouched=True):
        assert alive(running[1]) and not (copy / LOCK).exists()


def test_a_reused_pid_does_not_keep_a_dead_runs_lock(tmp_path):
    lock(tmp_path, host=socket.gethostname(), pid=os.getppid())
    with owning(tmp_path, slurm=False):
        assert not (tmp_path / LOCK).exists()


@pytest.mark.parametrize(
    ("owner", "reason"),
    [({"host": "login2", "pid": 7}, "run on login2"), ({}, "plain `snakemake`")],
)
def test_an_owner_that_cannot_be_seen_is_refused_until_vouched_for(tmp_path, owner, reason):
    lock(tmp_path, **owner)
    with pytest.raises(InputError, match=f"{reason}.*--unlock"), owning(tmp_path, slurm=False):
        pass
    assert (tmp_path / LOCK).exists()
    with owning(tmp_path, slurm=False, vouched=True):
        assert not (tmp_path / LOCK).exists()


@pytest.mark.workflow
def test_the_command_refuses_but_still_looks_and_unlocks(start, run, tmp_path):
    lock(tmp_path, host="login2", pid=7)
    refusal = start(*run(tmp_path)).finish(fails=True)
    assert refusal.startswith("labels-matter: ") and refusal.count("\n") == 1
    assert "train_model" in start(*run(tmp_path), "-n").finish()
    start(*run(tmp_path), "--unlock").finish()
    assert not (tmp_path / LOCK).exists() and not (tmp_path / OWNER_NOTE).exists()


@pytest.mark.workflow
def test_a_plain_snakemakes_lock_never_passes_for_a_dead_runs(start, small, tmp_path):
    lock(tmp_path, host=socket.gethostname(), pid=7)
    start(
        *(sys.executable, "-m", "snakemake", *ONE_JOB),
        *("--cores", "1", "--configfile", small, "--directory", tmp_path),
        cwd=small.parents[2],
    ).finish()
    assert not (tmp_path / OWNER_NOTE).exists()
