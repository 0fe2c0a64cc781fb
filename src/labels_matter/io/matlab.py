"""The MATLAB files of the 92-image set."""

import zlib
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError


def read_structs(path: Path, variable: str, field: str) -> np.ndarray:
    """One field of a struct array, as an object array of the same shape less its unit axes."""
    from scipy.io import matlab  # Slow to import, and most sources never need it.

    try:
        return matlab.loadmat(path, variable_names=[variable], squeeze_me=True)[variable][field]
    except (KeyError, IndexError, ValueError, OSError, zlib.error, matlab.MatReadError) as error:
        raise InputError(
            f"{path} is not the expected MATLAB file: {variable}.{field} cannot be read ({error})."
        ) from error


def item_ids(count: int) -> tuple[str, ...]:
    """The set's files share an order and have no ids, so its items are numbered: 01, 02, ..."""
    return tuple(f"{number:02}" for number in range(1, count + 1))
