"""The arrays in NumPy's and MATLAB's files, by name."""

import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.matlab import read_variables
from labels_matter.io.spreadsheets import tidy

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
HDF5_SUFFIXES = (".h5", ".hdf5")
_OF_ITEMS = re.compile(r"stim|item|label|name|cond|word|image|concept|categor|object|ids?$")
_OF_OTHERS = re.compile(r"sub|particip|dim|feature|roi|\.name$")


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    if path.suffix.lower() == ".mat":
        return read_variables(path)
    try:
        if path.suffix.lower() == ".npy":
            return {path.stem: np.lib.format.open_memmap(path, mode="r")}
        with path.open("rb") as file:
            return dict(np.lib.npyio.NpzFile(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read as a NumPy array of numbers: {error}") from error


def refuse_pickle(path: Path) -> None:
    if path.suffix.lower() in (".pt", ".pth", ".pkl", ".pickle"):
        raise InputError(
            f"{path} is a pickle, which could run code, so it is not read. Save it with "
            "numpy.save or, from rsatoolbox, with file_type='hdf5'."
        )


def chosen_array(path: Path, arrays: Mapping[str, np.ndarray], variable: str | None) -> str:
    """The name of the array of numbers that is meant. A struct array stands for its field RDM."""
    names = [name for name, one in arrays.items() if one.dtype.kind in "biuf" and one.size > 1]
    if variable:
        meant = [name for name in names if name in (variable, f"{variable}.RDM")]
    else:
        meant = [name for name in names if name.endswith(".RDM")] or names
    if not names:
        raise InputError(f"{path} holds no array of real numbers.")
    if len(meant) != 1:
        raise InputError(f"{path} holds {', '.join(names)}. Name one of them as the variable.")
    return meant[0]


def item_names(arrays: Mapping[str, np.ndarray]) -> list[tuple[str, ...]]:
    """The lists of texts whose names say that they are the items' ids."""
    return [
        tuple(map(tidy, one.tolist()))
        for name, one in arrays.items()
        if one.dtype.kind == "U" and one.ndim == 1
        if _OF_ITEMS.search(name.lower()) and not _OF_OTHERS.search(name.lower())
    ]
