"""The interface of an image source, and what every source is made of."""

import hashlib
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.images.exemplars import images_named
from labels_matter.io.assets import Asset, Finder
from labels_matter.study.addresses import THINGS_TRIPLETS
from labels_matter.study.base import Kind, Location
from labels_matter.study.digests import digest
from labels_matter.study.taxonomy import Taxonomy

MAX_FILE_BYTES = 512 << 20

# Some of these cannot be decoded. They count as images so that they are reported, not skipped.
_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".mpo", ".heic", ".heif", ".hif", ".avif"),
    *(".jxl", ".jp2", ".svg", ".psd", ".dng"),
}


# Class ids in the taxonomy's order. None stands for every class that a source has.
Categories = tuple[str, ...] | None


@dataclass(frozen=True)
class Source:
    """Images that have been located, and are ready to be listed by their kind's `settings`.

    `class_sizes` are before any cap, and may be rough: they only size the jobs. `spared` pairs a
    class id with the name of an image that the cap must keep.
    """

    settings: "ImageSource"
    assets: tuple[Asset, ...]
    categories: Categories
    class_sizes: tuple[int, ...]
    spared: tuple[tuple[str, str], ...] = ()

    @property
    def expected_images(self) -> int:
        return sum(min(size, self.settings.max_per_class or size) for size in self.class_sizes)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same images, wherever they lie and however the taxonomy is ordered."""
        cap = self.settings.max_per_class
        settings = self.settings.model_dump(
            exclude={"location", "checksum", "column", "max_per_class"}
        )
        if cap:
            settings["cap"] = cap, self.spared
        contents = [asset.fingerprint for asset in self.assets]
        return digest(settings, self.categories and sorted(self.categories), contents)

    @property
    def place(self) -> str:
        """Where the images lie, for messages."""
        if len(self.assets) == 1:
            return str(self.assets[0].path)
        return f"the {self.settings.kind} source"

    def sparing_exemplars(self, taxonomy: Taxonomy) -> "Source":
        """The same source, but its cap keeps the images that the taxonomy names as exemplars."""
        if "exemplar" not in taxonomy.ids:
            return self
        named = zip(self.categories or (), taxonomy.ids["exemplar"], strict=True)
        return replace(self, spared=tuple(sorted(named)))


class Entry(NamedTuple):
    """An image that has been listed but not read. Any thread may call `read`."""

    image: str
    category: str
    read: Callable[[], bytes]


class ImageSource(Kind):
    """A collection of pictures.

    Most kinds start from `Archive` or `Labelled`, in stored.py.
    """

    title: ClassVar[str]  # for the report
    is_imagenet: ClassVar[bool] = False
    needs_taxonomy: ClassVar[bool] = False  # True if it cannot list its own classes
    # What the THINGS benchmark scores by default on these images, and what it calls them.
    benchmark_triplets: ClassVar[Location] = THINGS_TRIPLETS
    benchmark_title: ClassVar[str | None] = None

    max_per_class: int | None = Field(
        None,
        ge=1,
        description="Take at most this many pictures of each class, before any split. They are "
        "chosen by a hash of their ids. By default, all.",
    )

    @abstractmethod
    def plan(self, taxonomy: Taxonomy | None, finder: Finder) -> Source:
        """Locate the taxonomy's categories, or with None all classes. It must use no network."""

    @abstractmethod
    def entries(self, source: Source) -> list[Entry]:
        """List the images of what `plan` returned, once its assets have been downloaded."""

    @property
    def file_name(self) -> str | None:
        """The name of the user's own location, for the report."""
        return None

    @property
    def identity(self) -> dict[str, Any]:
        """Two sources with the same identity share their images, so one cannot test the other."""
        return self.model_dump(exclude={"checksum", "max_per_class"})

    def laid_out_as(self, kind: Callable[..., "ImageSource"]) -> "ImageSource":
        """A source with no layout of its own is read as `kind`. Any other stays as it is."""
        return self


def list_entries(source: Source) -> list[Entry]:
    """The source's images within its cap, sorted by category and id, without reading any."""
    entries = sorted(source.settings.entries(source), key=attrgetter("category", "image"))
    check_classes(source.place, source.categories, {entry.category for entry in entries})
    repeated = [image for image, count in Counter(e.image for e in entries).items() if count > 1]
    if repeated:
        raise InputError(f"{source.place} holds more than one {repeated[0]}.")
    if not (cap := source.settings.max_per_class):
        return entries
    spared, kept = dict(source.spared), set()
    for category, members in groupby(entries, attrgetter("category")):
        kept.update(_ranked([entry.image for entry in members], spared.get(category))[:cap])
    return [entry for entry in entries if entry.image in kept]


def _ranked(images: list[str], exemplar: str | None) -> list[str]:
    """The exemplar, then the rest by a hash whose prefix makes it independent of the split's."""
    first = images_named(exemplar, images) if exemplar else ()
    keys = [
        (index not in first, hashlib.sha256(f"cap:{image}".encode()).digest(), image)
        for index, image in enumerate(images)
    ]
    return [image for *_, image in sorted(keys)]


def image_id(category: str, name: str) -> str:
    """`category/name`, the same wherever the class lies and whichever system saved the name."""
    return unicodedata.normalize("NFC", f"{category}/{name}")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def is_image(name: str) -> bool:
    """Whether a relative path has an image's suffix, and no hidden part."""
    path = PurePosixPath(name)
    return path.suffix.lower() in _SUFFIXES and not any(map(is_hidden, path.parts))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")


def read_bytes(path: Path, offset: int = 0, size: int | None = None) -> bytes:
    """An image's file, or the stretch of an uncompressed archive that holds it."""
    size = path.stat().st_size if size is None else size
    check_size(size)
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def check_classes(place: str, categories: Sequence[str] | None, found: Collection[str]) -> None:
    """Refuse a source in which a class has no images."""
    if missing := [category for category in categories or () if category not in found]:
        raise InputError(
            f"{place} has no images of {', '.join(missing)}. Check the taxonomy's ids, and the "
            "source's kind and location."
        )
    if not found:
        raise InputError(f"{place} has no images.")
