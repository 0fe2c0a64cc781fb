"""Finding copies of a whole image that were resized, recompressed, reframed or retouched.

Coarse colours propose a few candidates, and their pixels have to confirm one.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.neighbors import NearestNeighbors

from labels_matter.images.leakage import likeness, overlap
from labels_matter.images.leakage.likeness import cosine, gradients
from labels_matter.images.leakage.overlap import MOST_COPIES, Agreement, Pose
from labels_matter.images.leakage.thumbnails import SMALL, Thumbnails, shrunk

_COARSE, _FINE = 6, 48  # px
_CANDIDATES = 16
_MOST_BITS = 12  # of the hash's 64
_MOST_COARSE_ERROR = 6  # root mean square, in grey levels
_LEAST_AGREEMENT = 0.65  # Different photographs in Tiny ImageNet reach 0.59.
# What halving or JPEG quality 20 can do to luma and the chromas at each side: so many grey levels,
# and this share of the contrast.
_TOLERANCES = {_COARSE: ((4, 5, 5), (0.1, 0.1, 0.1)), SMALL: ((7, 32, 32), (0.1, 0.3, 0.3))}
# This is less than a crop needs: with no search over place and zoom, chance matches are rarer.
_LEAST_REFRAMED = Agreement(cosine=0.75, detail=0.5)
_LEAST_RETOUCHED = Agreement(cosine=0.85, detail=0.65)


def near_duplicates(
    images: Thumbnails, among: Thumbnails | None = None
) -> Iterator[tuple[int, int]]:
    """(image, its closest copy) for each image that has a copy.

    Without `among`, each image is compared with those before it.
    """
    others = images if among is None else among
    if not (images and others):
        return
    distinct = others.distinct  # Repeats would crowd out the other candidates.
    search = NearestNeighbors(n_neighbors=min(_CANDIDATES, len(distinct)), algorithm="brute")
    gaps, nearest = search.fit(_coarse(others)[distinct]).kneighbors(_coarse(images))
    for row, candidates in enumerate(distinct[nearest]):
        end = row if among is None else len(others)
        if (identical := others.first_rows.get(images.digests[row], end)) < end:
            yield row, identical
            continue
        # The hash survives a slight shift. The coarse colours serve for symmetric images, whose
        # hashes change much under compression.
        alike = others.distances(candidates, images.hashes[row]) <= _MOST_BITS
        alike |= gaps[row] <= _MOST_COARSE_ERROR * np.sqrt(3) * _COARSE
        candidates = candidates[alike & ((candidates != row) | (among is not None))]
        if not (candidates < end).any():
            continue
        lookalikes = _lookalikes(images.small[row], others.small, candidates)
        rare = len(candidates) <= MOST_COPIES
        ways = (_resampled, _reframed, _retouched) if rare else (_resampled,)
        for copy in [one for one in lookalikes if one < end][:MOST_COPIES]:
            if any(way(images, row, others, copy) for way in ways):
                yield row, copy
                break


def _coarse(images: Thumbnails) -> np.ndarray:
    block = SMALL // _COARSE
    blocks = images.small.reshape(-1, _COARSE, block, _COARSE, block, 3)
    return blocks.mean(axis=(2, 4)).reshape(len(blocks), -1)


def _lookalikes(image: np.ndarray, others: np.ndarray, candidates: np.ndarray) -> list[int]:
    """The candidates whose gradients agree with the image's, the least different first."""
    gaps = np.square(others[candidates].astype(np.int32) - image).sum(axis=(1, 2, 3))
    ordered = candidates[np.lexsort((candidates, gaps))]
    ours = gradients(image)
    agree = [cosine(ours, theirs) >= _LEAST_AGREEMENT for theirs in gradients(others[ordered])]
    return ordered[agree].tolist()


def _resampled(images: Thumbnails, row: int, others: Thumbnails, copy: int) -> bool:
    """Whether resizing and compression explain how the two differ."""
    for side, (levels, share) in _TOLERANCES.items():
        pair = shrunk(images.small[row], side), shrunk(others.small[copy], side)
        difference, contrast = likeness.errors(*pair, 5)
        if (difference > levels + share * contrast).any():
            return False
    pair = shrunk(images.large(row), _FINE), shrunk(others.large(copy), _FINE)
    return not (likeness.differ_in_a_spot(*pair) or likeness.differ_in_colour(*pair))


def _retouched(images: Thumbnails, row: int, others: Thumbnails, copy: int) -> bool:
    """Whether two lookalikes are one photograph, with another tone or a watermark.

    Objects on one background differ in the same way, but then more images have that background.
    """
    other = others.small[copy]
    ours, theirs = (gradients(likeness.luma(one)) for one in (images.small[row], other))
    least = _LEAST_RETOUCHED
    if cosine(ours, theirs) < least.cosine or likeness.detail(ours, theirs) < least.detail:
        return False
    bits = images.distances(images.distinct, images.hashes[row])
    nearest = images.distinct[np.argsort(bits, kind="stable")[:_CANDIDATES]]
    sharing = len(_lookalikes(other, images.small, nearest))
    return sharing <= MOST_COPIES and not overlap.repeats_itself(ours)


def _reframed(images: Thumbnails, row: int, others: Thumbnails, copy: int) -> bool:
    pair = images.large(row), others.large(copy)
    return overlap.agreement(*pair, Pose(1, np.zeros(2)), _LEAST_REFRAMED) > 0
