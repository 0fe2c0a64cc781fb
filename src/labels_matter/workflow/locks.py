"""Taking a working directory over from a run that was killed, and from no other.

Snakemake's lock does not say whose it is. So `labels-matter run` leaves a note of its host, and
holds a file lock, which the system releases however the process ends.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from labels_matter.common.errors import InputError
from labels_matter.io.files import write_text

OWNER_NOTE = Path(".snakemake/labels-matter/owner.json")
RUN_VARIABLE = "LABELS_MATTER_RUN"
_SNAKEMAKE_LOCKS = Path(".snakemake/locks")
_PATIENCE_SECONDS = 180
_UNLOCK = "run `labels-matter run STUDY -- --unlock` once, with the same -d."


@dataclass(frozen=True)
class Owner:
    """`token` is in the environment of the run's processes, and in its SLURM jobs' names."""

    host: str
    pid: int
    began: float
    token: str
    slurm: bool

    @property
    def seen_alive(self) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            same = self.host == socket.gethostname() and process.create_time() == self.began
            return same and process.status() != psutil.STATUS_ZOMBIE
        return False


@contextmanager
def owning(folder: Path, slurm: bool, vouched: bool = False) -> Iterator[Owner]:
    """Be the one run in `folder`. With `vouched`, the user knows that an unseen owner has ended."""
    note = folder / OWNER_NOTE
    note.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(note.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        other = _read(note)
        who = f" (process {other.pid} on {other.host})" if other else ""
        raise InputError(
            f"Another run{who} is working in {folder}. Wait for it, stop it, or give this one "
            "a directory of its own with -d."
        ) from None
    with held:
        _take_over(folder, _read(note), vouched)
        me = psutil.Process()
        owner = Owner(socket.gethostname(), me.pid, me.create_time(), secrets.token_hex(6), slurm)
        write_text(note, json.dumps(asdict(owner)))
        os.environ[RUN_VARIABLE] = owner.token
        try:
            yield owner
        finally:
            del os.environ[RUN_VARIABLE]
            _stop_jobs(owner)  # after Ctrl-C, Snakemake can miss some
            note.unlink(missing_ok=True)


def disown() -> None:
    """For a plain `snakemake` that starts: its lock must not pass for that of a killed run."""
    if RUN_VARIABLE not in os.environ:
        OWNER_NOTE.unlink(missing_ok=True)


def _read(note: Path) -> Owner | None:
    try:
        return Owner(**json.loads(note.read_text(encoding="utf-8")))
    except FileNotFoundError:
        return None


def _take_over(folder: Path, earlier: Owner | None, vouched: bool) -> None:
    locks = folder / _SNAKEMAKE_LOCKS
    if not vouched:
        # Some shared file systems keep each host's file locks apart.
        if earlier and earlier.host != socket.gethostname():
            raise InputError(
                f"{folder} belongs to a run on {earlier.host} (process {earlier.pid}), which "
                f"cannot be seen from here. Run this command there. If it has ended, {_UNLOCK}"
            )
        if earlier and earlier.seen_alive:
            raise InputError(
                f"{folder} names process {earlier.pid} as its owner, and that is still running. "
                f"If this is a copy of its folder, {_UNLOCK}"
            )
        if not earlier and any(locks.glob("*.lock")):
            raise InputError(
                f"{folder} was locked by a plain `snakemake`, which may still be running. "
                f"If it has ended, {_UNLOCK}"
            )
    if earlier and not earlier.seen_alive:
        print(f"Clearing up after a run that was killed (process {earlier.pid}).", file=sys.stderr)
        _stop_jobs(earlier)
    with suppress(FileNotFoundError):
        shutil.rmtree(locks)


def _stop_jobs(owner: Owner) -> None:
    """Return only when none is left that could write a result."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    # Processes first, since one of them may be an `sbatch`.
    while left := _kill_processes(owner) or _cancel_slurm_jobs(owner):
        if time.monotonic() > deadline:
            raise InputError(f"An earlier run's {left} will not stop. Try again when they have.")
        time.sleep(1 if owner.slurm else 0.05)


def _kill_processes(owner: Owner) -> str:
    killed = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):  # another user's, or gone already
            if process.pid != os.getpid() and process.environ().get(RUN_VARIABLE) == owner.token:
                process.kill()
                killed.append(str(process.pid))
    return f"processes {', '.join(killed)}" if killed else ""


def _cancel_slurm_jobs(owner: Owner) -> str:
    if not owner.slurm or not shutil.which("squeue"):
        return ""
    listing = _slurm("squeue", "--me", "--noheader", "--format=%i %j")
    jobs = [line.split()[0] for line in listing.splitlines() if owner.token in line]
    if not jobs:
        return ""
    _slurm("scancel", "--quiet", *jobs)
    return f"SLURM jobs {', '.join(jobs)}"


def _slurm(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise InputError(
            f"Jobs may be left in SLURM's queue, and {command[0]} failed: {done.stderr.strip()}"
        )
    return done.stdout
