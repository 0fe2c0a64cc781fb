"""As `train_56`, at 224 px, from 720 JPEG files of 500 × 375."""

from pathlib import Path

from benchmarks import epochs
from benchmarks.photographs import write_photographs

SIZE, KIND = 224, "cnn"
GOAL, PEERS, agree = epochs.GOAL, epochs.PEERS, epochs.agree
ours, plain, expert = epochs.sides(SIZE, KIND)


def prepare(folder: Path, small: bool) -> None:
    write_photographs(folder / "train", "train", 8 if small else 24 * epochs.scale(), (500, 375))
    epochs.train(folder, SIZE, 0, KIND)
