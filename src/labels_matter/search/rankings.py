"""Ranking a round of the race, with each candidate's difference from the baseline."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis.choices import score_sets
from labels_matter.analysis.contrasts import Contrasts
from labels_matter.analysis.inputs import Choices
from labels_matter.common.errors import InputError
from labels_matter.common.representations import PLAIN
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.io.tables import read_table, write_table

COLUMNS = [
    *("candidate", "round", "epochs", "grouping", "groups", "random"),
    *("judgments", "source", "split", "n"),
    *("value", "difference", "low", "high", "outcome"),
]
_NUMERIC = ("round", "epochs", "groups", "difference")
BASELINE, KEPT, DROPPED, WON = "baseline", "kept", "dropped", "winner"


def rank(
    *,
    heats: Sequence[Path],
    baseline: Path,
    earlier: Path | None,
    number: int,
    keep: int,
    is_last: bool,
    choices: Choices,
    groupings: Mapping[str, tuple[str, int, str]],
    output: Path,
) -> None:
    """Write the table of `earlier` rounds, and below it this one's candidates from the best down.

    `groupings` describes each candidate that is a generated level, as those three columns do. A
    control is listed under the grouping that it is like.
    """
    reference = np.load(baseline)["sixths"]
    if not reference.size:
        raise InputError("The baseline of the search diverged or collapsed. See logs/search/.")
    *raced, base = (_row(np.load(path), reference, choices) for path in (*heats, baseline))
    raced.sort(key=lambda row: (-row.get("value", -1), row["candidate"]))
    if "value" not in raced[0]:
        raise InputError("Every candidate of the search diverged or collapsed. See logs/search/.")
    for place, row in enumerate(raced):
        row["outcome"] = DROPPED if place >= keep else WON if is_last else KEPT
    table = pd.DataFrame([*raced, base | {"outcome": BASELINE}]).assign(round=number)
    described = [groupings.get(name, ("", None, "")) for name in table.candidate]
    table[["grouping", "groups", "random"]] = pd.DataFrame(described)
    rounds = [as_numbers(read_table(earlier))] if earlier else []
    write_table(pd.concat([*rounds, table.reindex(columns=COLUMNS)]), output)


def _row(heat: Any, baseline: np.ndarray, choices: Choices) -> dict[str, Any]:
    """Each is set against the baseline alone, so the work grows only with their number."""
    row = {"candidate": heat["candidate"].item(), "epochs": heat["epochs"].item()}
    if heat["sixths"].size:
        pair = {Run("candidate", NO_SEED): heat["sixths"], Run(BASELINE, NO_SEED): baseline}
        (scores,) = score_sets(choices, pair, PLAIN, only=choices.deciding_split)
        both = Contrasts(scores, ())
        gain = both.contrast([(1, both.measurement([0])), (-1, both.measurement([1]))])
        row |= scores.rows.iloc[0].to_dict() | {"difference": gain.value}
        if heat["sixths"].tobytes() != baseline.tobytes():
            row["low"], row["high"] = gain.interval()
    return row


def as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """The search's table as it was read, with numbers in the columns that only it has."""
    return table.assign(**{name: pd.to_numeric(table[name]) for name in _NUMERIC})


def going_on(ranking: Path) -> list[str]:
    """The candidates that the table's last round kept, from the best down."""
    rows = as_numbers(read_table(ranking))
    last = rows[rows["round"] == rows["round"].max()]
    return last.candidate[last.outcome.isin([KEPT, WON])].tolist()
