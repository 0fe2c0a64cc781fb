"""Judging the paper's claims over many corpora, by the rules in docs/simulation.md."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.measures import verdicts
from labels_matter.measures.intervals import ALPHA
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
    return verdicts.decide(low, high, least, most)


def verdict_table(settings: Simulation, means: Mapping[str, Means]) -> pd.DataFrame:
    """A row per claim, for the study's own reading. `means` holds each of the named readings."""
    readings = settings.named_readings
    own = next(iter(readings))
    judged = {
        name: pd.DataFrame(_judge(claim, means[name], settings.margin) for claim in CLAIMS.values())
        for name in readings
    }
    by_reading = pd.DataFrame({name: table.verdict for name, table in judged.items()})
    notes = judged[own].note + " " + by_reading.apply(_disagreement, axis="columns")
    rows = judged[own].assign(claim=list(CLAIMS), note=notes.str.strip()).to_dict("records")

    shallow = readings[own].model_copy(update={"hidden": settings.hidden[:1]})
    one_layer = [name for name, reading in readings.items() if reading == shallow != readings[own]]
    last_epoch = by_reading[[claim.when == "last epoch" for claim in CLAIMS.values()]]
    rows.append(_footnote(last_epoch[own], last_epoch[one_layer[0]] if one_layer else None))
    table = pd.DataFrame(rows).assign(paper=PAPER, n=settings.repeats.corpora, basis="simulation")
    return table[verdicts.COLUMNS]


def _judge(claim: Claim, means: Means, margin: float) -> dict[str, Any]:
    measure, values = claim.measure, claim.value(means)
    if claim.when == "last epoch":
        values = values[:, -1:]
    elif claim.when == "mean over training":
        measure, values = f"{measure}, mean over checkpoints", values.mean(axis=1, keepdims=True)
    else:
        measure += ", at the checkpoint where it is largest"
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
        "statement": claim.statement,
        "measure": measure,
        "paper_figure": claim.paper_figure,
        "estimate": estimate[shown],
        "low": low[shown],
        "high": high[shown],
        "verdict": verdict(claim.expected, low, high, margin),
        "note": note,
    }


def _disagreement(by_reading: pd.Series) -> str:
    """A note of each reading under which the verdict differs from the first, the study's own."""
    others = by_reading[by_reading != by_reading.iloc[0]]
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
        return {**row, "verdict": verdicts.NO_VERDICT, "note": note}

    changed = own != one_layer
    if (changed & (own != verdicts.NOT_SETTLED) & (one_layer != verdicts.NOT_SETTLED)).any():
        result = verdicts.CONTRADICTED
    else:
        result = verdicts.NOT_SETTLED if changed.any() else verdicts.SUPPORTED
    note = f"{changed.sum()} of {len(changed)} verdicts change."
    return {**row, "estimate": 1 - changed.mean(), "verdict": result, "note": note}
