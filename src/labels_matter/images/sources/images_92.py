"""The 92 pictures of Kriegeskorte et al. (2008), from the paper's MATLAB file."""

import io
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from labels_matter.images.sources.source import Entry
from labels_matter.io.matlab import item_ids, read_structs


def entries_92(path: Path) -> list[Entry]:
    pictures = read_structs(path, "stimuli_92objs", "image")
    return [
        Entry(item, item, partial(_png, pixels))
        for item, pixels in zip(item_ids(len(pictures)), pictures, strict=True)
    ]


def _png(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()
