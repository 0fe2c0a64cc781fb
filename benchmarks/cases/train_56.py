"""An epoch after the first, at 56 px, from 6,000 JPEG files of 64 × 64.

The peers have the same network and batch. One is plain PyTorch, with ImageFolder, a DataLoader with
workers, and Adam. The other is an expert's loop. A GPU gets ten times the files.
"""

from pathlib import Path

from benchmarks import epochs
from benchmarks.photographs import write_photographs

SIZE, KIND = 56, "cnn"
GOAL, PEERS, agree = epochs.GOAL, epochs.PEERS, epochs.agree
ours, plain, expert = epochs.sides(SIZE, KIND)


def prepare(folder: Path, small: bool) -> None:
    write_photographs(folder / "train", "train", 8 if small else 200 * epochs.scale(), (64, 64))
    epochs.train(folder, SIZE, 0, KIND)
