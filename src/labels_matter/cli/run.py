"""The command `run`: Snakemake, with a study and the shipped workflow."""

import argparse

from snakemake.exceptions import CliException, WorkflowError

from labels_matter.cli import engine
from labels_matter.cli.progress import showing_progress
from labels_matter.common.errors import InputError
from labels_matter.workflow.locks import owning
from labels_matter.workflow.shipped import study_file
from labels_matter.workflow.signals import hold_ctrl_c_for_starting_jobs

# Snakemake's options that only look, and so may be used beside a run.
_LOOKING = (
    *("dryrun", "lint", "summary", "detailed_summary", "dag", "rulegraph", "filegraph", "d3dag"),
    *("list_rules", "list_target_rules", "list_changes", "list_conda_envs", "list_untracked"),
)
# Those that ask for Snakemake's own output, or for some part of it.
_OWN_OUTPUT = (
    *("quiet", "verbose", "printshellcmds", "show_failed_logs", "debug", "debug_dag", "logger"),
    *("nocolor", "profile", "touch"),
)


def run(args: argparse.Namespace) -> int:
    try:
        parser, parsed = engine.parse(study_file(args.study), args.directory, args.passed_on)
        if any(getattr(parsed, option) for option in _LOOKING):
            return 0 if engine.call(parser, parsed) else 1
        with owning(parsed.directory, parsed.executor == "slurm", vouched=parsed.unlock) as owner:
            hold_ctrl_c_for_starting_jobs()
            given = parsed.slurm_jobname_prefix  # a sentinel, where none is
            prefix = given if isinstance(given, str) else "labels-matter"
            parsed.slurm_jobname_prefix = f"{prefix}-{owner.token}"
            own_output = any(getattr(parsed, option) for option in _OWN_OUTPUT)
            if args.full_log or own_output or parsed.executor not in (None, "local"):
                return 0 if engine.call(parser, parsed) else 1
            with showing_progress() as progress:
                return 0 if engine.call(parser, parsed, progress) else 1
    except (CliException, ValueError, WorkflowError) as error:  # Snakemake prints all others
        raise InputError(str(error)) from None
