"""Measured dissimilarities between images: one matrix per person, with the items' ids."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from labels_matter.io.files import written_aside


@dataclass(frozen=True)
class Dissimilarities:
    """`rdms` is people × n × n, symmetric, with a zero diagonal."""

    items: tuple[str, ...]
    rdms: np.ndarray


def save_dissimilarities(dissimilarities: Dissimilarities, path: Path) -> None:
    with written_aside(path) as aside, h5py.File(aside, "w", locking=False) as file:
        file.create_dataset("items", data=dissimilarities.items, dtype=h5py.string_dtype())
        file["rdms"] = dissimilarities.rdms


def load_dissimilarities(path: Path) -> Dissimilarities:
    with h5py.File(path, "r", locking=False) as file:
        return Dissimilarities(tuple(file["items"].asstr()[()]), file["rdms"][()])
