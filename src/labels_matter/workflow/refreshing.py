"""Fetching again, before a run, the files whose addresses may now give something else."""

from typing import Any

from snakemake.exceptions import WorkflowError

from labels_matter.common.errors import InputError
from labels_matter.workflow.input_files import Sources


def refresh_before_running(workflow: Any, sources: Sources) -> None:
    """Snakemake has no hook between reading a Snakefile and deciding which jobs are due.

    So this goes ahead of `execute`, which --report, --unlock and --lint do not call. A download
    is an input of the rules that read it, and they run again if it is replaced.
    """
    execute = workflow.execute

    def refreshed(*arguments: Any, **options: Any) -> Any:
        if workflow.is_main_process and not workflow.output_settings.dryrun:
            try:
                _refresh(sources)
            except InputError as error:
                raise WorkflowError(f"The study cannot run:\n{error}") from None
        return execute(*arguments, **options)

    workflow.execute = refreshed


def _refresh(sources: Sources) -> None:
    # A first download is left to its rule. That rule would not run for finished results, though,
    # if the cache had been deleted.
    has_run = sources.layout.prepared("").exists()
    for asset in sources.changeable():
        if has_run or asset.path.exists():
            from labels_matter.io.download import refresh  # requests is slow to import

            refresh(asset)
