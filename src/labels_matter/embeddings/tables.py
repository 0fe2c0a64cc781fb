"""Anyone's vectors, joined by id to a study's categories or to its images."""

from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.common.version import VERSION
from labels_matter.embeddings.word_vectors import collisions
from labels_matter.images.leakage.table import leaked
from labels_matter.images.naming import rows_named
from labels_matter.images.selection import Selection
from labels_matter.io.by_position import distinct
from labels_matter.io.features import write_features
from labels_matter.io.vector_files import read_named_vectors
from labels_matter.measures.vectors import group_means, name_rows
from labels_matter.study.taxonomy import Taxonomy, folded


def vectors_of_categories(path: Path, taxonomy: Taxonomy) -> np.ndarray:
    """A row for each category, from a table that names them all in one way: by name or by an id."""
    ids, vectors = read_named_vectors(path)
    spaced = distinct([name.replace("_", " ") for name in ids], f"{path}: ")
    row = {folded(name): index for index, name in enumerate(spaced)}
    # An id comes first, since `bat` may be another concept's name where `bat2` is this one's.
    columns = [*(v for k, v in taxonomy.ids.items() if k != "exemplar"), taxonomy.basic]
    found = [[row.get(folded(one.replace("_", " ")), -1) for one in names] for names in columns]
    rows = np.array(min(found, key=lambda one: one.count(-1)))
    if (rows < 0).any():
        raise InputError(
            f"{path.name} has no vector for {name_rows(np.flatnonzero(rows < 0), taxonomy.basic)}. "
            "Start each row with a category's name, or each with its id in the taxonomy."
        )
    return vectors[rows]


def category_vectors(*, path: Path, taxonomy: Taxonomy, level: str, output: Path) -> None:
    """Write a feature file with a row for each label of `level`: the mean of its categories'."""
    names, codes = taxonomy.names(level), np.array(taxonomy.codes(level))
    means = group_means(vectors_of_categories(path, taxonomy), codes, np.ones(len(codes), bool))
    if problems := collisions(dict(zip(names, means.astype(np.float64), strict=True))):
        raise InputError(
            f"{path.name} does not give every label its own vector:\n  " + "\n  ".join(problems)
        )
    write_features(output, [{"features": means}], names, names, {})


def import_features(
    *, path: Path, images: Selection, set_name: str, leaks: Path | None, output: Path
) -> None:
    """Write the vectors of a set of the study's images, with our own categories and leaks."""
    (names, vectors), chosen = read_named_vectors(path), images.open()
    try:
        rows = rows_named(chosen.store.image.tolist(), names, chosen.rows)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    provenance = {"imported": path.name, "set": set_name, "images": chosen.store.digest}
    provenance["labels_matter"] = VERSION
    extras = {"leaked": leaked(leaks, chosen.image)} if leaks else {}
    blocks = [{"features": vectors[rows].astype(np.float32)}]
    write_features(output, blocks, chosen.image, chosen.basic, provenance, extras)
