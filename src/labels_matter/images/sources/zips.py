"""Tiny ImageNet's and THINGS' zips, read in place."""

import os
import zipfile
import zlib
from collections.abc import Collection
from functools import partial
from pathlib import Path, PurePosixPath

from stream_unzip import IncorrectPasswordError, UnzipError, stream_unzip

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Entry, check_size, image_id, is_picture
from labels_matter.images.sources.things import concepts_by_name, is_flat, only_wanted
from labels_matter.images.sources.trees import TINY_ANNOTATIONS, tiny_validation_classes
from labels_matter.study.addresses import THINGS_PASSWORD_VARIABLE, THINGS_TERMS

MAX_EXPANSION = 100  # Photographs hardly compress at all.
_ENCRYPTED = 0x1
_PASSWORD_HELP = (
    f"Read THINGS' terms at {THINGS_TERMS}, and put the password given there in the "
    f"environment variable {THINGS_PASSWORD_VARIABLE}."
)

Members = dict[PurePosixPath, zipfile.ZipInfo]


def tiny_entries(path: Path, wnids: Collection[str] | None, part: str) -> list[Entry]:
    members = _members(path)
    if part == "train":
        classes = {n: n.parts[-3] for n in members if n.parts[-4::2] == ("train", "images")}
        return _entries(path, members, classes, wnids)
    annotations = next((m for name, m in members.items() if name.match(TINY_ANNOTATIONS)), None)
    if annotations is None:
        raise InputError(f"{path} is not Tiny ImageNet: it lacks {TINY_ANNOTATIONS}.")
    wnid_of = tiny_validation_classes(_read(path, annotations))
    classes = {n: wnid_of[n.name] for n in members if n.name in wnid_of and "val" in n.parts}
    return _entries(path, members, classes, wnids)


def things_entries(kind: str, path: Path, concepts: Collection[str] | None) -> list[Entry]:
    members = _members(path)
    names = [name for name in members if is_picture(str(name))]
    if is_flat(kind, names):
        classes = concepts_by_name(names)
    else:
        classes = {name: name.parent.name for name in names if name.parent.name}
    entries = _entries(path, members, only_wanted(classes, concepts), None)
    locked = [member for member in members.values() if member.flag_bits & _ENCRYPTED]
    if locked and not os.environ.get(THINGS_PASSWORD_VARIABLE):
        raise InputError(f"{path} needs a password. {_PASSWORD_HELP}")
    # Several members are tried, since one might merely be damaged.
    if locked and not any(_opens(path, member) for member in locked[:8]):
        raise InputError(f"The password does not open {path}. {_PASSWORD_HELP}")
    return entries


def _members(path: Path) -> Members:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a whole zip archive: {error}.") from error
    if sum(member.file_size for member in members) > MAX_EXPANSION * path.stat().st_size:
        raise InputError(
            f"{path} expands to more than the limit of {MAX_EXPANSION} times its size."
        )
    return {PurePosixPath(member.filename): member for member in members}


def _entries(
    path: Path, members: Members, classes: dict[PurePosixPath, str], wanted: Collection[str] | None
) -> list[Entry]:
    return [
        Entry(image_id(category, name.name), category, partial(_read, path, members[name]))
        for name, category in classes.items()
        if (wanted is None or category in wanted) and is_picture(str(name))
    ]


def _opens(path: Path, member: zipfile.ZipInfo) -> bool:
    try:
        _read(path, member)
    except InputError:
        return False
    return True


def _read(path: Path, member: zipfile.ZipInfo) -> bytes:
    """One member, CRC checked. zipfile would decrypt it in Python, many times slower."""
    check_size(member.file_size)
    password = os.fsencode(os.environ.get(THINGS_PASSWORD_VARIABLE, "")) or None
    data = bytearray()
    with path.open("rb") as file:
        file.seek(member.header_offset)
        blocks = iter(partial(file.read, min(member.compress_size + 512, 1 << 16)), b"")
        try:
            for chunk in next(iter(stream_unzip(blocks, password)))[2]:
                data += chunk
                if len(data) > member.file_size:
                    raise InputError("it expands past the size that the archive states")
        except IncorrectPasswordError as error:
            raise InputError("the password does not open it") from error
        except (UnzipError, zlib.error, StopIteration) as error:
            raise InputError(f"it is damaged in the archive ({type(error).__name__})") from error
    return bytes(data)
