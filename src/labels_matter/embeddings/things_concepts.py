"""References for THINGS' concepts, as feature files: SPoSE's embedding, and word vectors."""

from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError, suggestion
from labels_matter.embeddings.word_vectors import vectors_of
from labels_matter.io.assets import Asset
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


def concept_vectors(asset: Asset, concepts: Path, output: Path) -> None:
    """Write a row for each concept whose words the table has. `bat1` and `bat2` share `bat`'s."""
    words = {concept: concept.rstrip("0123456789") for concept in read_ids(concepts)}
    vectors, _ = vectors_of(asset.path, set(words.values()))
    names = [concept for concept, word in words.items() if word in vectors]
    features = np.array([vectors[words[name]] for name in names])
    provenance = {"word_vectors": asset.path.name, "fingerprint": asset.fingerprint}
    blocks = [{"features": features if names else np.empty((0, 1))}]
    write_features(output, blocks, names, names, provenance)
