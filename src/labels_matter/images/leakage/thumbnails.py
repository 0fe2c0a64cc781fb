"""What the search for copies keeps of each picture."""

import hashlib
from collections.abc import Iterable

import numpy as np
from PIL import Image
from scipy.fft import dctn

SIDE = 64
SMALL = 24  # Below the smallest store's side, so that no picture is enlarged.


class Thumbnails:
    """Square RGB pictures, with a small thumbnail, a 64-bit DCT hash and a digest of each."""

    def __init__(self, pictures: Iterable[np.ndarray]) -> None:
        self._pictures = list(pictures)
        self.small = np.empty((len(self), SMALL, SMALL, 3), np.uint8)
        self.hashes = np.empty(len(self), np.uint64)
        self.digests = []
        self.first_rows: dict[bytes, int] = {}
        for row, pixels in enumerate(self._pictures):
            self.small[row] = shrunk(pixels, SMALL)
            self.hashes[row] = _hash(self.small[row])
            self.digests.append(hashlib.sha256(pixels.tobytes()).digest())
            self.first_rows.setdefault(self.digests[row], row)
        self.distinct = np.array(list(self.first_rows.values()), int)

    def __len__(self) -> int:
        return len(self._pictures)

    def distances(self, rows: int | np.ndarray, code: np.uint64) -> np.ndarray:
        """In how many bits the hashes of these rows differ from `code`."""
        return np.bitwise_count(self.hashes[rows] ^ code)

    def large(self, row: int) -> np.ndarray:
        """Made when it is needed, since the store is mapped and these would not be."""
        picture = Image.fromarray(self._pictures[row])
        return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def shrunk(picture: np.ndarray, side: int) -> np.ndarray:
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BILINEAR))


def _hash(small: np.ndarray) -> np.uint64:
    low = dctn(np.asarray(Image.fromarray(small).convert("L"), np.float32))[:8, :8].round()
    return np.packbits(low > np.median(low)).view(np.uint64)[0]
