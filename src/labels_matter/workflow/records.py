"""The record that each job leaves of its results, in the study's stamps/ folder."""

import json
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from labels_matter.io.files import write_text
from labels_matter.io.fingerprints import fingerprint_files

_MEMO_FROM_BYTES = 1 << 18


@dataclass(frozen=True)
class Record:
    """How a job's outputs were made.

    `made` has each output's fingerprint, and `used` what each input was at the time: the `token`
    of the job that made it or, for a file from elsewhere, its fingerprint. Files go by their `key`.
    """

    step: str
    wildcards: dict[str, str]
    stamp: str
    token: str
    made: dict[str, str]
    used: dict[str, str]


@dataclass(frozen=True)
class Records:
    """`folders` names the places that jobs read from. Any of them can be moved or copied."""

    folders: Mapping[str, Path]

    def key(self, path: Path) -> str:
        """The file's name wherever its folder lies, such as `results/tables/rsa.csv`."""
        holding = [name for name, folder in self.folders.items() if path.is_relative_to(folder)]
        name = max(holding, key=lambda name: len(self.folders[name].parts))
        return f"{name}/{path.relative_to(self.folders[name])}"

    def path(self, key: str) -> Path | None:
        name, _, within = key.partition("/")
        return self.folders[name] / within if name in self.folders else None

    def read(self, key: str) -> Record | None:
        with suppress(OSError, ValueError, TypeError):  # a damaged record vouches for nothing
            return Record(**json.loads(self._file(key).read_bytes()))
        return None

    def fingerprint(self, key: str) -> str | None:
        """Of a file or a folder's files, or None if it is not there."""
        if not ((path := self.path(key)) and path.exists()):
            return None
        files = {file.name: file for file in path.glob("[!.]*")} if path.is_dir() else {"": path}
        return fingerprint_files(files, self.folders["cache"] / "fingerprints", _MEMO_FROM_BYTES)

    def write(
        self,
        step: str,
        wildcards: Mapping[str, str],
        stamp: str,
        inputs: Iterable[Path],
        outputs: Iterable[Path],
    ) -> None:
        """Leave the same record under the name of each output."""
        made = {key: self.fingerprint(key) or "" for key in map(self.key, outputs)}
        used = {}
        for key in map(self.key, inputs):
            maker = self.read(key)
            used[key] = maker.token if maker else self.fingerprint(key) or ""
        record = Record(step, dict(wildcards), stamp, secrets.token_hex(8), made, used)
        for key in made:
            write_text(self._file(key), json.dumps(asdict(record), indent=1) + "\n")

    def _file(self, key: str) -> Path:
        return self.folders["results"] / "stamps" / f"{key.removeprefix('results/')}.json"
