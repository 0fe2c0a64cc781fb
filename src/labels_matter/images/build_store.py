"""Decoding a source's images, once, into an image store."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import h5py
import numpy as np
from tqdm import tqdm

from labels_matter.common.errors import InputError
from labels_matter.images.decoding import fit_image
from labels_matter.images.sources.source import Entry, Source, list_entries
from labels_matter.io.files import written_aside

_BATCH = 32


def build_store(source: Source, side: int, output: Path, threads: int) -> None:
    """Write the store that `open_store` reads, or list every image that cannot be decoded."""
    entries = list_entries(source)
    with (
        written_aside(output) as aside,
        h5py.File(aside, "w", locking=False) as file,
        tqdm(desc="Decoding", total=len(entries), unit=" images", disable=None) as progress,
    ):
        ids = {"image": [e.image for e in entries], "category": [e.category for e in entries]}
        for name, values in ids.items():
            file.create_dataset(name, data=values, dtype=h5py.string_dtype())
        # Contiguous and uncompressed, so that readers can map it.
        stored = file.create_dataset("pixels", (len(entries), side, side, 3), np.uint8)
        digest = hashlib.sha256(json.dumps(ids).encode())
        for number, pixels in enumerate(decode_all(entries, side, threads, source.place)):
            stored[number * _BATCH : number * _BATCH + len(pixels)] = pixels
            digest.update(pixels.data)
            progress.update(len(pixels))
        file.attrs["digest"] = digest.hexdigest()[:16]


def decode_all(
    entries: Sequence[Entry], side: int, threads: int, place: str
) -> Iterator[np.ndarray]:
    """Batches of pixels, in order. After a bad image, the rest are tried, to list them all."""
    faults: list[str] = []
    with ThreadPoolExecutor(threads) as pool:
        starts = range(0, len(entries), _BATCH)
        jobs = (pool.submit(_decode, entries[start : start + _BATCH], side) for start in starts)
        ahead = deque(islice(jobs, 2 * threads))  # Only these batches are in memory at a time.
        while ahead:
            pixels, more = ahead.popleft().result()
            ahead += islice(jobs, 1)
            faults += more
            if not faults:
                yield pixels
    if faults:
        raise InputError(
            f"{len(faults)} of {len(entries)} images in {place} cannot be decoded. "
            "Replace or remove them:\n  " + "\n  ".join(faults)
        )


def _decode(entries: Sequence[Entry], side: int) -> tuple[np.ndarray, list[str]]:
    pixels = np.zeros((len(entries), side, side, 3), np.uint8)
    faults = []
    for row, entry in enumerate(entries):
        try:
            pixels[row] = fit_image(entry.read(), side)
        except InputError as error:
            faults.append(f"{entry.image}: {error}")
    return pixels, faults
