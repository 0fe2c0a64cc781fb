"""Keeping a SIGTERM from hanging Snakemake, and a Ctrl-C from reaching a job that is not ready."""

import signal
import sys
import threading
from typing import Any

from snakemake.scheduling.job_scheduler import JobScheduler

_exit_gracefully = JobScheduler.exit_gracefully


def _exit_from_another_thread(*arguments: Any) -> None:
    threading.Thread(target=_exit_gracefully, args=arguments, daemon=True).start()


def make_sigterm_safe() -> None:
    """Snakemake's handler takes the scheduler's lock, in the main thread.

    If that thread holds the lock, as it does whenever a job finishes, it waits for itself for ever.
    """
    JobScheduler.exit_gracefully = _exit_from_another_thread  # type: ignore[method-assign]


def hold_ctrl_c_for_starting_jobs() -> None:
    """Python answers Ctrl-C with a traceback until `run_job` has set its own handler.

    Jobs are started by threads, and inherit the signals that those block. So each new thread
    blocks this one, which then waits until the job lets it in.
    """

    def block(*_: object) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        sys.setprofile(None)

    threading.setprofile(block)
