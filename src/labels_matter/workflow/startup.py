"""What the Snakefile does before its rules: load the study, and set Snakemake up for it."""

import gc
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from labels_matter.common.errors import InputError
from labels_matter.io.assets import Asset
from labels_matter.study.addresses import published
from labels_matter.study.base import Location
from labels_matter.study.digests import digest
from labels_matter.study.loading import load_study
from labels_matter.workflow.code import TRAINING, code_digest
from labels_matter.workflow.job import CARDS_VARIABLE, asks_for_gpu
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.shipped import SHELL_VARIABLE, STUDIES
from labels_matter.workflow.signals import make_sigterm_safe

_STUDIES_VARIABLE = "LABELS_MATTER_STUDIES"
_PLAIN_PATH_VARIABLE = "LABELS_MATTER_PLAIN_PATH"


def start(workflow: Any, config: Mapping[str, Any]) -> Plan:
    # The graph of jobs is many small objects and no garbage, so looking for some is wasted time.
    gc.freeze()
    gc.set_threshold(100_000)
    make_sigterm_safe()
    if workflow.is_main_process:
        _answer_for_slurm()
        os.environ.pop(CARDS_VARIABLE, None)
        if workflow.global_resources.get("gpu").value is not None:
            os.environ[CARDS_VARIABLE] = str(cards(workflow))
    elif workflow.remote_exec:
        os.environ[CARDS_VARIABLE] = "0"
    with refusing():
        if workflow.modifier.skip_configfile:  # imported as a module, with the importer's config
            if workflow.modifier.path_modifier.prefix:
                raise InputError("A module's `prefix` would move only some paths. Use `name`.")
            study = load_study([], config)
        else:
            given = workflow.config_settings
            shell = Path(os.environ.get(SHELL_VARIABLE, ".")).resolve()
            study = load_study(given.configfiles or [STUDIES["paper"]], given.config, shell)
        fetches = workflow.is_main_process and not workflow.output_settings.dryrun
        plan = Plan(study, fetch=_fetch if fetches else None)
        _hold_still(plan, workflow)
    logger.info("", extra={"plan": plan, "workflow": workflow})  # for `run` and `check`
    return plan


def _fetch(asset: Asset) -> None:
    """A grouping's source is needed before the jobs can be planned."""
    if asset.url:
        from labels_matter.io.download import download, refresh  # requests is slow to import

        (download if published(Location(asset.url)) else refresh)(asset)


@contextmanager
def refusing() -> Iterator[None]:
    """Have Snakemake show an InputError without a traceback."""
    try:
        yield
    except InputError as error:
        raise WorkflowError(f"The study cannot run:\n{error}") from None


def refresh_downloads(workflow: Any, plan: Plan) -> None:
    """Before a real run, fetch again the files whose addresses may now give something else."""
    if not workflow.execution_settings or workflow.output_settings.dryrun:
        return
    # A first download is left to its rule. That rule would not run for finished results, though,
    # if the cache had been deleted.
    has_run = (plan.layout.root / "stamps").exists()
    for asset in plan.files.changeable():
        if has_run or asset.path.exists():
            from labels_matter.io.download import refresh  # requests is slow to import

            try:
                refresh(asset)
            except InputError as error:
                # This runs within an input function, whose exceptions get a traceback.
                sys.exit(f"The study cannot run:\n{error}")


def _answer_for_slurm() -> None:
    """Put slurm/ on the path, so that the plugin learns how every job ended."""
    if shutil.which("squeue"):
        ours = str(Path(__file__).with_name("slurm"))
        plain = os.pathsep.join(folder for folder in os.get_exec_path() if folder != ours)
        os.environ |= {_PLAIN_PATH_VARIABLE: plain, "PATH": os.pathsep.join([ours, plain])}


def _hold_still(plan: Plan, workflow: Any) -> None:
    """A cluster's job reads the study again, and one run must not mix two versions of it."""
    now = digest(
        repr(plan.study),
        plan.files.taxonomy,
        plan.listed,
        plan.assets,
        code_digest(TRAINING, plan.study),
    )
    begun = os.environ.get(_STUDIES_VARIABLE, "")
    if workflow.is_main_process:
        os.environ[_STUDIES_VARIABLE] = f"{begun} {now}"  # modules may bring several
    elif begun and now not in begun:
        raise InputError("It, its files or the code changed after this run began. Run it again.")


def cards(workflow: Any) -> int:
    """The N of `--resources gpu=N`."""
    return int(workflow.global_resources.get("gpu").value or 0)


def trains_on_gpu(workflow: Any) -> bool:
    """By a cluster's profile, or else by `--resources`."""
    resources = {"gpu": cards(workflow)}
    for rule, given in workflow.resource_settings.overwrite_resources.items():
        if rule.endswith("train_model"):  # a module's rules may have a prefix
            resources |= {name: resource.raw for name, resource in given.items()}
    return asks_for_gpu(resources)


def may_meet_gpu(workflow: Any) -> bool:
    """A job that asks for no card still takes one that it finds on a workstation."""
    return trains_on_gpu(workflow) or bool(shutil.which("nvidia-smi"))


def show_results(workflow: Any, layout: Layout) -> None:
    """After a run, say where its results are, with the headline table if that is up to date."""
    made = {Path(path) for job in workflow.dag.jobs for path in job.output}
    headline, report = layout.root / "headline.txt", layout.root / "report.html"
    if headline in made:
        print(f"\n{headline.read_text(encoding='utf-8')}")
    print(f"Results: {layout.root.resolve()}")
    if report in made:
        print(f"Report:  {report.resolve()}")


def any_of(names: Any) -> str:
    """A wildcard constraint that matches just these names, and nothing if there are none."""
    return "|".join(re.escape(str(name)) for name in names) or "(?!)"
