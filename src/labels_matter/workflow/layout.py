"""Where each of a study's results goes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labels_matter.common.runs import Run

# Stands for any run in a rule's outputs.
ANY_RUN = Run("{model}", "{seed}")  # type: ignore[arg-type]


def run_of(wildcards: Any) -> Run:
    return Run(wildcards.model, int(wildcards.seed))


def within(run: Run) -> Path:
    return Path(run.model, f"seed{run.seed}")


@dataclass(frozen=True)
class Layout:
    """`features_from` is a folder of feature files that takes the place of the study's own."""

    root: Path
    features_from: Path | None = None

    def prepared(self, name: str) -> Path:
        """An input, read and checked."""
        return self.root / "inputs" / name

    def trial(self, reference: str = "") -> Path:
        """What was found on trying a pretrained reference or, with none, the study's encoder."""
        return self.prepared(f"trials/{reference}.json" if reference else "encoder.json")

    @property
    def precision(self) -> Path:
        return self.root / "models" / "precision.txt"

    def sweep(self, table: str, run: Run) -> Path:
        return self.work(f"{table}.npz", run)

    def judgments(self, name: str) -> Path:
        return self.prepared(f"judgments/{name}.h5")

    def held_out(self, judgments: str) -> Path:
        return self.work(f"held_out/{judgments}.npy")

    def dissimilarities(self, target: str) -> Path:
        return self.prepared(f"dissimilarities/{target}.h5")

    def model(self, run: Run, name: str = "weights.pt") -> Path:
        return self.root / "models" / within(run) / name

    def features(self, run: Run, images: str) -> Path:
        return (self.features_from or self.root / "features") / within(run) / f"{images}.h5"

    def prototypes(self, run: Run) -> Path:
        return self.root / "prototypes" / within(run) / "prototypes.h5"

    def work(self, name: str, run: Run | None = None) -> Path:
        """What one step leaves for another."""
        return self.root / "work" / (within(run) / name if run else name)

    def table(self, name: str) -> Path:
        return self.root / "tables" / f"{name}.csv"

    def sampling(self, table: str) -> Path:
        return self.work(f"sampling/{table}.h5")

    def log(self, name: str, run: Run | None = None) -> Path:
        return self.root / "logs" / (within(run) if run else "") / f"{name}.log"

    def benchmark(self, name: str, run: Run | None = None) -> Path:
        """The time and memory that a job took, beside its log."""
        return self.log(name, run).with_suffix(".tsv")
