"""The variables of a MATLAB file, of any version."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from labels_matter.common.errors import InputError


def read_variables(path: Path) -> dict[str, np.ndarray]:
    """Its arrays of numbers and of texts. A struct's field is called `struct.field`.

    A cell or struct array of equal matrices becomes one array, with the cells' axes first.
    """
    from scipy.io import matlab  # Slow to import, and most studies never need it.

    try:
        if h5py.is_hdf5(path):
            with h5py.File(path, "r", locking=False) as file:
                stored = _from_hdf5(file)
        else:
            stored = matlab.loadmat(path)
    except (LookupError, TypeError, ValueError, OSError, zlib.error, matlab.MatReadError) as error:
        raise InputError(f"{path} cannot be read as a MATLAB file ({error}).") from error
    return dict(_arrays("", stored))


def _arrays(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    # SciPy gives objects, functions and sparse matrices types of their own.
    if type(value) is np.ndarray and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        for field in value:
            if field[0].isalpha():
                yield from _arrays(f"{name}.{field}".lstrip("."), value[field])
    elif type(value) is np.ndarray and value.dtype != object:
        yield name, value
    elif type(value) is np.ndarray and value.size == 1:
        yield from _arrays(name, value.item())
    elif type(value) is np.ndarray:
        cells = [np.squeeze(cell) for cell in value.flat]
        kinds = {(cell.shape, cell.dtype.kind in "biuf", cell.dtype.kind == "U") for cell in cells}
        if len(kinds) == 1 and cells[0].dtype.kind in "biufU":
            yield name, np.array(cells).reshape(*value.squeeze().shape, *cells[0].shape)


def _from_hdf5(node: h5py.Group | h5py.Dataset) -> Any:
    """Version 7.3 is HDF5, with the axes reversed, text as numbers and cells as references."""
    if {"MATLAB_empty", "MATLAB_sparse", "MATLAB_object_decode"} & set(node.attrs):
        return None
    if isinstance(node, h5py.Group):
        return {name: _from_hdf5(node[name]) for name in node if name[0].isalpha()}
    values = np.asarray(node).T
    if h5py.check_ref_dtype(node.dtype):
        cells = np.empty(values.shape, object)
        for place, reference in np.ndenumerate(values):
            cells[place] = _from_hdf5(node.file[reference])
        return cells
    if node.attrs.get("MATLAB_class") == b"char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
    return values


def item_ids(count: int) -> tuple[str, ...]:
    """The 92-image set's files share an order and have no ids, so its items are 01, 02, ..."""
    return tuple(f"{number:02}" for number in range(1, count + 1))
