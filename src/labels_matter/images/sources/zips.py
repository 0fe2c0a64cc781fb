"""Zips, read in place."""

import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Categories, Entry, check_size, image_id, is_image

MAX_EXPANSION = 100  # Photographs hardly compress at all.
_ENCRYPTED = 0x1


class Zip:
    """An archive's files by name. It keeps no file open, so any thread may read them."""

    def __init__(self, path: Path, password: bytes | None = None) -> None:
        try:
            with zipfile.ZipFile(path) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a whole zip archive: {error}.") from error
        if sum(member.file_size for member in members) > MAX_EXPANSION * path.stat().st_size:
            raise InputError(
                f"{path} expands to more than the limit of {MAX_EXPANSION} times its size."
            )
        self._path, self._password = path, password
        self.members = {PurePosixPath(member.filename): member for member in members}

    def entries(self, classes: Mapping[PurePosixPath, str], wanted: Categories) -> list[Entry]:
        """The images among the members that `classes` gives a `wanted` class."""
        kept = set(wanted or classes.values())
        return [
            Entry(image_id(category, name.name), category, partial(self.read, name))
            for name, category in classes.items()
            if category in kept and is_image(str(name))
        ]

    def is_locked(self) -> bool:
        """Whether its encrypted members stay shut. Several are tried, as one may be damaged."""
        encrypted = [name for name, member in self.members.items() if member.flag_bits & _ENCRYPTED]
        for name in encrypted[:8]:
            with suppress(InputError):
                self.read(name)
                return False
        return bool(encrypted)

    def read(self, name: PurePosixPath) -> bytes:
        """One member, CRC checked. zipfile would decrypt it in Python, many times slower."""
        from stream_unzip import IncorrectPasswordError, UnzipError, stream_unzip

        member, data = self.members[name], bytearray()
        check_size(member.file_size)
        with self._path.open("rb") as file:
            file.seek(member.header_offset)
            blocks = iter(partial(file.read, min(member.compress_size + 512, 1 << 16)), b"")
            try:
                for chunk in next(iter(stream_unzip(blocks, self._password)))[2]:
                    data += chunk
                    if len(data) > member.file_size:
                        raise InputError("it expands past the size that the archive states")
            except IncorrectPasswordError as error:
                raise InputError("the password does not open it") from error
            except (UnzipError, zlib.error, StopIteration) as error:
                cause = type(error).__name__
                raise InputError(f"it is damaged in the archive ({cause})") from error
        return bytes(data)
