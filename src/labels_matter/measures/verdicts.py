"""A row of the table of verdicts: a claim that something lies in a range, and how it fared."""

import math
from typing import Any, NamedTuple

import numpy as np

from labels_matter.measures.intervals import MOST_SEEDS

SUPPORTED, CONTRADICTED, NOT_SETTLED = "supported", "contradicted", "not settled"
NO_VERDICT = "no verdict"
COLUMNS = [
    *("paper", "claim", "statement", "measure", "paper_figure", "estimate", "low", "high", "n"),
    *("verdict", "basis", "note"),
]


class Finding(NamedTuple):
    """An estimate with its 95% interval, from `n` `units` of which a verdict needs `least`.

    `seeds_needed` would settle it, and is infinite where more seeds alone would not.
    """

    estimate: float
    low: float
    high: float
    seeds: int
    seeds_needed: float
    n: int
    least: int
    units: str


def decide(
    low: float | np.ndarray, high: float | np.ndarray, least: float = 0, most: float = np.inf
) -> str:
    """Supported if every interval is inside the claimed range; contradicted if one is outside."""
    if np.all((least < low) & (high < most)):
        return SUPPORTED
    return CONTRADICTED if np.any((high < least) | (most < low)) else NOT_SETTLED


def verdict_row(finding: Finding, note: str = "", **columns: str) -> dict[str, Any]:
    """For a claim that something about trained models is above zero.

    `columns` are the table's other text columns.
    """
    verdict, reason = _verdict(finding)
    numbers = {key: getattr(finding, key) for key in ("estimate", "low", "high", "n")}
    return {**columns, **numbers, "verdict": verdict, "note": f"{note} {reason}".strip()}


def _verdict(finding: Finding) -> tuple[str, str]:
    if finding.n < finding.least:
        return NO_VERDICT, f"A verdict needs at least {finding.least:,} {finding.units}."
    if math.isnan(finding.low):
        return NO_VERDICT, "These data give no interval."
    if finding.seeds < 2:
        return NO_VERDICT, "A verdict needs two or more seeds, since trainings vary."
    verdict = decide(finding.low, finding.high)
    if verdict != NOT_SETTLED:
        return verdict, ""
    if math.isinf(finding.seeds_needed):
        return verdict, f"It needs more data: {MOST_SEEDS} seeds would not settle it."
    seeds = f"{finding.seeds_needed:.0f}"
    return verdict, f"If this estimate holds, about {seeds} seeds would settle it."
