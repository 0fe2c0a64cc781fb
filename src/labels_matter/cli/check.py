"""List a study's problems, images, downloads and trainings. --config may follow `--`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from labels_matter.common.errors import InputError
from labels_matter.workflow.shipped import STUDIES, study_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help=f"{', '.join(STUDIES)}, or a YAML file")


def run(args: argparse.Namespace) -> int:
    from labels_matter.cli.check_summary import summary
    from labels_matter.cli.checking import check_study
    from labels_matter.study.loading import read_settings

    files, overrides = _given(args.passed_on) if args.passed_on else ([], {})
    findings = check_study(read_settings([study_file(args.study), *files], overrides))
    for paragraph in summary(findings):
        print(paragraph, end="\n\n", flush=True)
    if findings.problems:
        print("The study cannot run:", *findings.problems, sep="\n", file=sys.stderr)
        return 1
    print("No problems found.")
    return 0


def _given(words: Sequence[str]) -> tuple[list[Path], dict[str, Any]]:
    """--configfile and --config, read by Snakemake so that they mean what they do in a run."""
    from snakemake.cli import parse_args, parse_config

    _, parsed = parse_args(list(words))
    try:
        return list(map(Path, parsed.configfile or [])), parse_config(parsed.config)
    except ValueError as error:
        raise InputError(str(error)) from error
