"""Blobs that can be recognised after an image is cropped, resized or mirrored.

In the place of these, OpenCV's SIFT finds fewer zoomed copies (172 of 204 against 185), takes seven
times as long and needs over three times the memory.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.fft import dct
from scipy.ndimage import gaussian_filter1d, map_coordinates

from labels_matter.images.leakage.thumbnails import SIDE, Thumbnails

_MOST = 48  # landmarks kept for each image
_SCALES = 2 ** (np.arange(8) / 3)
_BLURS = np.stack(
    [gaussian_filter1d(np.eye(SIDE, dtype=np.float32), scale, axis=0) for scale in _SCALES]
)
_GREY = np.array([0.3, 0.59, 0.11], np.float32)
_FAINTEST = 1.0  # grey levels
_PATCH = np.linspace(-3.5, 3.5, 7)  # in units of a blob's scale
_WAVES = np.array([(y, x) for y in range(7) for x in range(7) if 0 < y * y + x * x <= 32])
_COSINES = dct(np.eye(7), axis=0, norm="ortho")
# Finer waves weigh more, or the light and shade that all blobs share would decide.
_BASIS = np.array(
    [np.outer(_COSINES[y], _COSINES[x]).ravel() * np.hypot(y, x) for y, x in _WAVES], np.float32
)
_BATCH = 8  # This many images fit in the processor's cache.


@dataclass(frozen=True)
class Landmarks:
    """For each: its image's row, (x, y) from the centre, its scale, and a unit vector."""

    image: np.ndarray
    place: np.ndarray
    scale: np.ndarray
    look: np.ndarray

    def mirrored(self) -> "Landmarks":
        signs = np.where(_WAVES[:, 1] % 2, -1, 1).astype(np.float32)
        return replace(self, place=self.place * [-1, 1], look=self.look * signs)


def landmarks(images: Thumbnails, chosen: np.ndarray) -> Landmarks:
    """The strongest blobs of the images in one or more `chosen` rows."""
    parts = []
    for batch in np.split(chosen, range(_BATCH, len(chosen), _BATCH)):
        grey = np.stack([images.large(row) for row in batch]) @ _GREY
        blurred = _BLURS @ grey[:, None] @ _BLURS.transpose(0, 2, 1)
        image, level, y, x = _blobs(blurred)
        scale = np.interp(level, np.arange(len(_SCALES)), _SCALES)
        rows, columns = ((at[:, None] + scale[:, None] * _PATCH).clip(0, SIDE - 1) for at in (y, x))
        # The blurred images lie below one another, so that one call samples them all.
        rows += SIDE * (image * len(_SCALES) + level.round() - 1)[:, None]
        grid = np.broadcast_arrays(rows[:, :, None], columns[:, None])
        patches = map_coordinates(blurred.reshape(-1, SIDE), grid, order=1)
        look = patches.reshape(-1, len(_PATCH) ** 2) @ _BASIS.T
        look /= np.linalg.norm(look, axis=1, keepdims=True).clip(1e-6)
        parts.append((batch[image], np.column_stack([x, y]) - (SIDE - 1) / 2, scale, look))
    return Landmarks(*map(np.concatenate, zip(*parts, strict=True)))


def _blobs(blurred: np.ndarray) -> tuple[np.ndarray, ...]:
    """(image, level, y, x) of the peaks of the Hessian's determinant, between the samples."""
    across, down = np.diff(blurred, axis=3), np.diff(blurred, axis=2)
    twist = (blurred[..., 2:, :] - blurred[..., :-2, :]) / 4
    strength = np.diff(across[..., 1:-1, :], axis=3) * np.diff(down[..., 1:-1], axis=2)
    strength -= (twist[..., 2:] - twist[..., :-2]) ** 2
    strength *= (_SCALES**4).astype(np.float32)[:, None, None]

    highest = np.maximum(np.maximum(strength[:, :-2], strength[:, 2:]), strength[:, 1:-1])
    highest = np.maximum(np.maximum(highest[:, :, :-2], highest[:, :, 2:]), highest[:, :, 1:-1])
    highest = np.maximum(np.maximum(highest[..., :-2], highest[..., 2:]), highest[..., 1:-1])
    is_peak = strength[:, 1:-1, 1:-1, 1:-1] >= highest.clip(_FAINTEST**2)
    peaks = np.array(np.unravel_index(np.flatnonzero(is_peak), is_peak.shape))
    peaks[1:] += 1
    peaks = peaks[:, np.lexsort((-strength[*peaks], peaks[0]))]
    peaks = peaks[:, np.arange(peaks.shape[1]) - np.searchsorted(peaks[0], peaks[0]) < _MOST]

    exact = []
    for axis, step in enumerate(np.eye(4, dtype=int)[1:, :, None], 1):
        before, at, after = (strength[*(peaks + n * step)] for n in (-1, 0, 1))
        exact.append(peaks[axis] + (after - before) / (4 * at - 2 * (before + after)).clip(1e-6))
    return peaks[0], exact[0], exact[1] + 1, exact[2] + 1
