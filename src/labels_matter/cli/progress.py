"""Following a run through Snakemake's logger interface, and telling of its steps and errors."""

import io
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from labels_matter.cli.display import Display
from labels_matter.cli.forecast import Forecast
from labels_matter.cli.jobs import Job, jobs_of
from labels_matter.workflow.job import ERRORS_VARIABLE, error_file

# The few of Snakemake's remarks that explain a wait or a silence.
_WORTH_SAYING = re.compile("Nothing to be done|Will exit after|Creating conda|Pulling|Trying to")
# And its warnings as it clears up after a job that failed.
_ROUTINE = re.compile("Cannot restore|Restored|Removing output")
_WHERE_RAISED = re.compile(r'^(WorkflowError in file|  File) ".*\n?', re.M)


class Progress:
    """Takes Snakemake's records one by one. Its log file gets them all, whatever is shown here."""

    def __init__(self, display: Display, errors: Path) -> None:
        self._display, self._errors = display, errors
        self._jobs: dict[int, Job] = {}
        self._started = False
        self._causes: set[str] = set()
        self._early: list[str] = []  # These are the whole output of such options as --unlock.
        self._error = ""  # It is held back, since a failed job may give a better one.
        self.full_log = ""

    def __call__(self, record: Any) -> None:
        event, message = getattr(record, "event", None), record.getMessage()
        warns = record.levelno == logging.WARNING
        if hasattr(record, "plan"):
            self._plan, self._workflow = record.plan, record.workflow
        elif event == LogEvent.WORKFLOW_STARTED:
            self._started = True
        elif event == LogEvent.RUN_INFO:
            self._list_jobs()
        elif event == LogEvent.JOB_INFO:
            if record.jobid not in self._jobs:  # A checkpoint rule has added it.
                self._list_jobs()
            job = self._jobs[record.jobid]
            job.began, job.took, job.done, job.epochs = record.created, None, False, []
        elif event == LogEvent.JOB_FINISHED:
            job = self._jobs[record.job_id]
            job.took, job.done = record.created - (job.began or record.created), True
            job.read_log()
            self._display.finished(job)
        elif event == LogEvent.JOB_ERROR:
            self._failed(self._jobs[record.jobid])
        elif record.levelno >= logging.ERROR:
            refused = "The study cannot run:" in message
            self._error = _WHERE_RAISED.sub("", message).strip() if refused else message
        elif _WORTH_SAYING.match(message) or (warns and not _ROUTINE.match(message)):
            self._display.remark(message)
        elif message.startswith("Complete log"):
            self.full_log = message.partition(": ")[2]
        else:
            self._early.append(message)

    def close(self) -> None:
        self._display.close()
        for message in [] if self._started or self._error else self._early:
            self._display.remark(message)
        if self._error and not self._causes:
            self._display.error(self._error)

    def _list_jobs(self) -> None:
        listed = jobs_of(self._workflow.dag)
        for number in listed.keys() & self._jobs.keys():
            known, job = self._jobs[number], listed[number]
            job.began, job.took, job.done = known.began, known.took, known.done
        self._jobs = listed
        self._display.follow(Forecast(self._plan, listed.values(), self._workflow.cores))

    def _failed(self, job: Job) -> None:
        if not job.running:  # Snakemake repeats its errors as it ends.
            return
        job.began = None
        told = job.log and error_file(self._errors, job.log)
        if told and told.exists():
            cause = told.read_text(encoding="utf-8").strip()
            told.unlink()
        elif ending := re.search(r"' ((died with|returned non-zero) .*)", self._error):
            cause = f"Its process {ending[1]}"
            cause += " The system does that when memory runs out." * ("SIGKILL" in cause)
        else:
            cause = self._error
        self._display.failed(job, "The same as above." if cause in self._causes else cause)
        self._causes.add(cause)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """What the workflow prints, which is its results, follows the display."""
    began, printed = time.monotonic(), io.StringIO()
    with TemporaryDirectory() as errors:
        progress = Progress(Display(began), Path(errors))
        os.environ[ERRORS_VARIABLE] = errors
        try:
            with redirect_stdout(printed):
                yield progress
        finally:
            del os.environ[ERRORS_VARIABLE]
            progress.close()
    print(printed.getvalue(), end="")
    if progress.full_log:
        print(f"Log:     {progress.full_log}")
