"""Write a trained model's features of any folder of pictures."""

import argparse
from pathlib import Path

from labels_matter.common import importing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "weights",
        type=Path,
        metavar="WEIGHTS",
        help="results/<study>/models/<model>/seed<k>/weights.pt",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="pictures, at any depth")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.h5",
        help="a new file, or one that `extract` wrote before",
    )


def run(args: argparse.Namespace) -> int:
    importing.pause_garbage_collection()
    from labels_matter.models.folder import extract_folder

    importing.resume_garbage_collection()
    count = extract_folder(args.weights, args.folder, args.output)
    print(f"{args.output}: features of {count:,} pictures")
    return 0
