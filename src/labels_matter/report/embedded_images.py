"""Pictures as data addresses, so that the page needs no other file."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from labels_matter.images.exemplars import find_exemplars
from labels_matter.images.selection import Selection
from labels_matter.study.taxonomy import Taxonomy

_THUMBNAIL = 160
# Two thirds of a figure's 300 dots to the inch: sharp on a dense screen, and fair in print.
_FIGURE_SCALE = 2 / 3


class Picture(NamedTuple):
    address: str
    width: int
    height: int


def _embedded(image: Image.Image, quality: int) -> Picture:
    data = io.BytesIO()
    image.save(data, "WEBP", quality=quality, method=1)
    return Picture(
        f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}", *image.size
    )


def figure_picture(path: Path) -> Picture:
    with Image.open(path) as image:
        size = round(image.width * _FIGURE_SCALE), round(image.height * _FIGURE_SCALE)
        return _embedded(image.convert("RGB").resize(size, Image.Resampling.HAMMING), quality=85)


def category_pictures(
    test_images: Selection, taxonomy: Taxonomy, wanted: Iterable[str]
) -> dict[str, Picture]:
    """Each wanted category's exemplar if the taxonomy names them, or else its first test image."""
    images = test_images.open()
    basic = images.basic.tolist()
    if "exemplar" in taxonomy.ids:
        found = find_exemplars(taxonomy, images.image.tolist(), basic)
    else:
        found = [basic.index(name) for name in taxonomy.basic]
    rows = dict(zip(taxonomy.basic, images.rows[found], strict=True))
    pictures = {}
    for name in wanted:
        image = Image.fromarray(images.store.pixels[rows[name]])
        image.thumbnail((_THUMBNAIL, _THUMBNAIL))
        pictures[name] = _embedded(image, quality=95)
    return pictures
