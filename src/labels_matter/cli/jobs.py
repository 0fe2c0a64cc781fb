"""A study's jobs as Snakemake has planned them, and what their logs say of them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from statistics import fmean
from typing import Any

_EPOCH = re.compile(r"^\S+ \S+ (.+): (epoch \d+, .*seconds \S+)\n", re.M)
_PERCENT = re.compile(r"(\d+%)\|")  # of a download's bar


@dataclass(eq=False)
class Job:
    """`stage` is the name of its rule's file. A job with no log only gathers others."""

    rule: str
    stage: str
    wildcards: Mapping[str, str]
    outputs: list[Path]
    log: Path | None
    done: bool
    needs: list["Job"] = field(default_factory=list)
    began: float | None = None  # This and `took` are of the present run.
    took: float | None = None
    # From the log: the name of what it trains, each epoch's figures, and a bar's last share.
    trains: str = ""
    epochs: list[dict[str, float]] = field(default_factory=list)
    percent: str = ""

    @property
    def running(self) -> bool:
        return self.began is not None and self.took is None

    @property
    def subject(self) -> str:
        """What sets it apart from its rule's other jobs. A `key` is a digest."""
        shown = {name: value for name, value in self.wildcards.items() if name != "key"}
        return self.trains or ", ".join(
            f"seed {value}" if name == "seed" else value for name, value in shown.items()
        )

    def read_log(self) -> None:
        text = ""
        with suppress(OSError):
            # Snakemake announces a job just before it deletes the last run's log.
            if self.log and self.log.stat().st_mtime >= (self.began or 0):
                text = self.log.read_text(encoding="utf-8", errors="replace")
        lines = _EPOCH.findall(text)
        self.trains = lines[-1][0] if lines else ""
        self.epochs = [
            {name: float(value) for name, value in re.findall(r"(\w+) ([-+.e\d]+)", figures)}
            for _, figures in lines
        ]
        self.percent = "".join(_PERCENT.findall(text[-500:])[-1:])


def jobs_of(dag: Any) -> dict[int, Job]:
    """By Snakemake's number, each after those that it needs."""
    jobs: dict[int, Job] = {}
    needs = {one: list(dag.job_dependencies(one)) for one in list(dag.jobs)}
    for one in TopologicalSorter(needs).static_order():
        jobs[dag.jobid(one)] = Job(
            one.rule.name,
            Path(one.rule.snakefile).stem,
            dict(one.wildcards_dict),
            [Path(file) for file in one.output],
            Path(one.log[0]).absolute() if one.log else None,
            done=not dag.needrun(one),
            needs=[jobs[dag.jobid(other)] for other in needs[one]],
        )
    return jobs


def by_stage(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """The jobs that do work, with the stages in about the order in which they run."""
    depth: Any = cache(lambda job: 1 + max(map(depth, job.needs), default=0))
    stages: dict[str, list[Job]] = {}
    for job in jobs:
        if job.log:
            stages.setdefault(job.stage, []).append(job)
    return dict(sorted(stages.items(), key=lambda item: fmean(map(depth, item[1]))))
