"""The time and the disk that a study's remaining jobs will take."""

import math
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, median

from labels_matter.cli.jobs import Job
from labels_matter.workflow.plan import Plan

# Until one of a study's trainings has finished, each is taken to stop after this many times
# `patience` epochs. The tiny study's stop after 6.1 times.
_PATIENCES = 6
_START_SECONDS, _TORCH_SECONDS = 1.0, 1.0
_SMALL_OUTPUT_BYTES = 200_000


class Forecast:
    """`jobs` come each after those that it needs."""

    def __init__(self, plan: Plan, jobs: Iterable[Job], cores: int) -> None:
        self.plan, self.jobs, self.cores = plan, list(jobs), cores
        self.timed: dict[str, float] = {}  # An epoch's seconds by model, in place of the logs'.
        self.trainings = [job for job in self.jobs if self._epochs(job, math.inf)]
        self.counted: dict[str, int] = {}  # Sets whose pictures have been listed.
        self.one_gpu = False  # Whether `timed` is of a card that all trainings share.
        for job in self.trainings:
            job.read_log()
            if not job.done and all(map(Path.exists, job.outputs)):
                job.epochs = []  # They are of an earlier training, and not of one that was cut off.

    def seconds(self, stopping_early: bool = True) -> float | None:
        """On the clock. It is None while there is a training and no epoch has been timed."""
        costs = self.costs(stopping_early)
        if costs is None:
            return None
        ends: dict[Job, float] = {}
        for job in self.jobs:
            ends[job] = costs.get(job, 0) + max((ends[other] for other in job.needs), default=0)
        in_turn = sum(costs.get(job, 0) for job in self.trainings) if self.one_gpu else 0
        return max(sum(costs.values()) / self.cores, in_turn, *ends.values())

    def costs(self, stopping_early: bool = True) -> dict[Job, float] | None:
        """The seconds that each job still needs of one core."""
        training, left = self.plan.study.training, [job for job in self.jobs if not job.done]
        rates = self.timed or {
            job.wildcards.get("model", job.rule): median(row["seconds"] for row in job.epochs)
            for job in sorted(self.jobs, key=lambda job: job.began or 0)
            if job.epochs
        }
        if not rates and set(left) & set(self.trainings):
            return None
        whole = (job for job in self.trainings if job.done and job.rule != "race")
        ended = [job.epochs[-1]["epoch"] for job in whole if job.epochs]
        stopping_early = stopping_early and not training.horizon
        usual = fmean(ended or [_PATIENCES * training.patience])
        usual = min(usual, training.max_epochs) if stopping_early else training.max_epochs
        took: dict[str, list[float]] = {}
        for job in self.jobs:
            if job.took is not None and not job.epochs:
                took.setdefault(job.rule, []).append(job.took)

        def cost(job: Job) -> float:
            spent = time.time() - job.began if job.began else 0
            if job in self.trainings:
                rate = rates.get(job.wildcards.get("model", job.rule)) or fmean(rates.values())
                start = 0 if spent else _START_SECONDS + _TORCH_SECONDS
                start += self.pictures("things") / 1500 if start and job.rule == "race" else 0
                return start + rate * self._epochs_left(job, usual)
            guess = self._guess(job, min(rates.values(), default=0))
            return max(fmean(took.get(job.rule) or [guess]) - spent, spent / 10)

        return {job: cost(job) for job in left if job.log}

    def disk(self, job: Job, weight_bytes: int) -> float:
        """The bytes of its outputs. Those that it replaces, and downloads, do not count."""
        study, images = self.plan.study, self.plan.images
        vector = 4 * study.encoder.width()
        stores = {one.selection.store.name: one.source.expected_images for one in images.values()}

        def size(file: Path) -> float:
            if count := self._pictures_in(file):
                return count * vector
            if file.name in stores:
                return stores[file.name] * 3 * study.images.side**2
            if file.name == "prototypes.h5" and job.wildcards["model"] in study.conditions:
                return len(self.plan.taxonomy.basic) * vector
            # A checkpoint lies beside the weights, with the best ones and Adam's moments.
            return 4 * weight_bytes if file.name == "weights.pt" else _SMALL_OUTPUT_BYTES

        return sum(size(file) for file in job.outputs if not file.exists())

    def pictures(self, name: str) -> float:
        """About how many a set has."""
        if name in self.counted or name not in self.plan.images:
            return self.counted.get(name, 0)
        one = self.plan.images[name]
        shares = {"validation": one.selection.validation_share, "test": one.selection.test_share}
        shares |= {"train": 1 - sum(shares.values()), "all": 1}
        return one.source.expected_images * shares[one.selection.part]

    def _pictures_in(self, file: Path) -> float:
        """How many pictures have a row in a feature file, and 0 for any other file."""
        return self.pictures(file.stem) if "features" in file.parts and file.suffix == ".h5" else 0

    def _epochs(self, job: Job, each: float) -> float:
        return self.plan.epochs_left(job.rule, job.wildcards, each)

    def _epochs_left(self, job: Job, usual: float) -> float:
        """One that has lasted longer than is usual goes on at least until its patience ends."""
        training = self.plan.study.training
        if not job.epochs:
            return self._epochs(job, usual)
        done = job.epochs[0]["epoch"] - 1 + len(job.epochs)
        best = min(job.epochs, key=lambda row: row["validation_loss"])
        least = best["epoch"] + training.patience - job.epochs[-1]["epoch"]
        most = self._epochs(job, training.max_epochs) - done
        return (
            max(min(max(self._epochs(job, usual) - done, least), most), 0)
            if least > 0 or training.horizon
            else 0
        )

    def _guess(self, job: Job, epoch_seconds: float) -> float:
        """For a job that trains nothing, from the rules' times in docs/performance.md."""
        study, train = self.plan.study, self.pictures("train")
        if shown := sum(map(self._pictures_in, job.outputs)):
            # Reading a picture is about half the work of learning from it.
            own = job.wildcards.get("model") not in study.pretrained
            each = epoch_seconds / train / 2 if own else 0.02
            return _START_SECONDS + _TORCH_SECONDS + shown * each
        points = len(study.snapshots) if job.wildcards.get("table") == "epochs" else 5
        slow = {
            "sweep": points
            * (train**2 / 4e7 + epoch_seconds / 2 + 3 * ("learned" in study.readouts)),
            "decode": train * study.images.side**2 / 3e7,
            "leakage": train / 700,
            "measure_clustering": train**2 / 4e7,
            "readouts": 3 * len(self.plan.runs) * ("learned" in study.readouts),
        }
        return _START_SECONDS + slow.get(job.rule, 0) + 2 * (job.stage in ("report", "simulation"))


def in_words(seconds: float) -> str:
    """With no more digits than a forecast deserves."""
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.75 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
