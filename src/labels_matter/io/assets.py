"""Finding a study's input files, or deciding where their downloads will go."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.fingerprints import fingerprint_files
from labels_matter.study.addresses import Published, published
from labels_matter.study.base import Location
from labels_matter.study.digests import digest


@dataclass(frozen=True)
class Asset:
    """An input: local if `url` is None, and otherwise to be downloaded to `path`.

    `by_hand` is where the user can put a copy instead. `terms` says what must be accepted first;
    such a file is downloaded only if the environment variable `unlocked_by` is set.
    """

    path: Path
    fingerprint: str
    url: str | None = None
    checksum: str | None = None
    by_hand: Path | None = None
    terms: str | None = None
    unlocked_by: str | None = None

    @property
    def awaits_terms(self) -> bool:
        return bool(self.terms) and not (self.unlocked_by and os.environ.get(self.unlocked_by))


@dataclass(frozen=True)
class Finder:
    """Looks in `data_dir`, which it never writes to, before it plans a download to `cache_dir`."""

    data_dir: Path
    cache_dir: Path

    def find(
        self, location: Location, checksum: str | None = None, known: Published | None = None
    ) -> Asset:
        """The file at `location`. A checksum is for downloads: a local file is taken as it is.

        `known` describes a public address that is not in study/addresses.py.
        """
        path = self.local(location, known)
        if path is None:
            return self._download(location, checksum, known or published(location))
        if path.is_dir():
            raise InputError(f"{path} is a folder, and a file is needed.")
        return Asset(path, self.fingerprint({"": path}))

    def local(self, location: Location, known: Published | None = None) -> Path | None:
        """The file or folder on this machine that `location` names; None if it is a download."""
        if location.is_address:
            known = known or published(location)
            copies = (self.data_dir / name for name in (known.names if known else ()))
            return next((copy for copy in copies if copy.exists()), None)
        path = self.data_dir / Path(location).expanduser()
        if path.exists():
            return path
        if Path(location).is_absolute():
            raise InputError(f"{location} does not exist.")
        others = (other.name for other in self.data_dir.glob("*"))
        raise InputError(
            f"{location} is neither beside the study's file nor in data_dir ({self.data_dir})."
            + suggestion(location, others)
        )

    def fingerprint(self, files: dict[str, Path]) -> str:
        return fingerprint_files(files, self.cache_dir / "fingerprints")

    def _download(self, address: Location, checksum: str | None, known: Published | None) -> Asset:
        if known:
            name, checksum = known.names[0], checksum or known.checksum
        else:
            last = unquote(urlsplit(address).path).rstrip("/").rpartition("/")[2]
            name = re.sub(r"[^A-Za-z0-9_.-]", "_", last)[-100:].lstrip(".") or "download"
        # With a checksum, every mirror gives the same content, and so the same fingerprint.
        fingerprint = digest(checksum or str(address))
        path = self.cache_dir / "downloads" / fingerprint / name
        by_hand = self.data_dir / name if known else path
        return Asset(path, fingerprint, str(address), checksum, by_hand)
