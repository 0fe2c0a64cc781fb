"""Start a study of your own: its settings, a taxonomy and a SLURM profile."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR", help="where the files are written")
    parser.add_argument(
        "--images",
        type=Path,
        metavar="FOLDER",
        help="pictures in category/ or group/category/ folders (default: drawn toy pictures)",
    )


def run(args: argparse.Namespace) -> int:
    from labels_matter.cli.draft_study import STUDY, write_draft

    for path in write_draft(args.directory, args.images):
        print(f"Wrote {path}")
    print("\nLook over the study and its taxonomy. Then:")
    if args.directory != Path():
        print(f"  cd {shlex.quote(str(args.directory))}")
    print(f"  labels-matter check {STUDY}\n  labels-matter run {STUDY}")
    return 0
