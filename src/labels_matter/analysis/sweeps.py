"""Every measure at each layer, or at chosen epochs, without storing those features.

A run's job keeps only what each measure needs of it, such as its credit on each judgment. The
table's job then sets the runs side by side, so that their contrasts are paired as in other tables.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from labels_matter.analysis.items import Undefined
from labels_matter.analysis.measure import Measure, Sets
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.runs import Run, RunFiles
from labels_matter.io.features import OTHER_LAYER, read_features
from labels_matter.io.files import written_aside

# Each measure that is taken, with its `sweep_inputs`.
Swept = Sequence[tuple[Measure, Any]]

_UNDEFINED = "undefined"
_FIRST, _LAST = ["model", "seed"], ["n", "metric", "value"]


def write_sweep(points: Iterable[tuple[Any, Sets]], run: Run, swept: Swept, output: Path) -> None:
    """A point is a layer's name or an epoch, with the features there."""
    kept, sweeps = {}, [(measure, measure.sweep(given)) for measure, given in swept]
    for point, sets in points:
        for measure, sweep in sweeps:
            undefined = Undefined()
            with undefined.noting(output, run):
                for key, values in sweep.of_run(sets).items():
                    kept[json.dumps([point, measure.kind, key])] = values
            for *_, reason in undefined.rows:
                kept[json.dumps([point, measure.kind, _UNDEFINED])] = np.array(reason)
    with written_aside(output) as aside:
        np.savez_compressed(aside, allow_pickle=False, **kept)


def sweep_reference(
    *, files: Mapping[str, Path], layers: Sequence[str], run: Run, swept: Swept, output: Path
) -> None:
    """Its feature files hold all its layers."""
    read = {name: read_features(path) for name, path in files.items()}

    def at(layer: str) -> Sets:
        return {
            name: replace(file, features=file.extras.get(OTHER_LAYER + layer, file.features))
            for name, file in read.items()
        }

    write_sweep(((layer, at(layer)) for layer in layers), run, swept, output)


def tabulate_sweep(files: RunFiles, swept: Swept, column: str, writer: TableWriter) -> None:
    """`column` is `layer` or `epoch`. The column `measure` names a row's usual table."""
    keys: dict[Any, dict[Run, list[str]]] = defaultdict(lambda: defaultdict(list))
    for run, path in files.items():
        with np.load(path) as file:
            for name in file:
                point, kind, key = json.loads(name)
                if key == _UNDEFINED:
                    writer.undefined.rows.append((*run, f"At {column} {point}: {file[name]}"))
                else:
                    keys[point, kind][run].append(name)
    sweeps, score_sets = {measure.kind: measure.sweep(given) for measure, given in swept}, []
    for (point, kind), names in keys.items():
        runs = {run: _read(files[run], own) for run, own in names.items()}
        for one in sweeps[kind].across(runs):
            table = one.rows.get("measure", kind)
            score_sets.append(one.assign(**{column: point}, measure=table))
    first = [*_FIRST, column, "measure"]
    others = dict.fromkeys(name for one in score_sets for name in one.rows)
    writer.write_scores(
        score_sets, [*first, *(k for k in others if k not in first + _LAST), *_LAST]
    )


def _read(path: Path, names: Sequence[str]) -> dict[str, np.ndarray]:
    with np.load(path) as file:
        return {json.loads(name)[-1]: file[name] for name in names}
