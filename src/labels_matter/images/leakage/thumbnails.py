"""What the search for copies keeps of each image."""

import hashlib
from collections.abc import Iterable

import numpy as np
from PIL import Image
from scipy.fft import dctn

SIDE = 64
SMALL = 24  # Below the smallest store's side, so that no image is enlarged.


class Thumbnails:
    """Square RGB images, with a small thumbnail, a 64-bit DCT hash and a digest of each."""

    def __init__(self, images: Iterable[np.ndarray]) -> None:
        self._images = list(images)
        self.small = np.empty((len(self), SMALL, SMALL, 3), np.uint8)
        self.hashes = np.empty(len(self), np.uint64)
        self.digests = []
        self.first_rows: dict[bytes, int] = {}
        for row, pixels in enumerate(self._images):
            self.small[row] = shrunk(pixels, SMALL)
            self.hashes[row] = _hash(self.small[row])
            self.digests.append(hashlib.sha256(pixels.tobytes()).digest())
            self.first_rows.setdefault(self.digests[row], row)
        self.distinct = np.array(list(self.first_rows.values()), int)

    def __len__(self) -> int:
        return len(self._images)

    def distances(self, rows: int | np.ndarray, code: np.uint64) -> np.ndarray:
        """In how many bits the hashes of these rows differ from `code`."""
        return np.bitwise_count(self.hashes[rows] ^ code)

    def large(self, row: int) -> np.ndarray:
        """The image at SIDE px. It is made on demand, since keeping all would fill the memory."""
        image = Image.fromarray(self._images[row])
        return np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def shrunk(image: np.ndarray, side: int) -> np.ndarray:
    return np.asarray(Image.fromarray(image).resize((side, side), Image.Resampling.BILINEAR))


def _hash(small: np.ndarray) -> np.uint64:
    low = dctn(np.asarray(Image.fromarray(small).convert("L"), np.float32))[:8, :8].round()
    return np.packbits(low > np.median(low)).view(np.uint64)[0]
