"""Reading all of a study's local inputs as a run would, to find its problems and keep nothing."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from labels_matter.analysis.photographs import choose_photographs, count_scored
from labels_matter.behaviour.design import deal
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.behaviour.matrices import read_target
from labels_matter.common.errors import InputError
from labels_matter.images.build_store import build_store
from labels_matter.images.sources.source import list_entries
from labels_matter.images.store import open_store
from labels_matter.images.things_names import FROM_IMAGENET, has_letter
from labels_matter.io.assets import Finder
from labels_matter.io.features import read_features
from labels_matter.io.files import write_text
from labels_matter.study.addresses import STUDYS_SPOSE, TOY
from labels_matter.study.base import Location
from labels_matter.study.digests import nested
from labels_matter.study.groupings import RANDOM, WORD_VECTORS, WORDNET
from labels_matter.study.mistakes import salvage
from labels_matter.study.study import Study
from labels_matter.workflow.image_sets import PARTS, THINGS
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.preparations import preparations
from labels_matter.workflow.problems import Problems
from labels_matter.workflow.steps import script_function

_NO_FILES = (TOY, STUDYS_SPOSE, RANDOM, WORD_VECTORS, WORDNET)
_SIDE = 8  # Pictures are decoded only to see that they can be.


@dataclass
class Findings:
    """`plan` is None where the taxonomy cannot be read. `images` counts by set and category."""

    problems: list[str]
    plan: Plan | None = None
    images: dict[str, dict[str, int]] = field(default_factory=dict)
    judgments: dict[str, Judgments] = field(default_factory=dict)
    # How many of the benchmark's triplets each representation scores, if the pictures are here.
    scored: dict[str, int] = field(default_factory=dict)


class _OwnProblems(Problems):
    """Passes over those of a stand-in for a setting that was wrong."""

    def __init__(self, left_out: set[str]) -> None:
        super().__init__()
        self._left_out = left_out

    def add(self, key: str, message: str) -> None:
        # All the sets of images are counted under `images`, and the training set may be a stand-in.
        cause = "images.train" if key == "images" else key
        if not {cause, key.partition(".")[0]} & self._left_out:
            super().add(key, message)


def check_study(settings: Mapping[str, Any]) -> Findings:
    """Check what `read_settings` gives, and go on past each problem. It never uses the network."""
    study, mistakes, left_out = salvage(settings)
    findings, problems = Findings([*mistakes]), _OwnProblems(left_out)
    if study is None:
        return findings
    with TemporaryDirectory() as scratch:
        with suppress(InputError):  # which is in `problems` too
            findings.plan = Plan(study, problems, Path(scratch))
        if plan := findings.plan:
            _decode_images(plan, problems, findings)
            _prepare(plan, problems)
            _count_judgments(plan, problems, findings)
            _deal_triplets(plan, problems)
        else:
            _find_files(study, problems)
    try:
        problems.raise_any()
    except InputError as error:
        findings.problems.append(str(error))
    # A plan of stand-ins would give wrong counts.
    return Findings(findings.problems) if mistakes else findings


def _decode_images(plan: Plan, problems: Problems, findings: Findings) -> None:
    for name, one in plan.images.items():
        source, selection, key = one.source, one.selection, _source_key(name)
        missing = [asset for asset in source.assets if not asset.path.exists()]
        for asset in missing:
            if asset.awaits_terms:
                problems.add(key, f"It is not on this machine. {asset.terms}")
        if missing:
            continue
        with problems.under(key):
            sizes = Counter(entry.category for entry in list_entries(source))
            for category, basic in (selection.basic_of or {}).items():
                with problems.under(key):
                    part = range(sizes[category])[selection.cut(basic, sizes[category])]
                    findings.images.setdefault(name, {})[basic] = len(part)
            # The validation images are in the training images' store.
            if name != "validation" and not selection.store.exists():
                build_store(source, _SIDE, selection.store, os.cpu_count() or 1)


def _source_key(name: str) -> str:
    if name in PARTS:
        return f"images.{name}"
    return "things_benchmark.images" if name == THINGS else f"rsa.{name}.images"


def _prepare(plan: Plan, problems: Problems) -> None:
    """Run the jobs of the `data` target whose inputs are all here."""
    for leaks in filter(None, (one.leaks for one in plan.images.values())):
        write_text(leaks, "set,image\n")  # The search for copies is too slow for a check.
    for job in preparations(plan):
        # The built-in references are known to be sound, and importing torch takes seconds.
        if job.rule == "check_layer" and job.output.stem not in plan.study.custom_references:
            continue
        with problems.under(job.setting):
            if all(path.exists() for path in (*job.after, *(one.path for one in job.assets))):
                module, name = script_function(job.rule)
                getattr(import_module(module), name)(**job.arguments, output=job.output)
            elif job.rule == "import_dissimilarities" and all(a.path.exists() for a in job.assets):
                read_target(job.arguments["target"], job.arguments["paths"])


def _count_judgments(plan: Plan, problems: Problems, findings: Findings) -> None:
    files = {name: plan.layout.judgments(name) for name in plan.judgment_files}
    findings.judgments = {name: load_judgments(f) for name, f in files.items() if f.exists()}
    benchmark, listing = plan.study.things_benchmark, plan.image_listing(THINGS)
    judgments = benchmark and findings.judgments.get(benchmark.judgments.name)
    if not (benchmark and judgments and listing and listing.exists()):
        return
    with problems.under("things_benchmark"):
        if plan.trains:
            store, barred = open_store(listing), plan.study.has_seen_imagenet
            fresh = np.array([not (barred and has_letter(i, FROM_IMAGENET)) for i in store.image])
            chosen = choose_photographs(store.image, store.category, fresh, judgments.items)
        else:
            file = read_features(listing, vectors=False)
            chosen = choose_photographs(file.image, file.basic, file.fresh, judgments.items)
        findings.scored = count_scored(benchmark.judgments.name, judgments, chosen)


def _deal_triplets(plan: Plan, problems: Problems) -> None:
    designs = {f"judgments.{name}": one.design for name, one in plan.simulated.items()}
    if plan.study.experiment:
        designs["experiment"] = plan.study.experiment.design
        with problems.under("experiment"):
            plan.taxonomy.column("exemplar")
    level = plan.group_level if plan.group_level in plan.taxonomy.levels else None
    for key, design in designs.items():
        with problems.under(key):
            deal(design, plan.listed, level)


def _find_files(study: Study, problems: Problems) -> None:
    """With no plan to say which files are needed, look for all that the study names."""
    finder = Finder(study.data_dir, study.cache_dir)
    for key, value in study:
        for location in nested(value):
            if isinstance(location, Location) and key != "taxonomy" and location not in _NO_FILES:
                with problems.under(key):
                    finder.local(location)
