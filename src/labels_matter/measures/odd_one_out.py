"""Which of three items is the odd one out: the one outside the most similar pair."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from labels_matter.common.errors import InputError
from labels_matter.measures.vectors import (
    Names,
    as_matrix,
    check_rows,
    check_scale,
    row_blocks,
    unit_rows,
)

Similarity = Literal["cosine", "dot", "euclidean"]

# A matrix product rounds each cell in its own way, so equal similarities come out unequal in their
# last digits. Those within this share of a triplet's largest similarity are tied.
_TIE = 1e-13
# Work is done on this many triplets, or numbers, at a time, to stay in the processor's cache.
_CHUNK, _NUMBERS = 1 << 14, 1 << 15
_LARGEST_MATRIX = 1 << 25
# Scoring one triplet from its vectors costs about as much as this many cells of a matrix product.
_CELLS_PER_TRIPLET = 300
# A float32 cosine's rounding error stays well below this, times the root of the dimensions.
_FLOAT32_DOUBT = 4e-7


def similarity_matrix(
    vectors: ArrayLike, similarity: Similarity = "cosine", names: Names = None
) -> np.ndarray:
    """All pairs' similarities, n × n in float64; `euclidean` is minus the squared distance."""
    matrix = as_matrix(vectors)
    _check(matrix, similarity, names)
    return _all_pairs(matrix, similarity)


def credit(similarities: np.ndarray, triplets_odd_last: np.ndarray) -> np.ndarray:
    """Per triplet: 1 if its first two items are the most similar pair, 1/2 or 1/3 if tied, or 0."""
    similarities = np.ascontiguousarray(similarities)
    earned = np.empty(len(triplets_odd_last))
    for rows, columns in _checked_chunks(triplets_odd_last, len(similarities)):
        earned[rows] = _shares(*_three_pairs(similarities, columns))
    return earned


def odd_one_out_accuracy(
    vectors: ArrayLike,
    triplets: ArrayLike,
    similarity: Similarity = "cosine",
    *,
    names: Names = None,
) -> float:
    """The share of judgments in which the vectors pick the same odd one out, from 0 to 1.

    `vectors` is items × dimensions. `triplets` is n × 3: row numbers from 0, the odd one last.
    `similarity` is `cosine`, `dot` or `euclidean`. Tied pairs share the credit, so constant
    vectors score 1/3, which is chance. `names`, one per row, are used in error messages.

    Raises ValueError for a NaN, a zero vector under cosine, or a malformed triplet.
    """
    matrix = as_matrix(vectors)
    if names is not None and len(names) != len(matrix):
        raise InputError(f"There are {len(names)} names for {len(matrix)} vectors.")
    rows = _whole_numbers(triplets)
    _check(matrix, similarity, names)
    if similarity == "cosine" and _matrix_pays(len(matrix), len(rows)):
        won, close = _clear_wins(matrix, rows)
    else:
        won, close = 0, as_triplets(rows, len(matrix))
    # Sixths are whole numbers, so their sum is exact and all ties give exactly 1/3.
    sixths = 6 * won + (6 * _exact_credit(matrix, close, similarity)).sum()
    return float(sixths / (6 * len(rows)))


def as_triplets(triplets: ArrayLike, items: int) -> np.ndarray:
    """`triplets` as n × 3 integers, each row naming three different items out of `items`."""
    given = _whole_numbers(triplets)
    checked = np.empty(given.shape, np.int32)
    for rows, columns in _checked_chunks(given, items):
        checked[rows] = columns.T
    return checked


def _whole_numbers(triplets: ArrayLike) -> np.ndarray:
    try:
        rows = np.asarray(triplets)
    except ValueError as error:
        raise InputError(f"Each triplet must have three items: {error}") from error
    if rows.ndim != 2 or rows.shape[1] != 3 or not len(rows):
        raise InputError(f"The triplets must be n × 3, with n at least 1, not {rows.shape}.")
    if rows.dtype.kind not in "iuf" or (rows.dtype.kind == "f" and (rows != np.rint(rows)).any()):
        raise InputError("The triplets must be whole numbers: rows of the vectors, from 0.")
    return rows


