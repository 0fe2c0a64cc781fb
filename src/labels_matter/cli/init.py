"""The command `init`: the files of a new study, which runs as drafted and downloads nothing."""

import argparse
import json
import os
import re
import shlex
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import Any

from jinja2 import StrictUndefined, Template

from labels_matter.cli.draft_taxonomy import as_csv, draft_taxonomy
from labels_matter.common.errors import InputError
from labels_matter.images.decoding import decode_image
from labels_matter.images.sources.folders import images_in
from labels_matter.images.sources.source import read_bytes
from labels_matter.io.files import written_aside
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.workflow.shipped import ROOT

STUDY, TAXONOMY, PROFILE = "study.yaml", "taxonomy.csv", Path("profiles/slurm")
_SMALL, _USUAL = 28, 56
_SAMPLED_CATEGORIES = 9


def run(args: argparse.Namespace) -> int:
    for path in _write_draft(args.directory, args.images):
        print(f"Wrote {path}")
    print("\nLook over the study and its taxonomy. Then:")
    if args.directory != Path():
        print(f"  cd {shlex.quote(str(args.directory))}")
    print(f"  labels-matter check {STUDY}\n  labels-matter run {STUDY}")
    return 0


def _write_draft(directory: Path, images: Path | None) -> list[Path]:
    """Write every file, or none if one of them exists. Without `images`, pictures are drawn."""
    if images:
        columns = draft_taxonomy(images)
        location, size = _location(images, directory), _size(images, columns["folder"])
    else:
        toy = read_taxonomy(ROOT / "studies" / "toy.tsv")
        columns = {level: list(labels) for level, labels in toy.levels.items()}
        location, size = None, _SMALL
    study = _study(
        name=_name(directory), location=location, size=size, grouped="superordinate" in columns
    )
    profile = sorted(path for path in (ROOT / PROFILE).rglob("*") if path.is_file())
    contents = {
        directory / STUDY: study.encode(errors="replace"),
        directory / TAXONOMY: as_csv(columns),
        **{directory / path.relative_to(ROOT): path.read_bytes() for path in profile},
    }
    if existing := [str(path) for path in contents if os.path.lexists(path)]:
        raise InputError(
            f"Nothing was written, so as not to replace {', '.join(existing)}. Name another folder."
        )
    for path, content in contents.items():
        with written_aside(path) as aside:
            aside.write_bytes(content)
    return list(contents)


def _study(**values: Any) -> str:
    text = (files(__package__) / "study.yaml.jinja").read_text(encoding="utf-8")
    template = Template(
        text, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    return template.render(values, quoted=lambda value: json.dumps(value, ensure_ascii=False))


def _name(directory: Path) -> str:
    plain = unicodedata.normalize("NFKD", directory.resolve().name).encode("ascii", "ignore")
    return re.sub(r"[^A-Za-z0-9-]+", "_", plain.decode()).strip("_-")[:80] or "study"


def _location(images: Path, directory: Path) -> str:
    """Relative if it was given so or lies within the study, so that both can move together."""
    folder, home = images.resolve(), directory.resolve()
    if images.is_absolute() and not folder.is_relative_to(home):
        return str(folder)
    relative = os.path.relpath(folder, home)
    return f"./{relative}" if relative.startswith("~") else relative


def _size(images: Path, folders: Sequence[str]) -> int:
    """A size that a laptop trains in minutes, and that does not enlarge the pictures."""
    sides = []
    for folder in folders[:_SAMPLED_CATEGORIES]:
        first = min(images_in(images / folder, folder).values())
        with suppress(InputError, OSError):  # `check` lists these
            sides.append(min(decode_image(read_bytes(first), at_least=_USUAL).size))
    return _SMALL if sides and median(sides) < _USUAL else _USUAL
