"""The published SPoSE embedding of the THINGS concepts, as a feature file."""

from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.by_position import read_ids, read_text_matrix
from labels_matter.io.features import write_features
from labels_matter.study.taxonomy import Taxonomy, folded


def spose_vectors(embedding: Path, concepts: Path, taxonomy: Taxonomy | None, output: Path) -> None:
    """Write a row per category, found by its `things_id`; with no taxonomy, a row per concept."""
    ids, vectors = read_ids(concepts), read_text_matrix(embedding)
    if len(vectors) != len(ids) or not np.isfinite(vectors).all():
        raise InputError(
            f"{embedding} has {len(vectors)} rows. It needs a row of finite numbers for each "
            f"of the {len(ids)} concepts in {concepts}."
        )
    names = ids
    if taxonomy is not None:
        row = {folded(concept): number for number, concept in enumerate(ids)}
        names, wanted = taxonomy.basic, taxonomy.column("things_id")
        unknown = [
            f"{basic}: {concept!r} is no THINGS concept.{suggestion(concept, ids)}"
            for basic, concept in zip(names, wanted, strict=True)
            if folded(concept) not in row
        ]
        if unknown:
            raise InputError("SPoSE needs each category's things_id:\n  " + "\n  ".join(unknown))
        vectors = vectors[[row[folded(concept)] for concept in wanted]]
    write_features(output, [{"features": vectors}], names, names, {"embedding": embedding.name})
