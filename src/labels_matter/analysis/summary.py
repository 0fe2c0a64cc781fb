"""Every measurement's mean over seeds with its interval, and contrasts between models."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labels_matter.analysis.contrasts import Contrasts, ModelRows
from labels_matter.analysis.covariances import Covariances
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.storage import read_score_sets, read_undefined
from labels_matter.io.tables import write_parts, write_table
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
_ROWS_HELD = 20_000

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

    def compared() -> Iterator[Row]:
        for table, path in sampling.items():
            for keys, measured, models in _cells(read_score_sets(path), conditions):
                keys["table"] = table
                means.extend(keys | row for row in _means(measured, models))
                yield from (keys | row for row in _pairs(measured, models, families))

    # Many conditions have a million contrasts, which are written as they come.
    differences = compared()
    parts = iter(lambda: list(islice(differences, _ROWS_HELD)), [])
    write_parts((pd.DataFrame(part, columns=_CONTRASTS) for part in parts), _CONTRASTS, contrasts)
    write_table(pd.DataFrame(means, columns=_SUMMARY), summary)
    reasons = [(table, *row) for table, path in sampling.items() for row in read_undefined(path)]
    write_table(pd.DataFrame(reasons, columns=_UNDEFINED).drop_duplicates(), undefined)


def _cells(
    score_sets: Sequence[ScoreSet], conditions: Collection[str]
) -> Iterator[tuple[Row, Contrasts, dict[str, ModelRows]]]:
    """The sets of models that were measured in the same way, each with its keys."""
    for score_set in score_sets:
        rows = score_set.rows
        # Accuracies over different numbers of classes are of different tasks.
        names = [name for name in (*KEYS, "readout", "classes", *_OF_SWEEPS) if name in rows]
        cells: dict[tuple[Any, ...], list[int]] = {}
        for position, values in enumerate(rows[names].itertuples(index=False)):
            cells.setdefault(tuple(values), []).append(position)
        for key, positions in cells.items():
            cell = score_set.where(np.isin(np.arange(len(rows)), positions))
            # Every pair is compared, so their covariances are worked out together.
            together = Covariances.of(cell.covariances.matrices())
            measured = Contrasts(replace(cell, covariance=together), conditions)
            of = cell.rows.model.to_numpy()
            models = {m: measured.measurement(np.flatnonzero(of == m)) for m in dict.fromkeys(of)}
            yield dict(zip(names, key, strict=True)), measured, models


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
