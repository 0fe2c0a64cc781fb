"""For `check`: what a dry run finds done and left, with the time and disk that the rest takes."""

import logging
import os
import shutil
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from snakemake.utils import available_cpu_count
from tabulate import SEPARATING_LINE, tabulate

from labels_matter.cli import engine
from labels_matter.cli.forecast import Forecast, in_words
from labels_matter.cli.jobs import Job, by_stage, jobs_of
from labels_matter.common.errors import InputError
from labels_matter.common.plurals import counted
from labels_matter.common.runs import Run
from labels_matter.study.study import Study
from labels_matter.workflow.code import TRAINING, code_digest
from labels_matter.workflow.layout import run_of
from labels_matter.workflow.plan import Plan


def outlook(study: Study, given: Namespace, pictures: dict[str, int]) -> str:
    """`given` are Snakemake's options, of which the settings, the targets and the cores count."""
    plan, jobs = _dry_run(study, given)
    stages, cores = by_stage(jobs), given.cores or available_cpu_count()
    if all(job.done for some in stages.values() for job in some):
        return f"All {sum(map(len, stages.values()))} jobs are done. Nothing is left to run."
    forecast = Forecast(plan, jobs, cores)
    forecast.counted = pictures
    trains = sum(not job.done for job in forecast.trainings)
    weight_bytes = _time_epochs(forecast) if trains else 0
    costs = forecast.costs() or {}
    seconds, most = forecast.seconds() or 0, forecast.seconds(stopping_early=False) or 0

    def row(name: str, some: list[Job]) -> list[object]:
        left = [job for job in some if not job.done]
        if not left or name == "downloads":
            return [name, len(some) - len(left), len(left), *["?" if left else "-"] * 2]
        share = sum(costs[job] for job in left) / sum(costs.values())
        disk = _size(sum(forecast.disk(job, weight_bytes) for job in left))
        return [name, len(some) - len(left), len(left), in_words(share * seconds), disk]

    everything = row("All", [job for some in stages.values() for job in some])
    table = tabulate(
        [*(row(name, some) for name, some in stages.items()), SEPARATING_LINE, everything],
        ["Jobs", "done", "left", "time", "disk"],
        colalign=["left", *["right"] * 4],
    )
    where = f"{counted(cores, 'free core')}{' and a GPU' * forecast.one_gpu}"
    longest = f", or {in_words(most)} if no training stops early" if most > 1.2 * seconds else ""
    fetches = any(not job.done for job in stages.get("downloads", []))
    return (
        f"{table}\n\nTrainings: {len(forecast.trainings) - trains} done, {trains} left.\n"
        f"Time: about {in_words(seconds)} on {where}{longest}.\n"
        f"Disk: about {everything[-1]}, of {_size(shutil.disk_usage('.').free)} free here."
        + "\nThe downloads add to both."
        * fetches
    )


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def _dry_run(study: Study, given: Namespace) -> tuple[Plan, list[Job]]:
    """It works in a folder of links to this one's, so that Snakemake's own files go there."""
    records: list[Any] = []
    environment = dict(os.environ)
    with TemporaryDirectory() as scratch:
        for folder in {Path("results"), study.cache_dir, study.data_dir}:
            if folder.exists() and not folder.is_absolute():
                Path(scratch, folder).symlink_to(folder.resolve())
        parser, parsed = engine.parse(given.configfile[0], Path(scratch), ["--dry-run", "--quiet"])
        for option in ("configfile", "config", "targets"):
            setattr(parsed, option, getattr(given, option))
        try:
            planned = engine.call(parser, parsed, records.append)
        finally:  # The workflow sets variables for its jobs.
            os.environ.clear()
            os.environ.update(environment)
    if not planned:
        raise InputError("\n".join(one.msg for one in records if one.levelno >= logging.ERROR))
    begun = next(record for record in records if hasattr(record, "plan"))
    return begun.plan, list(jobs_of(begun.workflow.dag).values())


def _time_epochs(forecast: Forecast) -> int:
    """Tell `forecast` of its trainings, and return the mean bytes of a model's weights."""
    from labels_matter.models.timing import Timing, epochs_kept, time_steps

    plan, timings = forecast.plan, dict[object, Timing]()
    # Validation only reads, which is about a third of the work.
    pictures = forecast.pictures("train") + forecast.pictures("validation") / 3
    recipes = {model: plan.recipe(Run(model, 0)) for model in plan.stages}
    recipes |= plan.race.examples if plan.race else {}
    for model, recipe in recipes.items():
        if recipe.objectives:
            kinds = (recipe.size, *((one.kind, one.augment) for one in recipe.objectives))
            if kinds not in timings:
                timings[kinds] = time_steps(recipe)
            forecast.timed[model] = pictures * timings[kinds].seconds_a_picture
    for job in forecast.trainings:
        weights = job.outputs[0]
        afresh = any(not one.done and one in forecast.trainings for one in job.needs)
        if job.rule == "train_model" and weights.exists() and not (job.epochs or afresh):
            recipe = plan.recipe(run_of(Namespace(**job.wildcards)))
            job.epochs = epochs_kept(weights, recipe, code_digest(TRAINING, recipe))
    forecast.one_gpu = any(one.on_gpu for one in timings.values())
    return sum(one.weight_bytes for one in timings.values()) // len(timings)
