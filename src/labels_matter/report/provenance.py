"""The report's last step: gather how a study was made, and write the page."""

import hashlib
import platform
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel

from labels_matter.common.runs import Run
from labels_matter.common.version import VERSION
from labels_matter.images.selection import Selection
from labels_matter.io.assets import Asset
from labels_matter.io.features import read_provenance
from labels_matter.io.fingerprints import SAMPLED_FROM_BYTES
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.report.differences import differences
from labels_matter.report.page import write_report
from labels_matter.study.base import Location
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "pillow", "h5py")


def report_study(
    *,
    study: Study,
    taxonomy: Taxonomy,
    tables: Mapping[str, Path],
    figures: Path,
    simulation_tables: Sequence[Path],
    tests: Mapping[Run, Path],
    test_images: Selection | None,
    assets: Sequence[Asset],
    from_spose: Sequence[str],
    papers_taxonomy: Path,
    output: Path,
    simulation_figures: Sequence[Path] = (),
) -> None:
    drawn = [file for folder in simulation_figures for file in sorted(folder.glob("*.png"))]
    versions = {"labels-matter": VERSION, "Python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):  # a conda environment has no Snakemake
            versions[name] = version(name)
    write_report(
        study=study.name,
        tables=tables,
        figures=figures,
        simulation=[*simulation_tables, *drawn],
        test_images=test_images,
        taxonomy=taxonomy,
        conditions=study.conditions,
        references=study.references,
        titles=study.titles,
        from_spose=from_spose,
        measures=study.measures,
        differences=differences(study, taxonomy, read_taxonomy(papers_taxonomy)),
        provenance={
            "settings": yaml.safe_dump(shareable(study), sort_keys=False, allow_unicode=True),
            "versions": versions,
            "data": _checksums(assets),
            "training": _training(tests),
        },
        output=output,
    )


def shareable(value: Any) -> Any:
    """Settings as plain values. A report gets passed on, so files keep only their names."""
    if isinstance(value, Location):
        return value.file_name
    if isinstance(value, str) and Location(value).is_address:  # its path may hold a code, too
        return urlsplit(value).hostname
    if isinstance(value, Path):
        return value.name
    if isinstance(value, BaseModel | Mapping):
        return {key: shareable(item) for key, item in dict(value).items()}
    if isinstance(value, list | tuple):
        return [shareable(item) for item in value]
    return value


def _checksums(assets: Sequence[Asset]) -> dict[str, str]:
    found = defaultdict(list)
    for asset in assets:
        found[asset.path.name].append(checksum(asset))
    return {name: ", ".join(dict.fromkeys(sums)) for name, sums in found.items()}


def checksum(asset: Asset) -> str:
    """One that `sha256sum` confirms, unless the asset is a folder or takes minutes to read."""
    if asset.url and asset.checksum:
        return asset.checksum
    if asset.path.is_file() and asset.path.stat().st_size < SAMPLED_FROM_BYTES:
        with asset.path.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    return f"fingerprint:{asset.fingerprint}"


def _training(tests: Mapping[Run, Path]) -> dict[str, str]:
    """What the feature files say of their making, which under `features_from` is all there is."""
    seen = defaultdict(set)
    for path in tests.values():
        made = read_provenance(path)
        if "training" in made:
            facts = {key: made[key] for key in ("device", "torch", "training_images", "code")}
            facts["release"] = made.get("release", "not recorded")
            for key, value in (made["encoder"] | made["training"] | facts).items():
                seen[key.replace("_", " ")].add(str(value))
    return {key: "; ".join(sorted(values)) for key, values in seen.items()}
