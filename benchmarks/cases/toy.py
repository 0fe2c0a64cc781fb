"""`labels-matter run toy` in an empty folder, against release 0.1.1, which comes from git."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Timed, timed

GOAL = 2.0
_CHECKOUT, _RELEASE = Path(__file__).parents[2], "79e2d6d"
_COMMAND = "import sys; from labels_matter.cli import main; sys.exit(main())"


def prepare(folder: Path, small: bool) -> None:
    files = subprocess.check_output(["git", "archive", "--prefix=old/", _RELEASE], cwd=_CHECKOUT)
    subprocess.run(["tar", "x"], input=files, cwd=folder, check=True)
    (folder / "settings.yaml").write_text(
        "seeds: [0]\nconditions: [basic]" if small else "name: toy"
    )


def _run(checkout: Path, work: Path) -> Timed:
    import pandas as pd

    work.mkdir()
    command = [
        sys.executable,
        "-c",
        _COMMAND,
        "run",
        "toy",
        "--",
        "--configfile",
        "../settings.yaml",
    ]
    given = {"cwd": work, "env": {**os.environ, "PYTHONPATH": str(checkout / "src")}}
    seconds = timed(lambda: subprocess.run(command, capture_output=True, check=True, **given))[0]
    table = pd.read_csv(work / "results/toy/tables/classification.csv")
    return Timed(seconds, table[table.metric == "exact"].groupby("model").value.mean().to_dict())


def ours(folder: Path) -> Timed:
    return _run(_CHECKOUT, folder / "ours")


def peer(folder: Path) -> Timed:
    return _run(folder / "old", folder / "peer")


def agree(ours_result: dict[str, float], peer_result: dict[str, float]) -> None:
    # A seed gives other weights than it did.
    assert ours_result.keys() == peer_result.keys()
    assert all(abs(ours_result[model] - value) < 0.2 for model, value in peer_result.items())
