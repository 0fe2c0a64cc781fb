"""Files on the page: images as data addresses, so that it stands alone, and links to the rest."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PIL import Image

from labels_matter.images.exemplars import find_exemplars
from labels_matter.images.selection import Selection
from labels_matter.report.figure_index import FigureEntry
from labels_matter.study.taxonomy import Taxonomy

_THUMBNAIL = 160
# Two thirds of a figure's 300 dots to the inch: sharp on a dense screen, and fair in print.
_FIGURE_SCALE = 2 / 3
# For each kind of thing, its folders in order of preference, and the formats in each.
_PLACES = {
    "table": {
        "tables/paper": {"csv": "CSV", "md": "Markdown", "tex": "LaTeX"},
        "tables": {"csv": "CSV"},
    },
    "figure": {folder: {"png": "PNG", "pdf": "PDF"} for folder in ("figures", "simulation")},
}


class Embedded(NamedTuple):
    address: str
    width: int
    height: int


def _embedded(image: Image.Image, quality: int) -> Embedded:
    data = io.BytesIO()
    image.save(data, "WEBP", quality=quality, method=1)
    encoded = base64.b64encode(data.getvalue()).decode()
    return Embedded(f"data:image/webp;base64,{encoded}", *image.size)


def figure_image(folder: Path, entry: FigureEntry) -> Embedded:
    with Image.open(folder / f"{entry.name}.png") as image:
        size = round(image.width * _FIGURE_SCALE), round(image.height * _FIGURE_SCALE)
        return _embedded(image.convert("RGB").resize(size, Image.Resampling.HAMMING), quality=85)


def category_images(
    test_images: Selection, taxonomy: Taxonomy, wanted: Iterable[str]
) -> dict[str, Embedded]:
    """Each wanted category's exemplar if the taxonomy names them, or else its first test image."""
    images = test_images.open()
    basic = images.basic.tolist()
    if "exemplar" in taxonomy.ids:
        found = find_exemplars(taxonomy, images.image.tolist(), basic)
    else:
        found = [basic.index(name) for name in taxonomy.basic]
    rows = dict(zip(taxonomy.basic, images.rows[found], strict=True))
    embedded = {}
    for name in wanted:
        image = Image.fromarray(images.store.pixels[rows[name]])
        image.thumbnail((_THUMBNAIL, _THUMBNAIL))
        embedded[name] = _embedded(image, quality=95)
    return embedded


def links(results: Path, kind: str, name: str) -> dict[str, str]:
    """The address of each format of a table or a figure, by the format's name."""
    for folder, formats in _PLACES[kind].items():
        files = {called: f"{folder}/{name}.{suffix}" for suffix, called in formats.items()}
        if all((results / file).is_file() for file in files.values()):
            return {called: quote(file) for called, file in files.items()}
    return {}
