"""The command `run`: Snakemake, with a study and the shipped workflow."""

import argparse
import os
from pathlib import Path

from snakemake.cli import args_to_api, parse_args, parse_config
from snakemake.exceptions import CliException, WorkflowError
from snakemake.utils import available_cpu_count

from labels_matter.common.errors import InputError
from labels_matter.workflow.locks import owning
from labels_matter.workflow.shipped import ROOT, SHELL_VARIABLE, study_file
from labels_matter.workflow.signals import hold_ctrl_c_for_starting_jobs

# Snakemake's options that only look, and so may be used beside a run.
_LOOKING = (
    *("dryrun", "lint", "summary", "detailed_summary", "dag", "rulegraph", "filegraph", "d3dag"),
    *("list_rules", "list_target_rules", "list_changes", "list_conda_envs", "list_untracked"),
)


def run(args: argparse.Namespace) -> int:
    study = study_file(args.study)
    words = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(args.directory)]
    words += ["--scheduler", "greedy"]  # the default starts a solver whenever a job ends
    words += ["--rerun-triggers", "mtime", "--workflow-profile", "none"]  # as in profiles/default
    os.environ[SHELL_VARIABLE] = str(Path.cwd())
    try:
        parser, parsed = parse_args([*words, *args.passed_on])
        parse_config(parsed.config)  # later, its error would come with a traceback
        parsed.configfile = [study, *(parsed.configfile or [])]
        parsed.directory = Path(parsed.directory).resolve()
        parsed.rerun_incomplete = True
        if parsed.cores is None and parsed.jobs is None and parsed.executor in (None, "local"):
            parsed.cores = available_cpu_count()
        if any(getattr(parsed, option) for option in _LOOKING):
            return 0 if args_to_api(parsed, parser) else 1
        with owning(parsed.directory, parsed.executor == "slurm", vouched=parsed.unlock) as owner:
            hold_ctrl_c_for_starting_jobs()
            given = parsed.slurm_jobname_prefix  # a sentinel, where none is
            prefix = given if isinstance(given, str) else "labels-matter"
            parsed.slurm_jobname_prefix = f"{prefix}-{owner.token}"
            return 0 if args_to_api(parsed, parser) else 1
    except (CliException, ValueError, WorkflowError) as error:  # Snakemake prints all others
        raise InputError(str(error)) from None
