"""Before a run, putting results that are out of date away from those that are current."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labels_matter.io.files import keep_copy
from labels_matter.workflow.publishing import FOLDERS, MARKER, published_files
from labels_matter.workflow.stamps import Stamps


def keep_weights(workflow: Any) -> None:
    """Copy the weights that this run will replace. A cluster's failed job would delete them."""
    for job in workflow.dag.needrun_jobs():
        if job.rule.name.endswith(
            ("train_model", "train_winner")
        ):  # a module's rules may have a prefix
            keep_copy(Path(job.output.weights))


def set_aside_outdated(stamps: Stamps, tables: Iterable[str]) -> None:
    """Move the page, tables and figures that the study no longer vouches for to outdated/.

    It comes before a run's first job, so that a run that fails or stops short leaves none in
    place. `tables` are the names of ours, which an early release wrote without a record.
    """
    records = stamps.records
    root = records.folders["results"]
    ours = {root / "report.html", root / "methods.md", root / "headline.txt"}
    ours |= {root / folder / MARKER for folder in FOLDERS}
    ours |= {root / f"tables/{name}.csv" for name in tables}
    ours |= {file for file in root.glob("tables/*.csv") if records.read(records.key(file))}
    for result in [file for file in ours if stamps.is_outdated(records.key(file))]:
        within = published_files(result.parent) if result.name == MARKER else []
        for file in filter(Path.exists, [*within, result]):
            _move(file, root)


def _move(file: Path, root: Path) -> None:
    target = root / "outdated" / file.relative_to(root)
    target.parent.mkdir(parents=True, exist_ok=True)
    file.replace(target)
