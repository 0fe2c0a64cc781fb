"""Running one rule's step, inside the process that Snakemake started for it."""

import errno
import inspect
import logging
import os
import re
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from labels_matter.common import importing
from labels_matter.common.errors import InputError, with_notes
from labels_matter.io.files import write_text
from labels_matter.study.digests import digest
from labels_matter.workflow.code import code_digest
from labels_matter.workflow.records import Records

# The input by which Snakemake is told that a job is not current. See stamps.py.
ALARM = Path(".snakemake/labels-matter/out-of-date")
# How many cards the jobs share out among themselves. It is 0 where a cluster does that for them.
CARDS_VARIABLE = "LABELS_MATTER_GPUS"
CONDA_VARIABLE = "LABELS_MATTER_CONDA"  # set by envs/*.yaml
# A folder in which jobs leave their errors, where a display has the terminal.
ERRORS_VARIABLE = "LABELS_MATTER_ERRORS"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ABANDONED_SECONDS = 6 * 3600
# The resources by which a job can ask for a card, and the values that do.
_CARD_REQUESTS = {
    "gpu": r"^[1-9]",
    "nvidia_gpu": r"^[1-9]",
    "gres": r"\b(gpu|mps|shard)\b(?![^,]*:0\b)",
    "slurm_extra": r"(?<![\w-])(--gpus|-G|--gres[= ]\S*gpu)",
}


def asks_for_gpu(resources: Mapping[str, Any]) -> bool:
    return any(re.search(asks, str(resources.get(key))) for key, asks in _CARD_REQUESTS.items())


def error_file(folder: Path, log: Path) -> Path:
    return folder / digest(str(log.absolute()))


@dataclass(frozen=True)
class Call:
    """What a rule hands its script. `code` is the function's module, and that module's digest."""

    rule: str
    arguments: Mapping[str, Any]
    stamp: str
    code: tuple[str, str]
    records: Records


@contextmanager
def job(script: Mapping[str, Any]) -> Iterator[Callable[[Callable[..., None]], None]]:
    """For a rule's script, which passes its globals, then imports its function and has it run.

    Output goes to the rule's log, and any failure to the terminal too.
    """
    snakemake = script["snakemake"]
    log_file = Path(snakemake.log[0])
    gpu = asks_for_gpu(snakemake.resources)
    if CONDA_VARIABLE in os.environ:
        # Snakemake appended the workflow's own path, whose packages may be another Python's.
        sys.path[:] = [path for path in sys.path if Path(path).is_relative_to(sys.prefix)]
    signal.signal(signal.SIGTERM, _stop)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _stop)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})  # see signals.py
    try:
        _remove_leftovers(map(Path, snakemake.output))
        with log_file.open("a", encoding="utf-8", buffering=1) as log, _own_card(gpu):
            logging.basicConfig(stream=log, format="%(asctime)s %(message)s", force=True)
            logging.getLogger("labels_matter").setLevel(logging.INFO)
            with redirect_stdout(log), redirect_stderr(log):
                importing.pause_garbage_collection()
                yield partial(_call, snakemake, gpu)
    except Exception as error:
        if signal.getsignal(signal.SIGTERM) == signal.SIG_IGN:  # a library's reaction to `_stop`
            os._exit(1)
        message = _explain(error, snakemake.output)
        told = with_notes(message, error)
        try:
            write_text(error_file(Path(os.environ[ERRORS_VARIABLE]), log_file), told)
        except (KeyError, OSError):
            print(f"\nError in {snakemake.rule}: {told}\n", file=sys.stderr, flush=True)
        with suppress(OSError), log_file.open("a", encoding="utf-8") as log:  # it may have no room
            print(message, file=log)
        # HDF5 can crash at exit, on a file that it failed to close.
        os._exit(1)


def _stop(number: int, frame: object) -> None:
    """Unwind, so that no half-written file is left. SLURM sends its signal twice."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if number == signal.SIGINT:
        sys.exit(128 + number)
    sys.exit("\nThe job was told to stop: by its time limit, pre-emption or a cancellation.\n")


def _call(snakemake: Any, gpu: bool, function: Callable[..., None]) -> None:
    importing.resume_garbage_collection()
    call: Call = snakemake.params.call
    module, code = call.code
    if function.__module__ != module or code_digest(module) != code:
        raise InputError("The code was edited after this run began. Run the same command again.")
    files = {
        key: Path(value) if isinstance(value, str) else [Path(one) for one in value]
        for key, value in (*snakemake.input.items(), *snakemake.output.items())
    }
    granted = {"threads": snakemake.threads, "gpu": gpu}
    wanted = inspect.signature(function).parameters
    if "gpu" in wanted:
        from labels_matter.models.kernels import require_kernels

        require_kernels()
    function(**call.arguments, **files, **{k: v for k, v in granted.items() if k in wanted})
    if ALARM in (inputs := list(map(Path, snakemake.input))):  # a file in the cache has no record
        inputs.remove(ALARM)
        wildcards, outputs = dict(snakemake.wildcards.items()), map(Path, snakemake.output)
        call.records.write(call.rule, wildcards, call.stamp, inputs, outputs)


def _explain(error: Exception, outputs: list[str]) -> str:
    if isinstance(error, InputError):
        return str(error)
    if type(error).__name__ == "OutOfMemoryError":  # PyTorch's, which most jobs do not import
        return (
            "The GPU ran out of memory. If other jobs were using it, run again with "
            "`--resources gpu=N`, where N is the number of cards."
        )
    cause: BaseException | None = error
    while cause:  # h5py fails again on closing the file, which hides the first error
        if isinstance(cause, OSError) and cause.errno in _NO_ROOM:
            return (
                f"There is no room to write {outputs[0]} ({os.strerror(cause.errno)}). Earlier "
                "results are whole. Make room, and run the same command to go on."
            )
        cause = cause.__context__
    return "".join(traceback.format_exception(error))


def _remove_leftovers(outputs: Iterator[Path]) -> None:
    """Delete what a killed run of this job was writing. The cache may have other writers."""
    for output in outputs:
        ours = output.parts[0] == "results"
        stems = [output.stem, *(["checkpoint-*"] if ours and output.suffix == ".pt" else [])]
        for left in (one for stem in stems for one in output.parent.glob(f".{stem}.partial-*")):
            with suppress(FileNotFoundError):
                if ours or time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(left) if left.is_dir() else left.unlink()


@contextmanager
def _own_card(gpu: bool) -> Iterator[None]:
    """Hold one of a workstation's cards. Snakemake counts them, but does not say which is free."""
    count = int(os.environ.get(CARDS_VARIABLE, 0))
    with ExitStack() as held:
        if not gpu and CARDS_VARIABLE in os.environ:
            os.environ["CUDA_VISIBLE_DEVICES"] = ""  # they are all other jobs'
        elif count:
            from filelock import FileLock, Timeout

            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            cards = list(map(str, range(count))) if visible is None else visible.split(",")
            for slot in cycle(range(min(count, len(cards)))):
                try:
                    held.enter_context(FileLock(f".snakemake/labels-matter/gpu{slot}", timeout=0.1))
                except Timeout:
                    continue
                os.environ["CUDA_VISIBLE_DEVICES"] = cards[slot]
                break
        yield
