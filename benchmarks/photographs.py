"""Folders of JPEG files to train on: the toy pictures, with a photograph's size and grain."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from labels_matter.images.sources.toy import ToyClass
from labels_matter.images.sources.toy_drawing import draw

GROUPS, MEMBERS = 10, 3
CATEGORIES = {f"c{g}{m}": ToyClass(g, m) for g in range(GROUPS) for m in range(MEMBERS)}


def write_photographs(folder: Path, part: str, each: int, size: tuple[int, int]) -> None:
    """Write `folder/<category>/<number>.jpg`."""
    grain = np.random.default_rng(0).normal(0, 8, (size[1], size[0], 3)).astype(np.int16)
    for name, toy in CATEGORIES.items():
        (folder / name).mkdir(parents=True)
        for number in range(each):
            png = io.BytesIO(draw(toy, part, number))
            drawn = Image.open(png).resize(size, Image.Resampling.BICUBIC)
            pixels = np.asarray(drawn) + np.roll(grain, number, axis=0)
            picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
            picture.save(folder / name / f"{number:05}.jpg", quality=90)


def write_taxonomy(path: Path) -> None:
    path.write_text("basic,superordinate\n" + "".join(f"{c},g{c[1]}\n" for c in CATEGORIES))
