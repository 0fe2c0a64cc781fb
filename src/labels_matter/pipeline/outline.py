"""What a run of a checked study would use, fetch and train, as text for a terminal."""

from collections.abc import Iterator

from tabulate import SEPARATING_LINE, tabulate

from labels_matter.pipeline.checking import PARTS, Findings
from labels_matter.pipeline.plan import Plan
from labels_matter.study.base import Location


def outline(findings: Findings) -> Iterator[str]:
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
        dropped = (f"\n  left out: {n:,} {why}" for why, n in judgments.exclusions.items() if n)
        details = (judgments.origin and f"\n  read: {judgments.origin}") + "".join(dropped)
        yield f"Judgments {name}: {len(judgments.choice):,} {judgments.source}{details}"
    if downloads := list(_downloads(plan)):
        yield "To download, and so not checked:\n  " + "\n  ".join(downloads)
    else:
        yield "Nothing to download."
    stages, seeds = sum(bool(one.targets) for one in plan.stages.values()), len(plan.study.seeds)
    yield f"Trainings: {stages * seeds} ({stages} for each seed)"


def _images(plan: Plan, findings: Findings) -> str:
    counts = {part: findings.images[part] for part in PARTS if part in findings.images}
    rows = [[basic, *(n.get(basic, "-") for n in counts.values())] for basic in plan.taxonomy.basic]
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
    for name, settings in plan.study.pretrained.items():
        if plan.trains and not plan.pretrained_weights(name).exists():
            yield f"{settings.model} from Hugging Face"
