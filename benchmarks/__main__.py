"""Run each case's sides one after the other, check that they agree, and print the ratio."""

import argparse
import importlib
import json
import pickle
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from tabulate import tabulate

from benchmarks.timing import Timed

CASES = (
    *("train_56", "train_224", "train_resnet", "train_contrastive", "study", "toy"),
    *("extract", "reference", "sweep", "clustering", "clustering_quality", "readout"),
    *("triplets", "rsa", "dry_run", "dry_search", "simulation", "many_runs", "disk"),
)


def run_side(case: str, side: str, folder: Path) -> tuple[Timed, int]:
    """The side's measurement, and the most memory that it and its children held at once, in MB."""
    command = [sys.executable, "-m", "benchmarks.side", case, side, str(folder)]
    process, peak = psutil.Popen(command, cwd=Path(__file__).parents[1], stdout=sys.stderr), 0
    while True:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            # Proportional size, so that pages that workers share count once.
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        with suppress(psutil.TimeoutExpired):
            if process.wait(1):
                raise SystemExit(f"{case}: {side} failed")
            measured, own_peak = pickle.loads((folder / f"{side}.pickle").read_bytes())
            return measured, max(peak, own_peak) // 10**6


def run_case(name: str, small: bool) -> dict[str, Any]:
    case = importlib.import_module(f"benchmarks.cases.{name}")
    with tempfile.TemporaryDirectory() as folder:
        case.prepare(Path(folder), small)
        ours, ours_mb = run_side(name, "ours", Path(folder))
        peers = {s: run_side(name, s, Path(folder)) for s in getattr(case, "PEERS", ["peer"])}
    results = (one.result for one, _ in peers.values())
    figures = case.figures(ours.result, *results) if hasattr(case, "figures") else {}
    if not peers:
        alone = {"case": name, "ours_seconds": round(ours.seconds, 3), "ours_peak_mb": ours_mb}
        return {**alone, "goal": case.GOAL, **figures}
    for peer, _ in peers.values():
        case.agree(ours.result, peer.result)
    peer, peer_mb = min(peers.values(), key=lambda side: side[0].seconds)
    each = [
        f"{side} {one.seconds:.1f} s ({one.seconds / ours.seconds:.2f}), {mb} MB"
        for side, (one, mb) in peers.items()
    ]
    return {
        "case": name,
        "ours_seconds": round(ours.seconds, 3),
        "peer_seconds": round(peer.seconds, 3),
        "ratio": round(peer.seconds / ours.seconds, 2),
        "goal": case.GOAL,
        "ours_peak_mb": ours_mb,
        "peer_peak_mb": peer_mb,
        "quickest_of": "; ".join(each) if len(each) > 1 else "",
        **figures,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each case")
    parser.add_argument("--small", action="store_true", help="only check that the sides agree")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    rows = []
    for name in args.cases or CASES:
        rows.append(run_case(name, args.small))
        print(json.dumps(rows[-1]), file=sys.stdout if args.json else sys.stderr, flush=True)
    if not args.json:
        print(tabulate(rows, headers="keys", tablefmt="github"))


if __name__ == "__main__":
    main()
