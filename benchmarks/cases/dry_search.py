"""As `dry_run`, on a search of 200 candidates on the wide study. The goal is under 5 s."""

from pathlib import Path

import yaml

from benchmarks.cases import dry_run
from benchmarks.timing import Timed

GOAL = 0.16  # an empty Snakefile's 0.8 s, over 5 s
peer, agree = dry_run.peer, dry_run.agree


def prepare(folder: Path, small: bool) -> None:
    dry_run.prepare(folder, small)
    groupings = {"g": {"from": "spose", "groups": list(range(2, 102))}}
    (folder / "search.yaml").write_text(yaml.safe_dump({"groupings": groupings, "search": True}))


def ours(folder: Path) -> Timed:
    wide = dry_run.CHECKOUT / "studies/wide.yaml"
    return dry_run.ours(folder, "--configfile", wide, folder / "search.yaml")
