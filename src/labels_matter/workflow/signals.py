"""Keeping a SIGTERM from hanging Snakemake, and a Ctrl-C from reaching a job that is not ready."""

import signal
import sys
import threading
from contextlib import suppress
from typing import Any


def make_sigterm_safe() -> None:
    """Snakemake's handler takes the scheduler's lock, in the main thread.

    If that thread holds the lock, as it does whenever a job finishes, it waits for itself for ever.
    No public setting avoids that. A release that has moved the handler is left as it is.
    """
    with suppress(ImportError, AttributeError):
        from snakemake.scheduling.job_scheduler import JobScheduler

        handler = JobScheduler.exit_gracefully

        def from_another_thread(*arguments: Any) -> None:
            threading.Thread(target=handler, args=arguments, daemon=True).start()

        JobScheduler.exit_gracefully = from_another_thread  # type: ignore[method-assign]


def hold_ctrl_c_for_starting_jobs() -> None:
    """Python answers Ctrl-C with a traceback until `job` has set its own handler.

    Jobs are started by threads, and inherit the signals that those block. So each new thread
    blocks this one, which then waits until the job lets it in.
    """

    def block(*_: object) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        sys.setprofile(None)

    threading.setprofile(block)
