"""Comparing two RGB images that lie exactly on one another."""

import numpy as np
from scipy.ndimage import morphological_gradient, uniform_filter

_NOISE = 6.0  # Gradients of fewer grey levels than this are mostly compression's.
_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)
_SPOT = np.array([10, 15, 15])  # times the error that is usual in the pair


def luma(image: np.ndarray) -> np.ndarray:
    return image @ _YCBCR[:1].T


def gradients(images: np.ndarray) -> np.ndarray:
    """The gradients of an image or a stack, capped so that one strong edge cannot dominate."""
    levels = images.astype(np.float32)
    steps = np.diff(levels, axis=-3)[..., 1:, :], np.diff(levels, axis=-2)[..., 1:, :, :]
    return np.tanh(np.concatenate(steps, axis=-1) / _NOISE)


def cosine(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The cosine of two images' gradients. It is 0 if one is flat."""
    return float(np.vdot(ours, theirs) / max(np.linalg.norm(ours) * np.linalg.norm(theirs), 1e-6))


def detail(ours: np.ndarray, theirs: np.ndarray) -> float:
    """From two images' gradients, the share of their area in which neither is plain."""
    energy = np.minimum((ours**2).mean(axis=2), (theirs**2).mean(axis=2))
    return float(np.mean(uniform_filter(energy, 3) > 0.05))


def errors(ours: np.ndarray, theirs: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Their difference and the contrast around each pixel, in JPEG's luma and two chromas.

    Resizing and compression err most where the contrast is high, and more in chroma than in luma.
    """
    a, b = ours @ _YCBCR.T, theirs @ _YCBCR.T
    return np.abs(a - b), morphological_gradient((a + b) / 2, (window, window, 1))


def differ_in_colour(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether a change of colour or contrast explains nearly all of a difference that shows."""
    difference = (ours.astype(float) - theirs).reshape(-1, 3)
    shades = np.column_stack([theirs.mean(axis=2).ravel(), np.ones(len(difference))])
    explained = shades @ np.linalg.lstsq(shades, difference)[0]
    return bool(np.abs(explained).max() > 3 and np.sum(explained**2) > 0.95 * np.sum(difference**2))


def differ_in_a_spot(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether one place differs far more than the rest, as it does for two different objects."""
    difference, contrast = errors(ours, theirs, 7)
    # The usual error is a quantile, so that the spot does not raise it. It is weighted by
    # contrast, so that a plain background does not lower it.
    shares, weights = (one.reshape(-1, 3) for one in (difference / (contrast + 10), contrast + 1))
    usual = np.quantile(shares, 0.8, axis=0, weights=weights, method="inverted_cdf")
    usual[1:] = usual.max()
    return bool((difference > 2 + _SPOT * usual * (contrast + 40)).any())
