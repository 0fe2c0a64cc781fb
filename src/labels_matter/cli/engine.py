"""Calling Snakemake on the shipped workflow, as its own command would."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from logging import LogRecord
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.cli import args_to_api, parse_args, parse_config
from snakemake.exceptions import CliException
from snakemake.utils import available_cpu_count
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from labels_matter.common.errors import InputError
from labels_matter.workflow.shipped import ROOT, SHELL_VARIABLE

_PLUGIN = "labels-matter"


def parse(study: Path, directory: Path, given: Sequence[str]) -> tuple[ArgumentParser, Namespace]:
    words = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(directory)]
    words += ["--scheduler", "greedy"]  # the default starts a solver whenever a job ends
    words += ["--rerun-triggers", "mtime", "--workflow-profile", "none"]  # as in profiles/default
    try:
        parser, parsed = parse_args([*words, *given])
        parse_config(parsed.config)  # later, its error would come with a traceback
    except (CliException, ValueError) as error:
        raise InputError(str(error)) from None
    parsed.configfile = [study, *(parsed.configfile or [])]
    parsed.directory = Path(parsed.directory).resolve()
    parsed.rerun_incomplete = True
    if parsed.cores is None and parsed.jobs is None and parsed.executor in (None, "local"):
        parsed.cores = available_cpu_count()
    return parser, parsed


def call(
    parser: ArgumentParser, parsed: Namespace, listener: Callable[[Any], None] | None = None
) -> bool:
    """Say whether it succeeded. A `listener` gets the log's records in place of the terminal."""

    class Handler(LogHandlerBase):
        writes_to_stream = has_filter = True
        writes_to_file = has_formatter = needs_rulegraph = False

        def emit(self, record: LogRecord) -> None:
            try:
                assert listener
                listener(record)
            except Exception:  # The thread that brings the records would end.
                self.handleError(record)

    os.environ[SHELL_VARIABLE] = str(Path.cwd())
    registry = LoggerPluginRegistry()
    if listener:
        registry.register_plugin(_PLUGIN, SimpleNamespace(LogHandler=Handler))  # type: ignore[arg-type]
        parsed.logger = [_PLUGIN]
    try:
        return args_to_api(parsed, parser)
    finally:
        registry.plugins.pop(_PLUGIN, None)
