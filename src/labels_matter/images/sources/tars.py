"""Uncompressed tars, read in place: only their headers, and the images that are needed."""

import tarfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Entry, image_id, is_hidden, is_image, read_bytes


def class_entries(path: Path, wnid: str, offset: int = 0) -> list[Entry]:
    """The images of the class tar that starts at `offset` in `path`."""
    with _opened(path, offset) as tar:
        return [
            Entry(
                image_id(wnid, PurePosixPath(member.name).name),
                wnid,
                partial(read_bytes, path, member.offset_data, member.size),
            )
            for member in tar
            if member.isfile() and is_image(member.name)
        ]


def nested_entries(path: Path, wnids: Collection[str] | None) -> list[Entry]:
    """The images of `wnids` in a tar of class tars."""
    offsets = {}
    with _opened(path, 0) as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            is_class = member.isfile() and name.suffix == ".tar" and not is_hidden(name.name)
            if is_class and (wnids is None or name.stem in wnids):
                offsets[name.stem] = member.offset_data
    return [entry for wnid, start in offsets.items() for entry in class_entries(path, wnid, start)]


@contextmanager
def _opened(path: Path, offset: int) -> Iterator[tarfile.TarFile]:
    with path.open("rb") as file:
        file.seek(offset)
        try:
            with tarfile.open(fileobj=file, mode="r:") as tar:
                yield tar
                # tarfile takes a missing or broken header for the end, which would drop images.
                file.seek(tar.offset)
                if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                    raise tarfile.ReadError("it stops short of its end")
        except tarfile.TarError as error:
            raise InputError(f"{path} is not a whole, uncompressed tar: {error}.") from error
