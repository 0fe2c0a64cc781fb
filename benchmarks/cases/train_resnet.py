"""As `train_56`, with a ResNet-18 from scratch and 1,500 files."""

from pathlib import Path

from benchmarks import epochs
from benchmarks.photographs import write_photographs

SIZE, KIND = 56, "resnet"
GOAL, PEERS, agree = epochs.GOAL, epochs.PEERS, epochs.agree
ours, plain, expert = epochs.sides(SIZE, KIND)


def prepare(folder: Path, small: bool) -> None:
    write_photographs(folder / "train", "train", 8 if small else 50 * epochs.scale(), (64, 64))
    epochs.train(folder, SIZE, 0, KIND)
