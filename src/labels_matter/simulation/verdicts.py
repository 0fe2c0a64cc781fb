"""Judging the paper's claims over many corpora, by the rules in docs/simulation.md."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.measures.intervals import ALPHA
from labels_matter.measures.verdicts import (
    COLUMNS,
    CONTRADICTED,
    NO_VERDICT,
    NOT_SETTLED,
    SUPPORTED,
    decide,
)
from labels_matter.simulation.claims import CLAIMS, Claim, Expected, Means
from labels_matter.simulation.paper import PAPER
from labels_matter.simulation.summaries import interval
from labels_matter.study.simulation import Simulation


def verdict(expected: Expected, low: np.ndarray, high: np.ndarray, margin: float) -> str:
    least, most = {
        "above zero": (0, np.inf),
        "below zero": (-np.inf, 0),
        "no effect": (-margin, margin),
        "near perfect": (1 - margin, np.inf),
    }[expected]
    return decide(low, high, least, most)


def verdict_table(settings: Simulation, means: Mapping[str, Means]) -> pd.DataFrame:
    """A row per claim, for the study's own reading. `means` holds each of the named readings."""
    readings = settings.named_readings
    own = next(iter(readings))
    judged = {
        name: [_judge(claim, means[name], settings.margin) for claim in CLAIMS] for name in readings
    }
    verdicts = pd.DataFrame(
        {name: [row["verdict"] for row in rows] for name, rows in judged.items()}
    )
    rows = [
        {**row, "note": f"{row['note']} {_disagreement(others, row['verdict'])}".strip()}
        for row, (_, others) in zip(judged[own], verdicts.iterrows(), strict=True)
    ]

    shallow = readings[own].model_copy(update={"hidden": settings.hidden[:1]})
    one_layer = [name for name, reading in readings.items() if reading == shallow != readings[own]]
    last_epoch = verdicts[[claim.when == "last epoch" for claim in CLAIMS]]
    rows.append(_footnote(last_epoch[own], last_epoch[one_layer[0]] if one_layer else None))
    table = pd.DataFrame(rows).assign(paper=PAPER, n=settings.repeats.corpora, basis="simulation")
    return table[COLUMNS]


def _judge(claim: Claim, means: Means, margin: float) -> dict[str, Any]:
    values = claim.value(means)
    if claim.when == "last epoch":
        values = values[:, -1:]
    elif claim.when == "mean over training":
        values = values.mean(axis=1, keepdims=True)
    estimate, low, high = interval(values, ALPHA / values.shape[1])
    shown = np.abs(estimate).argmax()

    note = ""
    if claim.expected == "no effect":
        note = f"No effect means within ±{margin:g}."
    elif claim.expected == "near perfect":
        note = f"Very close means above {1 - margin:g}."
    elif claim.paper_value is not None:
        note = (
            f"The verdict is on the direction. {np.sum(values >= claim.paper_value)} of "
            f"{len(values)} corpora reach the paper's gain of {claim.paper_value:.4g}."
        )
    return {
        "claim": claim.id,
        "statement": claim.statement,
        "measure": claim.measure,
        "paper_figure": claim.paper_figure,
        "estimate": estimate[shown],
        "low": low[shown],
        "high": high[shown],
        "verdict": verdict(claim.expected, low, high, margin),
        "note": note,
    }


def _disagreement(by_reading: pd.Series, own: str) -> str:
    """A note of each other reading of the paper under which the verdict differs."""
    others = by_reading[by_reading != own]
    return " ".join(f"Under the reading {name}: {result}." for name, result in others.items())


def _footnote(own: pd.Series, one_layer: pd.Series | None) -> dict[str, Any]:
    row = {
        "claim": "one_hidden_layer",
        "statement": "The pattern of results is the same with one hidden layer",
        "measure": "share of last-epoch claims that keep their verdict",
        "paper_figure": "footnote i",
    }
    if one_layer is None:
        note = "It needs a reading that is the study's own, cut to its first hidden layer."
        return {**row, "verdict": NO_VERDICT, "note": note}

    changed = own != one_layer
    if (changed & (own != NOT_SETTLED) & (one_layer != NOT_SETTLED)).any():
        result = CONTRADICTED
    else:
        result = NOT_SETTLED if changed.any() else SUPPORTED
    note = f"{changed.sum()} of {len(changed)} verdicts change."
    return {**row, "estimate": 1 - changed.mean(), "verdict": result, "note": note}
