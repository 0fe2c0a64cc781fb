"""Features of one picture or any folder of them, decoded and read as a study's own are."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import torch

from labels_matter.common.errors import InputError
from labels_matter.images.build_store import decode_all
from labels_matter.images.sources.folders import walk
from labels_matter.images.sources.source import Entry, read_bytes
from labels_matter.io.features import read_provenance, write_features
from labels_matter.models.kernels import require_kernels
from labels_matter.models.reader import Reader


def extract_folder(weights: Path, folder: Path, output: Path) -> int:
    """Write a feature file, and return its number of rows."""
    if output.suffix.lower() not in (".h5", ".hdf5"):
        raise InputError(f"The output should be an .h5 file, and it is {output}.")
    if h5py.is_hdf5(output) and not _is_extracted(output):
        raise InputError(
            f"{output} exists, and `extract` did not write it. It may be a study's own, so it is "
            "not replaced. Choose another name."
        )
    entries = _entries(folder)
    require_kernels()
    threads = torch.get_num_threads()
    reader = Reader(weights, threads)
    blocks = (
        block
        for pixels in decode_all(
            entries, reader.network.blueprint.stored_size, threads, str(folder)
        )
        for block in reader.blocks(reader.batches(pixels, np.arange(len(pixels))))
    )
    image, basic = [e.image for e in entries], [e.category for e in entries]
    write_features(output, blocks, image, basic, reader.provenance)
    return len(entries)


def _is_extracted(path: Path) -> bool:
    """A study's own features also record its store of `images`."""
    provenance = read_provenance(path)
    return "labels_matter" in provenance and "images" not in provenance


def _entries(folder: Path) -> Sequence[Entry]:
    """An image's category is its folder's name, or its folder's path if two share the name."""
    root, found = (folder.parent, [folder.name]) if folder.is_file() else (folder, walk(folder))
    files = {unicodedata.normalize("NFC", name): root / name for name in found}
    if not files:
        raise InputError(f"{folder} holds no pictures.")
    parents = {image: image.rpartition("/")[0] for image in sorted(files)}
    names = {parent: parent.rpartition("/")[2] for parent in parents.values()}
    uses = Counter(names.values())
    return [
        Entry(
            image,
            names[parent] if uses[names[parent]] == 1 else parent,
            partial(read_bytes, files[image]),
        )
        for image, parent in parents.items()
    ]