def _checked_chunks(triplets: np.ndarray, items: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows and their three columns, checked on the way so that memory is read only once."""
    for rows in row_blocks(len(triplets), 1, _CHUNK):
        chunk = triplets[rows]
        if chunk.min() < 0 or chunk.max() >= items:
            row = rows.start + ((chunk < 0) | (chunk >= items)).any(axis=1).argmax()
            raise InputError(
                f"Triplet {row} is {triplets[row].tolist()}, but the {items} vectors are numbered "
                f"0 to {items - 1}."
            )
        a, b, c = columns = np.ascontiguousarray(chunk.T, np.intp)
        repeats = (a == b) | (a == c) | (b == c)
        if repeats.any():
            row = rows.start + repeats.argmax()
            raise InputError(f"Triplet {row}, {triplets[row].tolist()}, holds an item twice.")
        yield rows, columns


def _check(matrix: np.ndarray, similarity: str, names: Names) -> None:
    if similarity not in get_args(Similarity):
        raise InputError(
            f"Unknown similarity {similarity!r}: use {', '.join(get_args(Similarity))}."
        )
    check_rows(matrix, names, nonzero=similarity == "cosine")
    if similarity != "cosine":
        check_scale(matrix)


def _points(matrix: np.ndarray, similarity: str) -> np.ndarray:
    return unit_rows(matrix) if similarity == "cosine" else matrix.astype(np.float64)


def _all_pairs(matrix: np.ndarray, similarity: str) -> np.ndarray:
    points = _points(matrix, similarity)
    if similarity != "euclidean":
        return points @ points.T
    # A common offset would swamp the distances. Taking off a row keeps whole numbers whole.
    points -= points[0].copy()
    products = points @ points.T
    squares = products.diagonal().copy()
    products *= 2
    products -= squares[:, None] + squares
    # Rounding is here large next to the distance between copies, so copies share one row's cells.
    seen: dict[bytes, int] = {}
    first = [seen.setdefault(point.tobytes(), row) for row, point in enumerate(points)]
    return products if len(seen) == len(points) else products[np.ix_(first, first)]


def _matrix_pays(items: int, triplets: int) -> bool:
    return items**2 <= min(_LARGEST_MATRIX, _CELLS_PER_TRIPLET * triplets)


def _clear_wins(matrix: np.ndarray, triplets: np.ndarray) -> tuple[int, np.ndarray]:
    """How many triplets float32 cosines are enough to win, and those too close for them to call.

    Float32 halves the cost of the product, and keeps the matrix in the processor's cache.
    """
    unit = np.empty(matrix.shape, np.float32)
    for rows in row_blocks(len(matrix), matrix.shape[1], _NUMBERS):
        unit[rows] = unit_rows(matrix[rows])
    cosines = unit @ unit.T
    doubt = _FLOAT32_DOUBT * (2 + matrix.shape[1] ** 0.5)
    won, close = 0, []
    for _, columns in _checked_chunks(triplets, len(matrix)):
        lead, second, third = _three_pairs(cosines, columns)
        lead -= np.maximum(second, third)
        won += int(np.count_nonzero(lead > doubt))
        close.append(columns.compress(np.abs(lead) <= doubt, axis=1))
    return won, np.hstack(close).T


def _exact_credit(matrix: np.ndarray, triplets: np.ndarray, similarity: str) -> np.ndarray:
    """`credit`, from the whole similarity matrix only where that is the cheaper way."""
    if _matrix_pays(len(matrix), len(triplets)):
        return credit(_all_pairs(matrix, similarity), triplets)

    def similar(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if similarity == "euclidean":
            return -np.vecdot(x - y, x - y)
        return np.vecdot(x, y)

    earned = np.empty(len(triplets))
    for rows in row_blocks(len(triplets), matrix.shape[1], _NUMBERS):
        a, b, odd = (_points(matrix[items], similarity) for items in triplets[rows].T)
        earned[rows] = _shares(similar(a, b), similar(a, odd), similar(b, odd))
    return earned


def _three_pairs(similarities: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
    """The similarity of each triplet's chosen pair, and of its other two."""
    a, b, odd = columns
    # The indices were checked already, and `wrap` is the fastest mode.
    pairs = ((a, b), (a, odd), (b, odd))
    return [similarities.take(i * len(similarities) + j, mode="wrap") for i, j in pairs]


def _shares(chosen: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
    """The chosen pair's share of being the most similar of the three."""
    top = np.maximum(chosen, np.maximum(second, third))
    bottom = np.minimum(chosen, np.minimum(second, third))
    tied = top - _TIE * np.maximum(top, -bottom)
    rivals = (second >= tied).view(np.uint8) + (third >= tied).view(np.uint8)
    return (chosen >= tied) / (rivals + 1.0)
