"""Copying a step's files into a folder where users keep files of their own.

Snakemake empties a rule's folder before each job. So steps fill folders in work/, and only
`publish` touches those that people open.
"""

import hashlib
import json
import shutil
from pathlib import Path

from labels_matter.io.files import write_text, written_aside

FOLDERS = ("tables/paper", "figures", "simulation")
# The rule's output.
MARKER = ".published"
# The name and checksum of each file that we put in the folder.
_RECORD = ".written.json"
# Up to 0.1.1 the folder was Snakemake's, which made this file when the job ended.
_JOB_ENDED = ".snakemake_timestamp"
_OUR_SUFFIXES = (".png", ".pdf", ".json", ".csv", ".md", ".tex")


def published_files(folder: Path) -> list[Path]:
    """Those that are still as we wrote them."""
    names = {file.name for file in folder.glob("[!.]*") if file.suffix in _OUR_SUFFIXES}
    written = {folder / name: checksum for name, checksum in _written(folder, names).items()}
    return [file for file in written if file.is_file() and _checksum(file) == written[file]]


def publish(made: Path, done: Path) -> None:
    """Bring the folder that holds `done` up to date with the folder `made`.

    Only a file that is still as we wrote it is replaced or removed. Any other that is in the way
    is renamed.
    """
    folder = done.parent
    new = {file.name: _checksum(file) for file in made.glob("[!.]*")}
    ours = _written(folder, set(new))
    for file in [file for file in folder.glob("*") if file.name in new | ours and file.is_file()]:
        found = _checksum(file)
        if file.name not in new:
            if found == ours[file.name]:
                file.unlink()
        elif found not in (new[file.name], ours.get(file.name)):
            file.replace(file.with_stem(f"{file.stem}.yours-{found[:8]}"))
    for name in new:
        with written_aside(folder / name) as aside:
            shutil.copyfile(made / name, aside)
    write_text(folder / _RECORD, json.dumps(new, indent=2, sort_keys=True) + "\n")
    (folder / _JOB_ENDED).unlink(missing_ok=True)
    write_text(done, "")


def _written(folder: Path, names: set[str]) -> dict[str, str]:
    if (folder / _RECORD).exists():
        return json.loads((folder / _RECORD).read_bytes())
    if not (folder / _JOB_ENDED).exists():
        return {}
    ended = (folder / _JOB_ENDED).stat().st_mtime
    files = [folder / name for name in names if (folder / name).is_file()]
    return {file.name: _checksum(file) for file in files if file.stat().st_mtime <= ended}


def _checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
