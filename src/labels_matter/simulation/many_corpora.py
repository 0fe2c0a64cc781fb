"""The simulation over many corpora: each reading of the method, and where labels help."""

from pathlib import Path

import pandas as pd

from labels_matter.io.tables import write_table
from labels_matter.simulation import paper
from labels_matter.simulation.claims import Means
from labels_matter.simulation.experiment import VARIABILITY, checkpoints, run, run_conditions
from labels_matter.simulation.stimuli import draw_corpus
from labels_matter.simulation.summaries import over_corpora
from labels_matter.simulation.verdicts import verdict_table
from labels_matter.study.simulation import PAPER_READING, Simulation

_KEYS = ["reading", "learner", "variability", "items", "metric"]


def compare_readings(settings: Simulation, table: Path, verdicts: Path) -> None:
    """Write the readings, the study's own first after the paper, and the verdicts on that one."""
    readings = settings.named_readings
    means, parts = {}, []
    for name, reading in readings.items():
        variant = settings.model_copy(update=dict(reading))
        outcomes = run_conditions(
            variant, settings.repeats.corpora, settings.repeats.networks, checkpoints(settings)
        )
        means[name] = Means(outcomes)
        parts += [
            over_corpora(variant, outcome).assign(reading=name, variability=variability, note="")
            for variability, outcome in zip(VARIABILITY, outcomes, strict=True)
        ]

    printed = pd.DataFrame(
        [(PAPER_READING, *key, "accuracy", *figure) for key, figure in paper.ACCURACY.items()],
        columns=[*_KEYS, "estimate", "note"],
    )
    columns = [*_KEYS, "n", "estimate", "low", "high", "sd", "note"]
    write_table(pd.concat([printed, *parts])[columns], table)
    write_table(verdict_table(settings, means), verdicts)


def sweep(settings: Simulation, table: Path) -> None:
    """Write means over a grid of variability and prototype distance, under the study's reading."""
    grid, cells = settings.sweep, {}
    for distance in sorted(set(grid.prototype_distances)):
        cell = settings.model_copy(update={"prototype_distance": distance})
        for flips in sorted(set(grid.flips)):
            corpora = [draw_corpus(cell, index, flips) for index in range(grid.corpora)]
            outcome = run(cell, corpora, grid.networks, [cell.epochs])
            cells[distance, flips] = over_corpora(cell, outcome)
    keys = ["prototype_distance", "flips"]
    write_table(pd.concat(cells, names=keys).reset_index(keys), table)
