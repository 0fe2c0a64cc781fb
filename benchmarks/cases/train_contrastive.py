"""As `train_56`, with two augmented views of each of 3,000 files, and SimCLR's loss."""

from pathlib import Path

from benchmarks import epochs
from benchmarks.photographs import write_photographs

SIZE, KIND = 56, "contrastive"
GOAL, PEERS, agree = epochs.GOAL, epochs.PEERS, epochs.agree
ours, plain, expert = epochs.sides(SIZE, KIND)


def prepare(folder: Path, small: bool) -> None:
    write_photographs(folder / "train", "train", 8 if small else 100 * epochs.scale(), (64, 64))
    epochs.train(folder, SIZE, 0, KIND)
