"""`clustering_quality` at one level, on 11,000 × 1568 features in 30 categories."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks.cases import clustering
from benchmarks.timing import Timed, timed

GOAL = 8.0
agree = clustering.agree


def prepare(folder: Path, small: bool) -> None:
    clustering.prepare(folder, small, items=11_000)


def ours(folder: Path) -> Timed:
    from labels_matter import clustering_quality

    features, category = np.load(folder / "features.npy"), np.load(folder / "category.npy")
    return timed(lambda: {"basic": asdict(clustering_quality(features, category))})


def peer(folder: Path) -> Timed:
    return clustering.peer(folder, ["basic"])
