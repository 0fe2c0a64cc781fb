"""Decoding a source's images, once, into an image store."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from tqdm import tqdm

from labels_matter.common.errors import InputError
from labels_matter.images.decoding import fit_image
from labels_matter.images.sources.source import Entry, Source, list_entries
from labels_matter.io.files import written_aside

_BATCH = 32
_Decoded = tuple[np.ndarray, list[str]]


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
    for pixels, more in _decoded(entries, side, threads):
        faults += more
        if not faults:
            yield pixels
    if faults:
        raise InputError(
            f"{len(faults)} of {len(entries)} images in {place} cannot be decoded. "
            "Replace or remove them:\n  " + "\n  ".join(faults)
        )


def _decoded(entries: Sequence[Entry], side: int, threads: int) -> Iterator[_Decoded]:
    """Decode batches on threads and yield them in order. Only a few are in memory at a time."""
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[_Decoded]] = deque()
        for start in range(0, len(entries), _BATCH):
            waiting.append(pool.submit(_decode, entries[start : start + _BATCH], side))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _decode(entries: Sequence[Entry], side: int) -> _Decoded:
    pixels = np.zeros((len(entries), side, side, 3), np.uint8)
    faults = []
    for row, entry in enumerate(entries):
        try:
            pixels[row] = fit_image(entry.read(), side)
        except InputError as error:
            faults.append(f"{entry.image}: {error}")
    return pixels, faults
