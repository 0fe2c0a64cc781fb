"""Generating a grouping's levels from its source, and listing them for people to read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.embeddings import groupings, toy_meanings
from labels_matter.embeddings.tables import vectors_of_categories
from labels_matter.embeddings.things_concepts import spose_vectors
from labels_matter.embeddings.word_vectors import vectors_of
from labels_matter.study.addresses import STUDYS_SPOSE
from labels_matter.study.groupings import RANDOM, WORD_VECTORS, WORDNET, Grouping
from labels_matter.study.taxonomy import Taxonomy


def generate(
    grouping: Grouping,
    levels: Mapping[str, int | None],
    files: Sequence[Path],
    like: Mapping[str, Sequence[str]],
    written: Taxonomy,
) -> dict[str, list[str]]:
    """Each of `levels`, given with its number, has a label for each category in order of name.

    `files` are the source's, and are none for the toy world's. `like` has a random level's model.
    """
    taxonomy, numbers = written.by_name(), {level: n or 0 for level, n in levels.items()}
    if grouping.source == RANDOM:
        count = len(taxonomy.basic)
        models = like or {level: groupings.evenly(count, n) for level, n in numbers.items()}
        return {level: groupings.dealt(models[level], grouping.seed, level) for level in levels}
    if grouping.source == WORDNET:
        from labels_matter.embeddings.wordnet import ancestors  # NLTK takes a second to import

        wnids = taxonomy.column("wnid")
        return {level: ancestors(files[0], wnids, depth) for level, depth in numbers.items()}
    with TemporaryDirectory() as folder:
        vectors = _vectors(grouping, files, written, Path(folder))
    words = taxonomy.column(grouping.words)
    return {level: groupings.clustered(vectors, words, n) for level, n in numbers.items()}


def _vectors(
    grouping: Grouping, files: Sequence[Path], written: Taxonomy, scratch: Path
) -> np.ndarray:
    taxonomy = written.by_name()
    if grouping.source == WORD_VECTORS:
        if not files:
            toy_meanings.write_toy_word_vectors(written, scratch / "toy.bin")
        words = taxonomy.column(grouping.words)
        found, problems = vectors_of(files[0] if files else scratch / "toy.bin", set(words))
        if problems:
            raise InputError(
                "Every category needs a word vector:\n  " + "\n  ".join(sorted(problems))
            )
        return np.array([found[word] for word in words])
    if grouping.source != STUDYS_SPOSE:
        return vectors_of_categories(files[0], taxonomy)
    if files:
        spose_vectors(files[0], files[1], taxonomy, scratch / "spose.h5")
    else:
        toy_meanings.write_toy_embedding(written, scratch / "spose.h5")
    return vectors_of_categories(scratch / "spose.h5", taxonomy.without_ids())


def list_groupings(*, columns: Mapping[str, Sequence[str]], output: Path) -> None:
    import pandas as pd

    from labels_matter.io.tables import write_table

    write_table(pd.DataFrame(columns), output)
