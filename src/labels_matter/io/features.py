"""Feature files: vectors with their item ids, in HDF5 that plain h5py reads."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.files import written_aside

FORMAT_VERSION = 1
# Leads the name of a dataset that holds a reference's features at another of its layers.
OTHER_LAYER = "layer:"
_IDS = ("image", "basic")


@dataclass(frozen=True)
class Features:
    """One row per item. `extras` holds the file's other datasets, such as `leaked` or `scores`."""

    features: np.ndarray
    image: np.ndarray
    basic: np.ndarray
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @property
    def fresh(self) -> np.ndarray:
        """Which rows may be scored: those that are not near-duplicates of a training image."""
        return ~self.extras.get("leaked", np.zeros(len(self.image), bool))


def write_features(
    path: str | Path,
    blocks: Iterable[Mapping[str, np.ndarray]],
    image: Sequence[str] | np.ndarray,
    basic: Sequence[str] | np.ndarray,
    provenance: Mapping[str, Any],
    extras: Mapping[str, np.ndarray] | None = None,
) -> None:
    """Write a feature file a block of rows at a time, so that it need not fit in memory.

    Each block maps `features`, and any other per-row dataset, to its next rows.
    """
    with written_aside(path) as aside, h5py.File(aside, "w", locking=False) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        file.attrs["provenance"] = json.dumps(provenance, ensure_ascii=False)
        ids = {"image": np.asarray(image, str), "basic": np.asarray(basic, str)}
        for name, values in {**ids, **(extras or {})}.items():
            if values.dtype.kind in "UO":
                file.create_dataset(name, data=values.astype(object), dtype=h5py.string_dtype())
            else:
                file[name] = values
        start = 0
        for block in blocks:
            stop = start + len(block["features"])
            for name, rows in block.items():
                if name not in file:
                    dtype = np.float32 if rows.dtype.kind == "f" else rows.dtype
                    file.create_dataset(name, (len(image), *rows.shape[1:]), dtype)
                file[name][start:stop] = rows
            start = stop
        if start != len(image):
            raise RuntimeError(f"{path}: {start} vectors were given for {len(image)} items")


def read_features(path: str | Path, vectors: bool = True) -> Features:
    """Read a feature file. Without `vectors`, `features` comes back with no columns."""
    with _opened(path) as file:
        missing = [name for name in ("features", *_IDS) if name not in file]
        if missing:
            raise InputError(f"{path} is not a feature file: it lacks {', '.join(missing)}.")
        version = file.attrs.get("format_version", FORMAT_VERSION)
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade labels-matter."
            )
        if file["features"].ndim != 2 or len({len(file[n]) for n in ("features", *_IDS)}) != 1:
            raise InputError(f"{path}: `features`, `image` and `basic` must have a row per item.")
        if not all(h5py.check_string_dtype(file[name].dtype) for name in _IDS):
            raise InputError(f"{path}: `image` and `basic` must hold text.")
        others = {name: _values(file[name]) for name in file if name != "features"}
        image, basic = (others.pop(name) for name in _IDS)
        features = file["features"][()] if vectors else np.empty((len(image), 0), np.float32)
    return Features(features, image, basic, others, read_provenance(path))


def read_provenance(path: str | Path) -> dict[str, Any]:
    with _opened(path) as file:
        return json.loads(file.attrs.get("provenance", "{}"))


def _opened(path: str | Path) -> h5py.File:
    try:
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        raise InputError(f"{path} cannot be read as an HDF5 feature file: {error}") from error


def _values(dataset: h5py.Dataset) -> np.ndarray:
    if h5py.check_string_dtype(dataset.dtype):
        return dataset.asstr("utf-8")[()].astype(str)
    return dataset[()]
