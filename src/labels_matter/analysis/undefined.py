"""Runs for which a measure has no value. They are listed, and the other runs are still measured."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labels_matter.analysis.items import blaming
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import Run

COLUMNS = ("table", "model", "seed", "reason")


class Undefined:
    """`rows` holds each such run's model, seed and reason."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, int, str]] = []

    @contextmanager
    def noting(self, path: Path, run: Run) -> Iterator[None]:
        """Skip the rest of the block if the run's vectors are degenerate. Other errors go on."""
        with blaming(path, run):
            try:
                yield
            except UndefinedError as error:
                self.rows.append((*run, str(error)))
