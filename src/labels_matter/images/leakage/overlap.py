"""Whether two images show the same photograph where they overlap."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter
from scipy.signal import fftconvolve

from labels_matter.images.leakage.likeness import cosine, detail, differ_in_a_spot, gradients

# If more images than this match, they share a background or a template and are not copies.
MOST_COPIES = 3
_LEAST_OVERLAP = 0.2  # of the wider view's area
_MOST_DIFFERENCE = 30  # grey levels
_MOST_REPETITION = 0.5
_COARSENING = 1.5  # Overlaps are shrunk by this, to hide differences in resampling.
_REFINEMENTS = 3


class Pose(NamedTuple):
    """A point p of one image is at `zoom * p + shift` in the other, in px from the centres."""

    zoom: float
    shift: np.ndarray


class Agreement(NamedTuple):
    """The cosine of the overlap's gradients, and the share of its area that has detail."""

    cosine: float
    detail: float


def agreement(image: np.ndarray, other: np.ndarray, pose: Pose, least: Agreement) -> float:
    """The cosine of their gradients once `pose` is refined, or 0 if they are not two crops."""
    half = len(image) / 2
    for step in range(_REFINEMENTS + 1):
        zoom, shift = pose
        box = np.array([shift - zoom * half, shift + zoom * half]).clip(-half, half)
        size = (box[1] - box[0]) / max(zoom, 1)
        if zoom <= 0 or size.prod() < _LEAST_OVERLAP * (2 * half) ** 2:
            return 0
        width, height = (size / _COARSENING).round().astype(int).tolist()
        ours = _cut(image, (box - shift) / zoom, width, height)
        theirs = _cut(other, box, width, height)
        if step < _REFINEMENTS:
            pose = _refined(pose, box, ours.mean(axis=2), theirs.mean(axis=2))
    return _compare(ours, theirs, least)


def _cut(image: np.ndarray, box: np.ndarray, width: int, height: int) -> np.ndarray:
    corners = tuple((box + len(image) / 2).clip(0, len(image)).ravel())
    part = Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR, corners)
    return np.asarray(part, np.float32)


def _refined(pose: Pose, box: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> Pose:
    """A step of Lucas and Kanade's alignment, which allows for contrast and brightness."""
    pixel = (box[1] - box[0]) / ours.shape[::-1]
    y, x = np.indices(ours.shape) + 0.5
    x, y = box[0, 0] + x * pixel[0], box[0, 1] + y * pixel[1]
    mean = (ours + theirs) / 2
    down, across = np.gradient(mean, pixel[1], pixel[0])
    effects = np.stack([across, down, across * x + down * y, mean, np.ones_like(mean)])
    step = np.linalg.lstsq(effects.reshape(5, -1).T, (ours - theirs).ravel())[0]
    return Pose(pose.zoom * (1 + step[2]), pose.shift * (1 + step[2]) + step[:2])


def _compare(ours: np.ndarray, theirs: np.ndarray, least: Agreement) -> float:
    a, b = gradients(ours), gradients(theirs)
    theirs = theirs + np.median(ours - theirs, axis=(0, 1))
    same = (
        (score := cosine(a, b)) >= least.cosine
        # Without this, any two drawings of one shape on a plain background would match.
        and detail(a, b) >= least.detail
        # Different objects on one background differ in one spot.
        and uniform_filter(np.abs(ours - theirs).max(axis=2), 3).max() <= _MOST_DIFFERENCE
        # The rim is left out, since only one of the two was resampled with what lies beyond it.
        and not differ_in_a_spot(ours[1:-1, 1:-1], theirs[1:-1, 1:-1])
        # Without this, any two regular patterns, such as gratings, would match.
        and not repeats_itself(a)
    )
    return score if same else 0


def repeats_itself(steps: np.ndarray) -> bool:
    """Whether gradients correlate well with themselves, moved by more than 3 px."""
    centred = steps - steps.mean(axis=(0, 1))
    moved = fftconvolve(centred, centred[::-1, ::-1], axes=(0, 1)).sum(axis=2)
    y, x = np.array(moved.shape) // 2
    unmoved = moved[y, x]
    moved[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = 0
    return bool(moved.max() > _MOST_REPETITION * max(unmoved, 1e-6))
