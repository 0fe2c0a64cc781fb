"""What every image source is made of."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from labels_matter.common.errors import InputError
from labels_matter.io.assets import Asset

MAX_FILE_BYTES = 512 << 20

# Some of these cannot be decoded. They count as pictures so that they are reported, not skipped.
_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".ppm", ".pgm", ".heic", ".heif", ".avif", ".jxl", ".jp2", ".svg", ".psd", ".dng"),
}


@dataclass(frozen=True)
class Source:
    """Pictures to be read. `categories` are class ids in the taxonomy's order; None takes all."""

    kind: str
    assets: tuple[Asset, ...]
    categories: tuple[str, ...] | None
    fingerprint: str
    expected_images: int
    part: str = "train"
    per_class: int = 0

    @property
    def place(self) -> str:
        """Where the pictures lie, for messages."""
        return str(self.assets[0].path) if len(self.assets) == 1 else f"the {self.kind} source"


class Entry(NamedTuple):
    """A picture that has been listed but not read. Any thread may call `read`."""

    image: str
    category: str
    read: Callable[[], bytes]


def image_id(category: str, name: str) -> str:
    """`category/name`, the same wherever the class lies and whichever system saved the name."""
    return unicodedata.normalize("NFC", f"{category}/{name}")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def is_picture(name: str) -> bool:
    """Whether a relative path has a picture's suffix, and no hidden part."""
    path = PurePosixPath(name)
    return path.suffix.lower() in _SUFFIXES and not any(map(is_hidden, path.parts))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")


def read_bytes(path: Path, offset: int = 0, size: int | None = None) -> bytes:
    """A picture's file, or the stretch of an uncompressed archive that holds it."""
    size = path.stat().st_size if size is None else size
    check_size(size)
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def check_classes(place: str, categories: Sequence[str] | None, found: Collection[str]) -> None:
    """Refuse a source in which a class has no pictures."""
    if missing := [category for category in categories or () if category not in found]:
        raise InputError(
            f"{place} has no images of {', '.join(missing)}. Check the taxonomy's ids, and the "
            "source's kind and location."
        )
    if not found:
        raise InputError(f"{place} has no images.")
