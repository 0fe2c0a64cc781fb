"""From a condition's targets to what each head should output for each category."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from labels_matter.io.features import read_features
from labels_matter.models.randomness import generator
from labels_matter.study.conditions import Target
from labels_matter.study.taxonomy import Taxonomy


def describe_head(
    target: Target, taxonomy: Taxonomy, vectors: Path | None, seed: int
) -> dict[str, Any] | None:
    """The arguments of the target's LabelHead, or None where it asks for pixels."""
    if target.pixels:
        return None
    order = (
        shuffled_order([taxonomy.codes(level) for level in target.levels], seed)
        if target.shuffled
        else slice(None)
    )
    truth = torch.cat(
        [torch.nn.functional.one_hot(torch.tensor(taxonomy.codes(k))) for k in target.levels], 1
    )[order].bool()
    classes = [name for level in target.levels for name in taxonomy.names(level)]
    if vectors:
        kind, meanings = "vectors", _word_vectors(vectors, classes)
    else:
        kind, meanings = "multi_hot" if target.labels[1:] else "one_hot", torch.eye(len(classes))
    if target.shuffled:
        classes = [f"shuffled {number}" for number in range(1, len(classes) + 1)]
    return {"kind": kind, "classes": classes, "truth": truth, "meanings": meanings}


def shuffled_order(levels: Sequence[Sequence[int]], seed: int) -> torch.Tensor:
    """Which category's labels each category gets; never the true grouping, if another exists."""
    codes = torch.tensor(levels)
    together = codes[:, :, None] == codes[:, None, :]
    count = codes.shape[1]
    can_differ = any(1 < len(set(level)) < count for level in levels)
    draws = generator(seed, "shuffled groups")
    while True:
        order = torch.randperm(count, generator=draws)
        if not can_differ or not together[:, order][:, :, order].equal(together):
            return order


def _word_vectors(path: Path, classes: Sequence[str]) -> torch.Tensor:
    table = read_features(path)
    row = {label: position for position, label in enumerate(table.image)}
    vectors = table.features[[row[label] for label in classes]]
    # A vector's length tells of its word's frequency and its table's scale, which would confound
    # a comparison of labels. So each gets the length that the head's first outputs have.
    return torch.from_numpy(vectors / np.sqrt(np.mean(vectors**2, axis=1, keepdims=True)))
