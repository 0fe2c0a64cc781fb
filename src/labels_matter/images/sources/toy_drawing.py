"""Drawing the toy images: a coloured outline, moved, scaled and tilted, amid clutter."""

import colorsys

import numpy as np
from PIL import Image, ImageDraw

from labels_matter.images.decoding import encode
from labels_matter.images.sources.toy import ToyClass

_SIDE = 64
_GOLDEN = 0.381966  # Steps of this many turns keep any number of hues apart.
# Corners, the radius of every second one, and the height for a width of 1.
_OUTLINES = (
    *((24, 1.0, 1.0), (8, 0.35, 1.0), (3, 1.0, 1.0), (24, 1.0, 0.35)),
    *((4, 1.0, 1.0), (12, 0.5, 1.0), (24, 1.0, 2.8), (6, 0.25, 1.0)),
)


def draw(toy: ToyClass, part: str, number: int) -> bytes:
    """A PNG, the same for the same arguments."""
    rng = np.random.default_rng([*toy, int(part == "train"), number])
    shades = rng.normal(70, 18, (5, 5, 1)) + rng.normal(0, 6, (5, 5, 3))
    background = Image.fromarray(shades.clip(0, 255).astype(np.uint8))
    canvas = background.resize((2 * _SIDE, 2 * _SIDE), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(canvas)

    radius = rng.uniform(0.62, 0.85) * _SIDE
    centre = _SIDE * (1 + rng.uniform(-0.18, 0.18, 2))
    outline = _outline(toy.member, rng.normal(0, 0.15))
    hue = toy.colour * _GOLDEN + rng.normal(0, 0.035)
    pen.polygon((centre + radius * outline).ravel().tolist(), _colour(hue, rng))
    if toy.member >= len(_OUTLINES):
        pen.circle(centre.tolist(), 0.22 * radius, "black")
    for _ in range(4):
        spot = rng.uniform(0, 2 * _SIDE, 2).tolist()
        pen.circle(spot, rng.uniform(0.06, 0.14) * _SIDE, _colour(rng.random(), rng))

    return encode(np.asarray(canvas.reduce(2)), "PNG", compress_level=1)


def _outline(number: int, tilt: float) -> np.ndarray:
    corners, inner, height = _OUTLINES[number % len(_OUTLINES)]
    angles = 2 * np.pi * np.arange(corners) / corners
    points = np.resize([1, inner], corners) * (np.sin(angles) - 1j * height * np.cos(angles))
    points *= np.exp(1j * tilt) / max(1, height)
    return np.column_stack([points.real, points.imag])


def _colour(hue: float, rng: np.random.Generator) -> tuple[int, ...]:
    rgb = colorsys.hsv_to_rgb(hue % 1, rng.uniform(0.55, 0.95), rng.uniform(0.75, 1))
    return tuple(round(255 * channel) for channel in rgb)
