"""Word vectors for THINGS' concepts, as a reference on the benchmark."""

from pathlib import Path

import numpy as np

from labels_matter.embeddings.word_vectors import vectors_of
from labels_matter.io.assets import Asset
from labels_matter.io.by_position import read_ids
from labels_matter.io.features import write_features


def concept_vectors(asset: Asset, concepts: Path, output: Path) -> None:
    """Write a row for each concept whose words the table has. `bat1` and `bat2` share `bat`'s."""
    words = {concept: concept.rstrip("0123456789") for concept in read_ids(concepts)}
    vectors, _ = vectors_of(asset.path, set(words.values()))
    names = [concept for concept, word in words.items() if word in vectors]
    features = np.array([vectors[words[name]] for name in names])
    provenance = {"word_vectors": asset.path.name, "fingerprint": asset.fingerprint}
    blocks = [{"features": features if names else np.empty((0, 1))}]
    write_features(output, blocks, names, names, provenance)
