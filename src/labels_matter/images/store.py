"""Reading an image store: decoded images in one HDF5 file, mapped into memory."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np


@dataclass(frozen=True)
class Store:
    """Rows are sorted by (category, image). `pixels` is n × side × side × 3, RGB, uint8."""

    pixels: np.ndarray
    image: np.ndarray
    category: np.ndarray
    digest: str


def open_store(path: str | Path) -> Store:
    """Open a store without reading its pixels, so that it may be larger than memory."""
    with h5py.File(path, "r", locking=False) as file:
        offset, shape = file["pixels"].id.get_offset(), file["pixels"].shape
        image, category = (file[name].asstr()[()].astype(str) for name in ("image", "category"))
        digest = file.attrs["digest"]
    return Store(np.memmap(path, np.uint8, "r", offset, shape), image, category, digest)
