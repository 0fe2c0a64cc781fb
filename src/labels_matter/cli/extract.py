"""The command `extract`."""

import argparse

from labels_matter.common import importing
from labels_matter.common.plurals import counted


def run(args: argparse.Namespace) -> int:
    importing.pause_garbage_collection()
    from labels_matter.models.folder import extract_folder

    importing.resume_garbage_collection()
    count = extract_folder(args.weights, args.folder, args.output)
    print(f"{args.output}: features of {counted(count, 'picture')}")
    return 0
