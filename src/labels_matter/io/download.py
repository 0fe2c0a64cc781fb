"""Downloading an asset so that only a whole and right file ever takes its name."""

import filecmp
import hashlib
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3
from filelock import FileLock
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from tqdm import tqdm

from labels_matter.common.errors import InputError
from labels_matter.io.assets import Asset

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 1.0
# From this size, a file is not fetched again if the server says that it has not changed.
TRUSTED_FROM_BYTES = 16 << 20
_TIMEOUT_SECONDS = 60
_PLAIN = {"Accept-Encoding": "identity"}
_BUSY = {408, 429, 500, 502, 503, 504}
_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|\?xml|!--)", re.IGNORECASE)


class _Temporary(OSError):
    """A failure that may not happen on another try. Any other would only be repeated."""


def download(asset: Asset) -> None:
    """Fetch `asset`, going on from where any earlier try stopped. A local asset is left alone."""
    if asset.url is None:
        return
    by_hand = f"fetch {_shown(asset.url)} yourself and save it as {asset.by_hand}"
    if asset.awaits_terms:
        raise InputError(f"{asset.path.name} was not found. {asset.terms} Or {by_hand}.")
    try:
        with FileLock(_beside(asset, "lock")):
            if not asset.path.exists():  # Another study may have fetched it while this one waited.
                _fetch(asset.url, asset)
    except OSError as error:
        raise InputError(
            f"{asset.path.name} could not be downloaded: {_cause(error)}. Run again, or {by_hand}."
        ) from None


def refresh(asset: Asset) -> None:
    """Fetch `asset` again. If it has not changed, its file is not touched."""
    assert asset.url, "a local file is read anew by every run"
    if not asset.path.exists():
        return download(asset)
    try:
        with FileLock(_beside(asset, "lock")):
            if not _is_unchanged(asset.url, asset):
                _fetch(asset.url, asset)
    except OSError as error:
        problem = f"{_shown(asset.url)} could not be checked for changes: {_cause(error)}."
        if _beside(asset, "fetched").exists():
            raise InputError(
                f"{problem} Run again or, to go on with the last copy, name it in the study in "
                f"place of the address: {asset.path}"
            ) from None
        # The address may never have worked, and the user was then told to save a copy here.
        logging.getLogger(__name__).warning("%s Using the copy at %s", problem, asset.path)


def _shown(url: str) -> str:
    """The address without its password or signed query, which must not reach a log."""
    address = urlsplit(url)
    shown = address._replace(netloc=address.netloc.rpartition("@")[2], query="").geturl()
    return f"{shown}?…" if address.query else shown


def _cause(error: Exception) -> str:
    return re.sub(r"\?\S+", "", str(error))


def _beside(asset: Asset, suffix: str) -> Path:
    return asset.path.with_name(f".{asset.path.name}.{suffix}")


def _fetch(url: str, asset: Asset) -> None:
    # The partial file has a fixed name, unlike `written_aside`'s, so that a later run can resume.
    partial, version = _beside(asset, "partial"), _beside(asset, "version")
    _retry(url, partial, asset.checksum)
    if fault := _fault(partial, asset.checksum):
        partial.unlink()
        raise OSError(fault)
    if asset.path.exists() and filecmp.cmp(partial, asset.path, shallow=False):
        partial.unlink()
    else:
        partial.replace(asset.path)
    version.touch()
    version.replace(_beside(asset, "fetched"))


def _is_unchanged(url: str, asset: Asset) -> bool:
    """Whether a large file still has the size and the tag with which it was fetched."""
    fetched, size = _beside(asset, "fetched"), _size(asset.path)
    if size < TRUSTED_FROM_BYTES or not fetched.exists() or not fetched.read_text():
        return False
    # This is a GET whose body is never read, because signed addresses refuse HEAD.
    with (
        suppress(requests.RequestException),
        requests.get(url, headers=_PLAIN, stream=True, timeout=_TIMEOUT_SECONDS) as response,
    ):
        same_size = response.raw.length_remaining in (None, size)
        return response.ok and same_size and _tag(response) == fetched.read_text()
    return False


def _retry(url: str, partial: Path, checksum: str | None) -> None:
    """Try again with back-off, for as long as each round of attempts gets further."""
    attempts = Retrying(
        retry=retry_if_exception_type(_Temporary),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(FIRST_WAIT_SECONDS),
        reraise=True,
    )
    while True:
        reached = _size(partial)
        try:
            return attempts(_attempt, url, partial, checksum)
        except _Temporary:
            if _size(partial) <= reached:
                raise


def _attempt(url: str, partial: Path, checksum: str | None) -> None:
    version = partial.with_suffix(".version")
    tag = version.read_text() if version.exists() else ""
    # Resume only if a tag or a checksum can show that both pieces are of the same file.
    start = _size(partial) if tag or checksum else 0
    headers = dict(_PLAIN)
    if start:
        headers |= {"Range": f"bytes={start}-"} | ({"If-Range": tag} if tag else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            if start and response.status_code == 416:  # Nothing lies past what we have.
                if checksum:
                    return
                partial.unlink()
                raise _Temporary("the server could not resume")
            start, total = _extent(response, start, checksum)
            if not start:
                partial.unlink(missing_ok=True)
                version.write_text(_tag(response))
            _receive(response, partial, start, total)
    except (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError) as error:
        raise _Temporary(f"the connection failed ({error})") from error
    if total is not None and _size(partial) != total:
        raise _Temporary(f"only {_size(partial):,} of {total:,} bytes came")


def _extent(
    response: requests.Response, start: int, checksum: str | None
) -> tuple[int, int | None]:
    """Where in the file the response starts, and the file's size if it is known."""
    status, headers = response.status_code, response.headers
    if status not in (200, 206):
        failure = _Temporary if status in _BUSY else OSError
        raise failure(f"the server answered {status} {response.reason}")
    if headers.get("Content-Type", "").lower().startswith("text/html"):
        raise OSError("the server sent a web page, perhaps a login, in place of the file")
    if status == 206:
        piece = re.fullmatch(rf"bytes {start}-\d+/(\d+)", headers.get("Content-Range", ""))
        if not piece:
            raise OSError("the server sent another part of the file than was asked for")
        return start, int(piece[1])
    total = response.raw.length_remaining
    if total is None and not response.raw.chunked and not checksum:
        raise OSError("the server does not state its size, so a cut could not be noticed")
    return 0, total


def _tag(response: requests.Response) -> str:
    """What tells this version of the file from a later one. If-Range takes no weak ETag."""
    etag = response.headers.get("ETag", "")
    return etag if etag.startswith('"') else response.headers.get("Last-Modified", "")


def _receive(response: requests.Response, partial: Path, start: int, total: int | None) -> None:
    name = partial.stem.lstrip(".")
    bar = tqdm(desc=name, initial=start, total=total, unit="B", unit_scale=True, mininterval=1)
    with partial.open("ab") as file, bar:
        for block in response.raw.stream(1 << 16, decode_content=False):
            file.write(block)
            bar.update(len(block))
        file.flush()
        os.fsync(file.fileno())


def _fault(partial: Path, checksum: str | None) -> str | None:
    with partial.open("rb") as file:
        head = file.read(1024)
        if not head or _PAGE.match(head):
            return f"the server sent {'a web page' if head else 'nothing'} in place of the file"
        if not checksum:
            return None
        file.seek(0)
        algorithm, _, expected = checksum.partition(":")
        found = hashlib.file_digest(file, algorithm).hexdigest()
    return None if found == expected else f"its {algorithm} is {found}, and should be {expected}"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
