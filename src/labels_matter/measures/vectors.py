"""Checks and conversions that every measure applies to its vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from labels_matter.common.errors import InputError, UndefinedError

Names = Sequence[str] | np.ndarray | None

# Temporary arrays hold about this many numbers, so memory does not grow with the input.
BLOCK = 1 << 22


def row_blocks(rows: int, width: int, size: int = BLOCK) -> list[slice]:
    """Slices that cover `rows` rows, each with about `size` numbers."""
    step = max(1, size // max(1, width))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def name_rows(rows: np.ndarray, names: Names) -> str:
    """The first few of `rows`, by name where there are names."""
    shown = [f"row {row}" if names is None else repr(str(names[row])) for row in rows[:3]]
    return ", ".join(shown) + (f" and {len(rows) - 3} more" if len(rows) > 3 else "")


def as_matrix(vectors: ArrayLike) -> np.ndarray:
    """`vectors` as a 2-d array of real numbers, not copied if it already is one."""
    if np.ma.is_masked(vectors):
        raise InputError("The vectors have masked (missing) values.")
    try:
        matrix = np.asarray(vectors)
        if matrix.dtype == object:
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The vectors must be rows of numbers of one length: {error}") from error
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The vectors must be real numbers, not {matrix.dtype}.")
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"The vectors must be a matrix with a row per item, not {matrix.shape}.")
    return matrix


def check_rows(matrix: np.ndarray, names: Names = None, *, nonzero: bool) -> None:
    """Refuse a row with NaN or infinity and, with `nonzero`, a row that has no direction."""
    blocks = [matrix[rows] for rows in row_blocks(*matrix.shape)]
    broken = np.flatnonzero(~np.concatenate([np.isfinite(b).all(axis=1) for b in blocks]))
    if broken.size:
        raise UndefinedError(f"The vector of {name_rows(broken, names)} has NaN or infinity.")
    if nonzero:
        zero = np.flatnonzero(~np.concatenate([b.any(axis=1) for b in blocks]))
        if zero.size:
            raise UndefinedError(
                f"The vector of {name_rows(zero, names)} is all zeros, so it has no cosine."
            )


def check_varied(matrix: np.ndarray) -> None:
    """Refuse a collapsed model, whose steady scores would shrink the seeds' pooled variance."""
    if all((matrix[rows] == matrix[0]).all() for rows in row_blocks(*matrix.shape)):
        raise UndefinedError("All the vectors are equal, so they tell no items apart.")


def check_scale(matrix: np.ndarray) -> None:
    """Refuse numbers whose products would overflow or vanish, even in float64."""
    largest = max(float(matrix.max()), -float(matrix.min()))
    if largest and not 1e-100 < largest < 1e100:
        raise UndefinedError(
            f"The vectors reach {largest:g}, too extreme to multiply. Rescale them."
        )


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1, in float64. No row may be zero."""
    unit = matrix.astype(np.float64)
    if matrix.itemsize >= unit.itemsize:
        # Only numbers this wide have squares that can overflow or vanish in float64.
        unit /= np.maximum(unit.max(axis=1), -unit.min(axis=1))[:, None]
    unit *= 1 / np.sqrt(np.vecdot(unit, unit))[:, None]
    return unit


def members(codes: np.ndarray, groups: int) -> list[np.ndarray]:
    """The rows that have each code."""
    ends = np.cumsum(np.bincount(codes, minlength=groups))
    return np.split(np.argsort(codes, kind="stable"), ends[:-1])


def group_sums(
    matrix: np.ndarray, codes: np.ndarray, groups: int, *, unit: bool = False
) -> np.ndarray:
    """The float64 sum of each group's rows, scaled to length 1 first with `unit`."""
    sums = np.zeros((groups, matrix.shape[1]))
    for total, rows in zip(sums, members(codes, groups), strict=True):
        for block in row_blocks(len(rows), matrix.shape[1]):
            part = matrix[rows[block]]
            total += (unit_rows(part) if unit else part).sum(axis=0, dtype=np.float64)
    return sums


def group_means(matrix: np.ndarray, codes: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The float64 mean of each group's `kept` rows. Every group must have one."""
    counts = np.bincount(codes[kept])
    # The other rows go into one more group, which is dropped, so the matrix is not copied.
    sums = group_sums(matrix, np.where(kept, codes, len(counts)), len(counts) + 1)
    return sums[:-1] / counts[:, None]
