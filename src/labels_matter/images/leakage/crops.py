"""Finding copies of a photograph that were cropped differently, or mirrored.

Landmarks that look alike propose how two images overlap. Their pixels then have to confirm it.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from labels_matter.images.leakage.landmarks import Landmarks, landmarks
from labels_matter.images.leakage.overlap import MOST_COPIES, Agreement, Pose, agreement
from labels_matter.images.leakage.thumbnails import Thumbnails

_NEIGHBOURS = 6  # The farthest of these gives the likeness that chance alone produces.
_SLACK = 10  # A copy's landmark is so much nearer than the others that a rough search finds it.
_LEAST_MATCHES = 3
_COMMON = 0.95  # A landmark is common if all its neighbours have this cosine.
_LEAST = Agreement(cosine=0.8, detail=0.65)
_BATCH = 1000  # images looked up at once


def recropped(images: Thumbnails, among: Thumbnails) -> Iterator[tuple[int, int]]:
    """(image, its closest copy) for each image that overlaps one of `among`."""
    if not among:
        return
    known = _thinned(landmarks(among, among.distinct))
    tree, count = KDTree(known.look, leafsize=32), len(images)
    for start in range(0, count, _BATCH):
        marks = landmarks(images, np.arange(start, min(start + _BATCH, count)))
        proposed, templated = defaultdict(list), np.zeros(count, bool)
        for direction, found in ((1, marks), (-1, marks.mirrored())):
            distances, nearest = tree.query(found.look, _NEIGHBOURS, eps=_SLACK)
            cosines = 1 - distances**2 / 2
            votes = np.where(cosines[:, -1] > _COMMON, 1, -1)
            templated |= np.bincount(found.image, votes, count) > 0
            for row, copy, pose in _proposals(found, known, nearest, cosines):
                proposed[row].append((direction, copy, pose))
        for row, options in sorted(proposed.items()):
            if templated[row] or len({copy for _, copy, _ in options}) > MOST_COPIES:
                continue
            image = images.large(row)
            scores = [
                agreement(image[:, ::direction], among.large(copy), pose, _LEAST)
                for direction, copy, pose in options
            ]
            if any(scores):
                yield row, options[np.argmax(scores)][1]


def _thinned(marks: Landmarks) -> Landmarks:
    """Keep only a few of each identical landmark, since a k-d tree would scan them all."""
    keys = pd.util.hash_pandas_object(pd.DataFrame(marks.look, copy=False), index=False)
    kept = (keys.groupby(keys, sort=False).cumcount() < _NEIGHBOURS).to_numpy()
    if kept.all():
        return marks
    return Landmarks(marks.image[kept], marks.place[kept], marks.scale[kept], marks.look[kept])


def _proposals(
    marks: Landmarks, known: Landmarks, nearest: np.ndarray, cosines: np.ndarray
) -> Iterator[tuple[int, int, Pose]]:
    """The pairs of images that have several landmarks in common, in one arrangement."""
    # Lowe's ratio test. The 0.01 keeps rounding from choosing among equal landmarks.
    ours, rank = np.nonzero(1.01 - cosines < 0.6 * (1 - cosines[:, -1:]))
    theirs = nearest[ours, rank]
    pairs = pd.DataFrame({"row": marks.image[ours], "copy": known.image[theirs]})
    for (row, copy), matches in pairs.groupby(["row", "copy"]).indices.items():
        if len(matches) >= _LEAST_MATCHES:
            a, b = ours[matches], theirs[matches]
            if pose := _pose(marks.place[a], known.place[b], known.scale[b] / marks.scale[a]):
                yield int(row), int(copy), pose


def _pose(ours: np.ndarray, theirs: np.ndarray, zooms: np.ndarray) -> Pose | None:
    """The zoom and shift on which most matches agree, if enough do."""
    moves = ours[:, None] - ours
    errors = np.linalg.norm(theirs[:, None] - theirs - zooms[:, None, None] * moves, axis=2)
    # A blob's place is known to about a pixel, and its scale to about a tenth.
    agree = errors < 2 + 0.1 * np.linalg.norm(moves, axis=2)
    agree &= np.abs(np.log(zooms[:, None] / zooms)) < 0.25
    chosen = agree[agree.sum(axis=1).argmax()]
    if chosen.sum() < _LEAST_MATCHES:
        return None
    ours, theirs = ours[chosen], theirs[chosen]
    zoom = np.sqrt(theirs.var(axis=0).sum() / max(ours.var(axis=0).sum(), 1e-6))
    return Pose(zoom, theirs.mean(axis=0) - zoom * ours.mean(axis=0))
