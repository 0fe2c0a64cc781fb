"""Finding copies of a whole picture that were resized, recompressed, reframed or retouched.

Coarse colours propose a few candidates, and their pixels have to confirm one.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.neighbors import NearestNeighbors

from labels_matter.images.leakage.likeness import (
    cosine,
    detail,
    differ_in_a_spot,
    differ_in_colour,
    errors,
    gradients,
    luma,
)
from labels_matter.images.leakage.overlap import (
    MOST_COPIES,
    Evidence,
    Pose,
    agreement,
    repeats_itself,
)
from labels_matter.images.leakage.thumbnails import SMALL, Thumbnails, shrunk

_COARSE, _FINE = 6, 48  # px
_CANDIDATES = 16
_MOST_BITS = 12  # of the hash's 64
_MOST_COARSE_ERROR = 6  # root mean square, in grey levels
_LEAST_AGREEMENT = 0.65  # Different photographs in Tiny ImageNet reach 0.59.
# What halving or JPEG quality 20 can do to luma and the chromas at each side: so many grey levels,
# and this share of the contrast.
_TOLERANCES = {_COARSE: ((4, 5, 5), (0.1, 0.1, 0.1)), SMALL: ((7, 32, 32), (0.1, 0.3, 0.3))}
# Less than a crop needs, since chance has had no choice of place and zoom.
_LEAST_REFRAMED = Evidence(cosine=0.75, detail=0.5)
_LEAST_RETOUCHED = Evidence(cosine=0.85, detail=0.65)


def near_duplicates(
    pictures: Thumbnails, among: Thumbnails | None = None
) -> Iterator[tuple[int, int]]:
    """(picture, its closest copy) for each picture that has a copy.

    Without `among`, each picture is compared with those before it.
    """
    others = pictures if among is None else among
    if not (pictures and others):
        return
    distinct = others.distinct  # Repeats would crowd out the other candidates.
    search = NearestNeighbors(n_neighbors=min(_CANDIDATES, len(distinct)), algorithm="brute")
    gaps, nearest = search.fit(_coarse(others)[distinct]).kneighbors(_coarse(pictures))
    for row, candidates in enumerate(distinct[nearest]):
        end = row if among is None else len(others)
        if (identical := others.first_rows.get(pictures.digests[row], end)) < end:
            yield row, identical
            continue
        # The hash bears a slight shift, but compression flips many bits of a symmetric picture's.
        alike = others.distances(candidates, pictures.hashes[row]) <= _MOST_BITS
        alike |= gaps[row] <= _MOST_COARSE_ERROR * np.sqrt(3) * _COARSE
        candidates = candidates[alike & ((candidates != row) | (among is not None))]
        if not (candidates < end).any():
            continue
        lookalikes = _lookalikes(pictures.small[row], others.small, candidates)
        rare = len(candidates) <= MOST_COPIES
        ways = (_resampled, _reframed, _retouched) if rare else (_resampled,)
        for copy in [one for one in lookalikes if one < end][:MOST_COPIES]:
            if any(way(pictures, row, others, copy) for way in ways):
                yield row, copy
                break


def _coarse(pictures: Thumbnails) -> np.ndarray:
    block = SMALL // _COARSE
    blocks = pictures.small.reshape(-1, _COARSE, block, _COARSE, block, 3)
    return blocks.mean(axis=(2, 4)).reshape(len(blocks), -1)


def _lookalikes(picture: np.ndarray, others: np.ndarray, candidates: np.ndarray) -> list[int]:
    """The candidates whose gradients agree with the picture's, the least different first."""
    gaps = np.square(others[candidates].astype(np.int32) - picture).sum(axis=(1, 2, 3))
    ordered = candidates[np.lexsort((candidates, gaps))]
    ours = gradients(picture)
    agree = [cosine(ours, theirs) >= _LEAST_AGREEMENT for theirs in gradients(others[ordered])]
    return ordered[agree].tolist()


def _resampled(pictures: Thumbnails, row: int, others: Thumbnails, copy: int) -> bool:
    """Whether resizing and compression explain how the two differ."""
    for side, (levels, share) in _TOLERANCES.items():
        pair = shrunk(pictures.small[row], side), shrunk(others.small[copy], side)
        difference, contrast = errors(*pair, 5)
        if (difference > levels + share * contrast).any():
            return False
    pair = shrunk(pictures.large(row), _FINE), shrunk(others.large(copy), _FINE)
    return not (differ_in_a_spot(*pair) or differ_in_colour(*pair))


def _retouched(pictures: Thumbnails, row: int, others: Thumbnails, copy: int) -> bool:
    """Whether two lookalikes are one photograph, with another tone or a watermark.

    Objects on one background differ in the same way, but then more pictures have that background.
    """
    other = others.small[copy]
    ours, theirs = (gradients(luma(one)) for one in (pictures.small[row], other))
    least = _LEAST_RETOUCHED
    if cosine(ours, theirs) < least.cosine or detail(ours, theirs) < least.detail:
        return False
    bits = pictures.distances(pictures.distinct, pictures.hashes[row])
    nearest = pictures.distinct[np.argsort(bits, kind="stable")[:_CANDIDATES]]
    sharing = len(_lookalikes(other, pictures.small, nearest))
    return sharing <= MOST_COPIES and not repeats_itself(ours)


def _reframed(pictures: Thumbnails, row: int, others: Thumbnails, copy: int) -> bool:
    pair = pictures.large(row), others.large(copy)
    return agreement(*pair, Pose(1, np.zeros(2)), _LEAST_REFRAMED) > 0
