"""Anyone's vectors, read from .npy, a text matrix or a feature file."""

from pathlib import Path

import numpy as np

from labels_matter.analysis.items import blaming, id_order
from labels_matter.common.errors import InputError
from labels_matter.io.by_position import distinct, read_text_matrix
from labels_matter.io.features import read_features
from labels_matter.measures.vectors import as_matrix, check_rows, group_means

HDF5_SUFFIXES = (".h5", ".hdf5")
_OTHER_ARRAYS = (".npz", ".mat", ".pt", ".pth", ".pkl")

# A row per item, with the items' ids where the file has them.
Embedding = tuple[np.ndarray, tuple[str, ...] | None]


def read_embedding(path: Path, by: str | None = None) -> Embedding:
    """A feature file gives a row per `basic` category, or with `by="image"` a row per image."""
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if path.suffix.lower() in HDF5_SUFFIXES:
        return _from_features(path, by or "basic")
    if by:
        raise InputError(f"--by goes with a feature file (.h5), and {path} is not one.")
    if path.suffix.lower() in _OTHER_ARRAYS:
        raise InputError(f"{path}: {path.suffix} is not read. Save the matrix with numpy.save.")
    matrix = read_array(path) if path.suffix.lower() == ".npy" else read_text_matrix(path)
    with blaming(path):
        return as_matrix(matrix), None


def read_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a NumPy array of numbers: {error}") from error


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
