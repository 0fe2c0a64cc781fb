"""The vectors that `score` is given."""

from pathlib import Path

import numpy as np

from labels_matter.analysis.items import blaming, id_order
from labels_matter.common.errors import InputError
from labels_matter.io.arrays import HDF5_SUFFIXES
from labels_matter.io.by_position import distinct
from labels_matter.io.features import read_features
from labels_matter.io.vector_files import read_vectors
from labels_matter.measures.vectors import as_matrix, check_rows, group_means

# A row per item, with the items' ids where the file has them.
Embedding = tuple[np.ndarray, tuple[str, ...] | None]


def read_embedding(path: Path, by: str | None, variable: str | None) -> Embedding:
    """A feature file gives a row per `basic` category, or with `by="image"` a row per image."""
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if variable and path.suffix.lower() not in (".mat", ".npz"):
        raise InputError(f"--variable goes with a .mat or .npz file, and {path} is not one.")
    if path.suffix.lower() in HDF5_SUFFIXES:
        return _from_features(path, by or "basic")
    if by:
        raise InputError(f"--by goes with a feature file (.h5), and {path} is not one.")
    ids, matrix = read_vectors(path, variable)
    with blaming(path):
        return as_matrix(matrix), ids


def _from_features(path: Path, by: str) -> Embedding:
    file = read_features(path)
    with blaming(path):
        check_rows(as_matrix(file.features), file.image, nonzero=False)
        if by == "image":
            return file.features, distinct(file.image.tolist())
        id_order(file)
        names = np.unique(file.basic[file.fresh])
        if len(names) < 3:
            raise InputError("It has fewer than three categories. To score images, add --by image.")
        means = group_means(file.features, names.searchsorted(file.basic), file.fresh)
        return means, distinct(names.tolist())
