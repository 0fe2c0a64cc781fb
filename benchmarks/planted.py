"""Feature files with planted categories, for the cases that time the analysis alone."""

from pathlib import Path

import numpy as np

from labels_matter.io.features import write_features


def plant(path: Path, names: list[str], centres: np.ndarray, each: int, seed: int) -> Path:
    """Write `each` noisy copies of every category's centre."""
    rows = np.repeat(np.arange(len(names)), each)
    noise = np.random.default_rng(seed).standard_normal((len(rows), centres.shape[1]), np.float32)
    image = [f"{names[row]}_{number % each:02}s" for number, row in enumerate(rows)]
    write_features(path, [{"features": centres[rows] + noise}], image, np.array(names)[rows], {})
    return path


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
