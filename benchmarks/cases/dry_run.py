"""`snakemake -n` on the paper's study, against the same on an empty Snakefile: the median of 5."""

import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Timed, timed_often

GOAL = 0.5
CHECKOUT = Path(__file__).parents[2]


def prepare(folder: Path, small: bool) -> None:
    (folder / "Snakefile").write_text("rule all:\n    input: []\n")


def _dry_run(snakefile: Path, folder: Path, *more: str | Path) -> Timed:
    command = [sys.executable, "-m", "snakemake", "-n", "-c1", "-s", snakefile, "-d", folder]
    return timed_often(lambda: subprocess.run([*command, *more], capture_output=True).returncode)


def ours(folder: Path, *more: str | Path) -> Timed:
    return _dry_run(CHECKOUT / "Snakefile", folder / "ours", *more)


def peer(folder: Path) -> Timed:
    return _dry_run(folder / "Snakefile", folder / "peer")


def agree(ours_status: int, peer_status: int) -> None:
    assert ours_status == peer_status == 0
