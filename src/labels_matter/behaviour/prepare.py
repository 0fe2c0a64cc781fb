"""The steps that make a study's judgments files."""

import logging
from pathlib import Path

import numpy as np

from labels_matter.behaviour.judgments import save_judgments
from labels_matter.behaviour.observers import simulate
from labels_matter.behaviour.read import read_judgments
from labels_matter.common.errors import InputError
from labels_matter.io.by_position import read_ids
from labels_matter.io.features import read_features
from labels_matter.study.judgments import JudgmentsFile, SimulatedJudgments
from labels_matter.study.taxonomy import Taxonomy

log = logging.getLogger(__name__)


def import_judgments(
    settings: JudgmentsFile,
    path: Path,
    taxonomy: Taxonomy | None,
    concepts: Path | None,
    output: Path,
) -> None:
    """Read judgments of the taxonomy's categories or, with no taxonomy, of all THINGS concepts."""
    listed = read_ids(concepts) if concepts else None
    items = taxonomy or listed
    assert items is not None, "the benchmark is always given the list of concepts"
    judgments = read_judgments(path, settings, items, listed)
    if taxonomy:
        judgments = judgments.renumbered(taxonomy.by_name().basic)
    log.info("Read %s: %s", path, judgments.origin or "one table")
    save_judgments(judgments, output)


def simulate_judgments(
    settings: SimulatedJudgments,
    embedding: Path,
    taxonomy: Taxonomy,
    group_level: str | None,
    output: Path,
) -> None:
    """Simulate observers from `embedding`, a feature file with a row per category."""
    features = read_features(embedding)
    row = {name: number for number, name in enumerate(features.basic)}
    missing = [
        name
        for name in taxonomy.basic
        if name not in row or not np.isfinite(features.features[row[name]]).all()
    ]
    if missing:
        raise InputError(f"{embedding} has no finite vector for {', '.join(missing)}.")
    vectors = features.features[[row[name] for name in taxonomy.basic]]
    save_judgments(simulate(settings, vectors, taxonomy, group_level), output)
