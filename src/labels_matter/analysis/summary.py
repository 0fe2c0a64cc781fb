"""Every measurement's mean over seeds with its interval, and contrasts between models."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis.contrasts import Contrasts, ModelRows
from labels_matter.analysis.storage import read_score_sets, read_undefined
from labels_matter.io.tables import write_table
from labels_matter.measures.intervals import ALPHA

KEYS = (
    *("level", "judgments", "source", "representation", "split", "target"),
    *("distortion", "strength", "metric"),
)
_OF_SWEEPS = ("measure", "layer", "epoch")
_MEASURED = ["seeds", "n", "estimate", "low", "high"]
_SUMMARY = ["table", "model", *KEYS, *_MEASURED, "readout", *_OF_SWEEPS]
_CONTRASTS = ["table", "model", "other", *KEYS, *_MEASURED, "p", "p_adjusted", "readout", "family"]
_CONTRASTS += _OF_SWEEPS
_UNDEFINED = ["table", "model", "seed", "reason"]

Row = dict[str, Any]
Pair = tuple[str, str]


def summarise(
    *,
    sampling: Mapping[str, Path],
    conditions: Sequence[str],
    summary: Path,
    contrasts: Path,
    undefined: Path,
    references: Sequence[str] = (),
    planned: Sequence[Pair] = (),
) -> None:
    """`sampling` maps a table's name to its sampling file."""
    all_pairs = list(combinations([*conditions, *references], 2))
    families = {
        "conditions": [pair for pair in all_pairs if pair[1] in conditions],
        "references": [pair for pair in all_pairs if pair[1] in references],
        "planned": planned,
    }
    means: list[Row] = []
    differences: list[Row] = []
    for table, path in sampling.items():
        for score_set in read_score_sets(path):
            measured = Contrasts(score_set, conditions)
            for keys, models in _cells(measured):
                keys["table"] = table
                means += (keys | row for row in _means(measured, models))
                differences += (keys | row for row in _pairs(measured, models, families))
    write_table(pd.DataFrame(means, columns=_SUMMARY), summary)
    write_table(pd.DataFrame(differences, columns=_CONTRASTS), contrasts)
    reasons = [(table, *row) for table, path in sampling.items() for row in read_undefined(path)]
    write_table(pd.DataFrame(reasons, columns=_UNDEFINED).drop_duplicates(), undefined)


def _cells(measured: Contrasts) -> Iterator[tuple[Row, dict[str, ModelRows]]]:
    """The sets of models that were measured in the same way, each with its keys."""
    rows = measured.score_set.rows
    # Accuracies over different numbers of classes are of different tasks.
    names = [name for name in (*KEYS, "readout", "classes", *_OF_SWEEPS) if name in rows]
    cells: dict[tuple[Any, ...], dict[str, list[int]]] = {}
    for position, (model, *keys) in enumerate(rows[["model", *names]].itertuples(index=False)):
        cells.setdefault(tuple(keys), {}).setdefault(model, []).append(position)
    for values, models in cells.items():
        measurements = {model: measured.measurement(found) for model, found in models.items()}
        yield dict(zip(names, values, strict=True)), measurements


def _means(measured: Contrasts, models: Mapping[str, ModelRows]) -> Iterator[Row]:
    sizes = measured.score_set.rows.n.to_numpy()
    for model, one in models.items():
        mean, n = measured.contrast([(1, one)]), sizes[list(one.positions)].min()
        if measured.scale.kind == "proportion":
            low, high = np.clip(mean.test.proportion_interval(n), 0, 1)
        else:
            low, high = mean.interval()
        numbers = (mean.test.seeds, n, mean.value, low, high)
        yield {"model": model, **dict(zip(_MEASURED, numbers, strict=True))}


def _pairs(
    measured: Contrasts, models: Mapping[str, ModelRows], families: Mapping[str, Sequence[Pair]]
) -> Iterator[Row]:
    """`model` minus `other`: by Tukey's test among conditions, and else by Bonferroni's."""
    sizes, pool = measured.score_set.rows.n.to_numpy(), measured.pool(models.values())
    for family, wanted in families.items():
        pairs = [(model, other) for model, other in wanted if model in models and other in models]
        groups, tests = 2, len(pairs)
        if family == "conditions":
            groups, tests = len({model for pair in pairs for model in pair}), 1
        for model, other in pairs:
            difference = measured.contrast([(1, models[model]), (-1, models[other])], pool)
            n = sizes[[*models[model].positions, *models[other].positions]].min()
            ends = difference.interval(ALPHA / tests, groups)
            numbers = (difference.test.seeds, n, difference.value, *ends)
            yield {
                "model": model,
                "other": other,
                **dict(zip(_MEASURED, numbers, strict=True)),
                "p": difference.test.p(),
                "p_adjusted": np.minimum(difference.test.p(groups) * tests, 1),
                "family": family,
            }
