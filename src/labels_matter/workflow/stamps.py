"""Deciding whether a job's results are current, and getting Snakemake to agree.

A job is current if the record that it left has the stamp that the study now asks for, its outputs
are the files that it wrote, and its inputs are the ones that it used. Snakemake goes by
modification times, so every job has one more input, which is written anew whenever the workflow
is read. For a current job that input is marked `ancient`.
"""

import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from labels_matter.common.errors import InputError
from labels_matter.io.files import write_text
from labels_matter.workflow.code import code_digest
from labels_matter.workflow.job import ALARM, Call
from labels_matter.workflow.records import Record, Records
from labels_matter.workflow.steps import Step

_SECOND = 10**9


class Stamps:
    """`rules` and `ancient` are Snakemake's. `begin` is called before the first job is judged.

    Only the process that `schedules` judges jobs.
    """

    def __init__(
        self,
        records: Records,
        rules: Any,
        ancient: Callable[[Path], Any],
        schedules: bool,
        begin: Callable[[], None],
    ) -> None:
        self.records, self._rules, self._ancient = records, rules, ancient
        self._schedules, self._begin = schedules, cache(begin)
        self._steps: dict[str, Step] = {}
        self._examples: dict[str, Mapping[str, Any]] = {}
        self._read, self._fingerprint = cache(records.read), cache(records.fingerprint)
        self._outdated: dict[str, bool] = {}
        if schedules:
            write_text(ALARM, secrets.token_hex(8))

    def step(self, rule: str, step: Step, example: Any = None) -> Callable[[Any], Call]:
        """The param by which `rule` hands its step to its script.

        Where the wildcards choose all of a step's arguments, `example` has one job's.
        """
        self._steps[rule], self._examples[rule] = step, example or step.arguments

        def call(wildcards: Any) -> Call:
            code = step.function[0], code_digest(step.function[0])
            return Call(rule, *step.for_job(wildcards), code, self.records)

        return call

    def check_steps(self) -> None:
        """Refuse a rule whose arguments do not fit its function."""
        mistakes = []
        for name, step in self._steps.items():
            rule = getattr(self._rules, name)
            files = [*rule.input.keys(), *rule.output.keys()]
            found = step.mistakes(self._examples[name], files)
            mistakes += [f"rule {name}: {mistake}" for mistake in found]
        if mistakes:
            raise InputError("\n".join(mistakes))

    def input(self, rule: str) -> Callable[[Any], Any]:
        """The input that makes a job of `rule` run if it is not current."""

        def stamp(wildcards: Any) -> Any:
            if not self._schedules:
                return self._ancient(ALARM)
            self._begin()
            declared = getattr(self._rules, rule)
            outputs = [
                Path(str(one).format_map(dict(wildcards.items()))) for one in declared.output
            ]
            logs = [Path(str(one).format_map(dict(wildcards.items()))) for one in declared.log]
            # Snakemake counts a job's benchmark among its outputs.
            written = [*outputs, *(log.with_suffix(".tsv") for log in logs)]
            record = self._read(self.records.key(outputs[0]))
            if record and record.step == rule and self._is_current(record):
                if times := [_time(path) for path in written if path.exists()]:
                    self._put_inputs_before(record, min(times))
                return self._ancient(ALARM)
            for path in written:
                _put_before(path, _time(ALARM) - _SECOND)
            return ALARM

        return stamp

    def is_outdated(self, key: str) -> bool:
        """Whether a result, or anything that it was made from, is not what the study asks for."""
        if key not in self._outdated:
            record = self._read(key)
            self._outdated[key] = (
                not record
                or not self._is_current(record)
                or any(self.is_outdated(used) for used in record.used if self._read(used))
            )
        return self._outdated[key]

    def _is_current(self, record: Record) -> bool:
        """A file that is not there contradicts nothing. It is made again if a job needs it."""
        try:
            _, stamp = self._steps[record.step].for_job(SimpleNamespace(**record.wildcards))
        except (LookupError, InputError):  # the study no longer has this job
            return False
        return (
            stamp == record.stamp
            and all(self._fingerprint(key) in (None, was) for key, was in record.made.items())
            and all(self._identity(key) in (None, was) for key, was in record.used.items())
        )

    def _identity(self, key: str) -> str | None:
        maker = self._read(key)
        return maker.token if maker else self._fingerprint(key)

    def _put_inputs_before(self, record: Record, time: int) -> None:
        """Copying a folder shuffles its files' times, and Snakemake would then run jobs again."""
        for key in record.used:
            path, maker = self.records.path(key), self._read(key)
            if path and not key.startswith("features_from/"):
                changed = _put_before(path, time)
                if maker and (changed or not path.exists()):
                    self._put_inputs_before(maker, time)


def _time(path: Path) -> int:
    return _timed(path).stat().st_mtime_ns


def _timed(path: Path) -> Path:
    """Snakemake keeps a folder's time in a file within it."""
    marker = path / ".snakemake_timestamp"
    return marker if marker.exists() else path


def _put_before(path: Path, time: int) -> bool:
    """Make the file no newer than `time`, and say whether that changed it."""
    with suppress(OSError):  # it is missing, or another user's
        file = _timed(path)
        if (status := file.stat()).st_mtime_ns > time:
            os.utime(file, ns=(status.st_atime_ns, time))
            return True
    return False
