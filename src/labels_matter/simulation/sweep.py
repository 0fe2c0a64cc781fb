"""Where labels help: the simulation over a grid of variability and prototype distance."""

from pathlib import Path

import pandas as pd

from labels_matter.io.tables import write_table
from labels_matter.simulation.experiment import run
from labels_matter.simulation.stimuli import draw_corpus
from labels_matter.simulation.summaries import over_corpora
from labels_matter.study.simulation import Simulation


def sweep(settings: Simulation, table: Path) -> None:
    """Write each cell's means over corpora, with the study's own network and way of flipping."""
    grid, cells = settings.sweep, {}
    for distance in sorted(set(grid.prototype_distances)):
        cell = settings.model_copy(update={"prototype_distance": distance})
        for flips in sorted(set(grid.flips)):
            corpora = [draw_corpus(cell, index, flips) for index in range(grid.corpora)]
            outcome = run(cell, corpora, grid.networks, [cell.epochs])
            cells[distance, flips] = over_corpora(cell, outcome)
    keys = ["prototype_distance", "flips"]
    write_table(pd.concat(cells, names=keys).reset_index(keys), table)
