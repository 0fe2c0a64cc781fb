"""Finding the experiment's files in a folder or an archive, however they were packed."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import is_hidden

FORMAT = "labels-matter-responses"
MAX_BYTES = 2**30
MAX_DEPTH = 8
_HEAD_BYTES = 2**16
_ZIPS = (".zip", ".jrzip")
_ARCHIVES = (*_ZIPS, ".tar")
_COMPRESSED: dict[str, Any] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_OTHER_ARCHIVES = (".7z", ".rar", ".zst", ".zipx")
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError),
)


@dataclass(frozen=True)
class Place:
    """A file, by the folders and archives that lead to it from the `root` that the user named."""

    root: Path
    within: tuple[str, ...] = ()
    size: int = 0
    line: int | None = None

    def refusal(self, problem: str) -> InputError:
        """People name files after workers, so the name goes in a note, which no log keeps."""
        file = f", a file of {self.size:,} bytes in it" if self.within else ""
        line = f", line {self.line}" if self.line else ""
        error = InputError(f"{self.root}{file}{line}: {problem}")
        if self.within:
            error.add_note(f"That file is {self.root.joinpath(*self.within)}")
        return error


@dataclass
class AnswerFiles:
    """Counts the files that it has `read`, and by suffix the `others`, which hold no answers."""

    root: Path
    read: int = 0
    others: Counter[str] = field(default_factory=Counter)
    _unpacked: int = 0

    def texts(self) -> Iterator[tuple[Place, str]]:
        top = Place(self.root)
        if not self.root.is_dir():
            with self.root.open("rb") as file:
                yield from self._texts(top, PurePath(self.root.name), file)
            return
        for path in sorted(self.root.rglob("*")):
            name = path.relative_to(self.root)
            if _is_seen(name) and (path.is_file() or path.is_symlink()):
                place = Place(self.root, (str(name),), path.stat().st_size if path.is_file() else 0)
                if not path.is_file():
                    raise place.refusal("It links to a folder, or to nothing. Copy the files in.")
                with _unpacking(place), path.open("rb") as file:
                    yield from self._texts(place, name, file)

    def _texts(
        self, place: Place, name: PurePath, file: IO[bytes], depth: int = 0
    ) -> Iterator[tuple[Place, str]]:
        suffix = name.suffix.lower()
        if depth > MAX_DEPTH:
            raise place.refusal(f"It lies in more than {MAX_DEPTH} archives. Unpack them.")
        if suffix in _OTHER_ARCHIVES:
            raise place.refusal(f"{suffix} archives cannot be read. Unpack it, or use zip.")
        with _unpacking(place):
            if suffix in _COMPRESSED:
                with _COMPRESSED[suffix](file) as inner:
                    yield from self._texts(place, _uncompressed(name), inner, depth + 1)
            elif suffix in _ARCHIVES:
                members = _zip_members if suffix in _ZIPS else _tar_members
                for member, size, inner in members(io.BytesIO(self._content(file))):
                    if _is_seen(PurePath(member)):
                        inside = Place(self.root, (*place.within, member.lstrip("/")), size)
                        yield from self._texts(inside, PurePath(member), inner, depth + 1)
            else:
                head = self._content(file, _HEAD_BYTES)
                if not place.within or _is_saved(name) or _is_marked(head):
                    self.read += 1
                    yield place, _decoded(place, head + self._content(file))
                elif name.name != "metadata.json":
                    # Only short suffixes of letters are reported. Others may be part of an id.
                    self.others[suffix if suffix[1:].isalpha() and len(suffix) < 6 else ""] += 1

    def _content(self, file: IO[bytes], most: int = MAX_BYTES + 1) -> bytes:
        content = file.read(min(most, MAX_BYTES + 1 - self._unpacked))
        self._unpacked += len(content)
        if self._unpacked > MAX_BYTES:
            raise InputError(f"{self.root} holds more than the limit of {MAX_BYTES >> 30} GiB.")
        return content


def holds_submissions(path: Path) -> bool:
    if path.is_dir() or _uncompressed(path).suffix.lower() in (*_ARCHIVES, *_OTHER_ARCHIVES):
        return True
    uncompress = _COMPRESSED.get(path.suffix.lower(), nullcontext)
    with path.open("rb") as file, _unpacking(Place(path)), uncompress(file) as content:
        return _is_marked(content.read(_HEAD_BYTES))


def _uncompressed(name: PurePath) -> PurePath:
    suffix = name.suffix.lower()
    return name.with_suffix(".tar" if suffix == ".tgz" else "") if suffix in _COMPRESSED else name


def _zip_members(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if not member.is_dir():
                with archive.open(member) as inner:
                    yield member.filename, member.file_size, inner


def _tar_members(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(fileobj=file, mode="r:") as archive:
        for member in archive:
            if member.isfile() and (inner := archive.extractfile(member)):
                yield member.name, member.size, inner


@contextmanager
def _unpacking(place: Place) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        # The libraries' messages are not passed on, since file names may hold workers' ids.
        raise place.refusal(
            "It is unreadable, damaged, encrypted, or not the archive that its name says."
        ) from None


def _decoded(place: Place, content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise place.refusal("It is not UTF-8 or UTF-16 text, or is cut short.") from None


def _is_seen(name: PurePath) -> bool:
    return not any(is_hidden(part) for part in name.parts if part != "..")


def _is_saved(name: PurePath) -> bool:
    """Whether the page or JATOS saves answers under such a name. The file must then hold some."""
    return name.suffix.lower() in (".json", ".txt") and name.name != "metadata.json"


def _is_marked(head: bytes) -> bool:
    return FORMAT in head.decode(json.detect_encoding(head), "ignore")
