"""Moving results that are out of date away from those that are current."""

from collections.abc import Iterable
from pathlib import Path

from labels_matter.workflow.publishing import MARKER, published_files
from labels_matter.workflow.stamps import Stamps


def set_aside_outdated(stamps: Stamps, tables: Iterable[str]) -> None:
    """Move the page, tables and figures that the study no longer vouches for to outdated/.

    It comes before a run's first job, so that a run that fails or stops short leaves none in
    place. `tables` are the names of ours, which an early release wrote without a record.
    """
    records = stamps.records
    root = records.folders["results"]
    ours = {root / "report.html", root / "headline.txt", *root.glob(f"*/{MARKER}")}
    ours |= {*root.glob(f"tables/*/{MARKER}"), *(root / f"tables/{name}.csv" for name in tables)}
    ours |= {file for file in root.glob("tables/*.csv") if records.read(records.key(file))}
    for result in [
        file for file in ours if file.exists() and stamps.is_outdated(records.key(file))
    ]:
        for file in published_files(result.parent) if result.name == MARKER else ():
            _move(file, root)
        _move(result, root)


def _move(file: Path, root: Path) -> None:
    target = root / "outdated" / file.relative_to(root)
    target.parent.mkdir(parents=True, exist_ok=True)
    file.replace(target)
