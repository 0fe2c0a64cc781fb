"""Digests of what files hold, cheap enough to take whenever the workflow is parsed."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from labels_matter.common.errors import InputError
from labels_matter.io.files import write_text
from labels_matter.study.digests import digest

MEMO_FROM_BYTES = 16 << 20
SAMPLED_FROM_BYTES = 2 << 30
_SAMPLES, _SAMPLE_BYTES = 256, 64 << 10
_TAIL_BYTES = 32 << 20  # Covers a zip's directory, which has a CRC of every member.


def fingerprint_files(
    files: Mapping[str, Path], memos: Path, memo_from: int = MEMO_FROM_BYTES
) -> str:
    """A digest of the keys of `files` and of the files' content.

    Much data is read once: its digest is kept in `memos` until a file's size or times change.
    """
    names = sorted(files)
    try:
        stats = [files[name].stat() for name in names]
        states = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]
        memo = memos / hashlib.sha256(repr((names, states)).encode()).hexdigest()[:32]
        worth_a_memo = sum(s.st_size for s in stats) >= memo_from
        if worth_a_memo and memo.is_file():
            return memo.read_text()
        fingerprint = digest(names, [_content(files[name]) for name in names])
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
    if worth_a_memo:
        with suppress(OSError):  # A read-only cache only costs time.
            write_text(memo, fingerprint)
    return fingerprint


def _content(path: Path) -> str:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size < SAMPLED_FROM_BYTES:
            return hashlib.file_digest(file, "sha256").hexdigest()
        sampled = hashlib.sha256(str(size).encode())
        for sample in range(_SAMPLES):
            sampled.update(os.pread(file.fileno(), _SAMPLE_BYTES, size * sample // _SAMPLES))
        sampled.update(os.pread(file.fileno(), _TAIL_BYTES, size - _TAIL_BYTES))
        return sampled.hexdigest()
