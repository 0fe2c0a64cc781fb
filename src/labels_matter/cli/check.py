"""The command `check`: what a run of a study would use, fetch and train, or why it cannot run."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from snakemake.cli import parse_config
from tabulate import SEPARATING_LINE, tabulate

from labels_matter.behaviour.judgments import Judgments
from labels_matter.cli import engine
from labels_matter.cli.checking import Findings, check_study
from labels_matter.cli.outlook import outlook
from labels_matter.common.errors import InputError
from labels_matter.common.representations import CONCEPT_PROTOTYPES, REFERENCE_IMAGES
from labels_matter.study.base import Location
from labels_matter.study.loading import read_settings
from labels_matter.workflow.image_sets import PARTS
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.shipped import study_file


def run(args: argparse.Namespace) -> int:
    # Snakemake reads --configfile and --config, so that they mean what they do in a run.
    _, given = engine.parse(study_file(args.study), Path(), args.passed_on)
    settings = read_settings(list(map(Path, given.configfile)), parse_config(given.config))
    findings = check_study(settings)
    for paragraph in _summary(findings):
        print(paragraph, end="\n\n", flush=True)
    try:
        if findings.plan:
            pictures = {name: sum(counts.values()) for name, counts in findings.images.items()}
            print(outlook(findings.plan.study, given, pictures), end="\n\n", flush=True)
    except InputError as error:
        findings.problems = findings.problems or [str(error)]
    if findings.problems:
        print("The study cannot run:", *findings.problems, sep="\n", file=sys.stderr)
        return 1
    print("No problems found.")
    return 0


def _summary(findings: Findings) -> Iterator[str]:
    """Paragraphs. There are none where the study could not be planned."""
    plan = findings.plan
    if plan is None:
        return
    levels = ", ".join(
        f"{name} ({len(plan.taxonomy.names(name))})" for name in plan.taxonomy.levels
    )
    yield f"Study: {plan.study.name}\nLevels (labels): {levels}"
    if findings.images:
        yield _images(plan, findings)
    for name, judgments in findings.judgments.items():
        yield "\n  ".join(_judgments(plan, findings, name, judgments))
    if downloads := list(_downloads(plan)):
        yield "To download, and so not checked:\n  " + "\n  ".join(downloads)
    else:
        yield "Nothing to download."
    if copies := [asset.path.name for asset in plan.files.changeable() if asset.path.exists()]:
        yield f"Checked as last downloaded; a run fetches these again: {', '.join(copies)}"


def _judgments(plan: Plan, findings: Findings, name: str, judgments: Judgments) -> Iterator[str]:
    read, left_out, notes = len(judgments.choice), dict(judgments.exclusions), []
    count = f"{read:,} {judgments.source}"
    if plan.repeats and name == plan.repeats.name:
        count += ", for the noise ceiling"
    elif name not in plan.judgments and not findings.scored:
        count = f"at most {count}. Those whose three concepts have a photograph will be scored."
    elif name not in plan.judgments:
        scored = findings.scored[CONCEPT_PROTOTYPES]
        count = f"{scored:,} {judgments.source} will be scored"
        left_out["a concept has no photograph"] = read - scored
        notes.append(f"with reference images: {findings.scored[REFERENCE_IMAGES]:,}")
        if plan.trains:
            notes.append("A photograph that proves to copy a training picture can lower these.")
    yield f"Judgments {name}: {count}"
    yield from [f"read: {judgments.origin}"] if judgments.origin else []
    yield from (f"left out: {n:,} {why}" for why, n in left_out.items() if n)
    yield from notes


def _images(plan: Plan, findings: Findings) -> str:
    counts = {part: findings.images[part] for part in PARTS if part in findings.images}
    rows = [[basic, *(n.get(basic, "-") for n in counts.values())] for basic in plan.listed.basic]
    total = ["All", *(sum(n.values()) for n in counts.values())]
    return tabulate(
        [*rows, SEPARATING_LINE, total],
        ["Images", *counts],
        disable_numparse=True,
        colalign=["left", *["right"] * len(counts)],
    )


def _downloads(plan: Plan) -> Iterator[str]:
    for asset in plan.assets:
        if asset.url and not asset.path.exists():
            yield f"{asset.path.name} from {Location(asset.url).file_name}"
    for model, path in plan.published_weights.items():
        if not path.exists():
            yield f"{model} from Hugging Face"
