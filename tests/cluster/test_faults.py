import os
import subprocess
import sys

import pytest

from labels_matter.workflow.shipped import ROOT

pytestmark = pytest.mark.workflow
FEATURES = "results/small/features"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "logs" not in path.parts}


def limited(kilobytes):
    return ["bash", "-c", f'ulimit -f {kilobytes} && exec "$@"', "-"]


def on_a_small_disk(folder):
    if os.geteuid() or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("a private mount needs root")
    folder.mkdir()
    script = 'mount -t tmpfs -o size=200k small "$0" && exec "$@"'
    return ["unshare", "--mount", "bash", "-c", script, folder]


@pytest.mark.parametrize("cause", ["File too large", "No space left on device"])
def test_no_room_for_hdf5_is_explained_and_harms_nothing(start, run, trained, tmp_path, cause):
    folder = trained(tmp_path / "work")
    before = contents(folder / "results")
    squeezed = limited(200) if cause == "File too large" else on_a_small_disk(folder / FEATURES)
    output = start(*squeezed, *run(folder), "features").finish(fails=True)
    assert f"There is no room to write {FEATURES}/basic/seed0/train.h5 ({cause})" in output
    assert "Traceback" not in output
    assert contents(folder / "results") == before


def test_no_room_for_a_store_leaves_none_of_it(start, run, tmp_path):
    output = start(*limited(200), *run(tmp_path), "train").finish(fails=True)
    assert "There is no room to write resources/images/" in output
    assert not contents(tmp_path / "resources")


def test_killed_runs_end_in_the_tables_of_an_unbroken_one(start, small, tmp_path):
    output = start(
        *(sys.executable, ROOT / "scripts/inject-faults", "--kills", "4", "--folder", tmp_path),
        *(small, "--", "results/small/tables/clustering.csv"),
    ).finish()
    assert output.count("| SIGKILL |") == output.count("| SIGTERM |") == 2


# The signal comes just as the scheduler, holding its lock, deals with a finished job.
ILL_TIMED = """
include: "{root}/Snakefile"

import signal, time
from snakemake.scheduling.job_scheduler import JobScheduler

def finish(scheduler, original=JobScheduler._finish_jobs):
    signal.raise_signal(signal.SIGTERM)
    time.sleep(0.1)
    original(scheduler)

JobScheduler._finish_jobs = finish
"""


def test_a_sigterm_at_a_bad_moment_still_ends_the_run(start, small, tmp_path):
    (tmp_path / "Snakefile").write_text(ILL_TIMED.format(root=ROOT))
    snakemake = ("timeout", "--signal=KILL", "120", sys.executable, "-m", "snakemake", "data")
    where = ("-c1", "-s", tmp_path / "Snakefile", "-d", tmp_path, "--configfile", small)
    assert "Will exit after finishing" in start(*snakemake, *where).finish(fails=True)
