"""The list of a study's figures, with their captions, from which the page shows them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from labels_matter.io.files import write_text

_INDEX = "captions.json"
MODELS = "models.json"  # the names of the models, so that a figure can be drawn again
OPENING = "answer"  # the figure that the page opens with


class FigureEntry(NamedTuple):
    """`name` is the stem of its files, and `alt` says what it shows to one who cannot see it.

    `undrawn` holds the characters that it shows as boxes, for want of a font.
    """

    name: str
    title: str
    caption: str
    alt: str
    undrawn: str = ""


Figures = Iterator[tuple[FigureEntry, Figure]]


def write_index(entries: list[FigureEntry], folder: Path) -> None:
    listed = [entry._asdict() for entry in entries]
    write_text(folder / _INDEX, json.dumps(listed, ensure_ascii=False, indent=2) + "\n")


def read_index(folder: Path) -> list[FigureEntry]:
    return [FigureEntry(**entry) for entry in json.loads((folder / _INDEX).read_bytes())]
