"""Each category's training prototype, which is stored for the measures that start from it."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from labels_matter.analysis import items
from labels_matter.common.errors import InputError, UndefinedError
from labels_matter.common.representations import TRAINING_PROTOTYPES
from labels_matter.io.features import read_features
from labels_matter.io.files import written_aside
from labels_matter.measures.vectors import as_matrix, check_rows, group_means, name_rows
from labels_matter.study.taxonomy import Taxonomy


@dataclass(frozen=True)
class Prototypes:
    """`vectors` is categories × dimensions, in the order of `basic`."""

    basic: tuple[str, ...]
    vectors: np.ndarray


def make_prototypes(
    train: Path | None, test: Path | None, categories: Path | None, taxonomy: Taxonomy, output: Path
) -> None:
    """Check a run's feature files, and write the means of `train`, or else the `categories`.

    Where features are not finite, the file holds the reason instead.
    """
    with written_aside(output) as aside, h5py.File(aside, "w", locking=False) as file:
        file.create_dataset("basic", data=taxonomy.basic, dtype=h5py.string_dtype())
        try:
            paths = filter(None, (categories, test, train))
            *_, means = (_checked_means(path, taxonomy, path == categories) for path in paths)
            file[TRAINING_PROTOTYPES] = means[None].astype(np.float32)
        except UndefinedError as error:
            file.attrs["undefined"] = str(error)


def _checked_means(path: Path, taxonomy: Taxonomy, one_each: bool) -> np.ndarray:
    file = read_features(path)
    with items.blaming(path):
        codes = items.category_codes(file, taxonomy)
        items.id_order(file)
        matrix = as_matrix(file.features)
        counts = np.bincount(items.fresh_codes(file, taxonomy))
    check_rows(matrix, file.image, nonzero=False)
    if one_each and (repeated := np.flatnonzero(counts > 1)).size:
        raise InputError(f"{path} has more than one row for {name_rows(repeated, taxonomy.basic)}.")
    return group_means(matrix, codes, file.fresh)


def load_prototypes(path: Path) -> Prototypes:
    with h5py.File(path, "r", locking=False) as file:
        if "undefined" in file.attrs:
            raise UndefinedError(file.attrs["undefined"])
        return Prototypes(tuple(file["basic"].asstr("utf-8")[()]), file[TRAINING_PROTOTYPES][0])
