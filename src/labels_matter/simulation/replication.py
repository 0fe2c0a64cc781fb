"""The paper's own experiment: four conditions, on one corpus for each variability."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from labels_matter.io.tables import write_table
from labels_matter.simulation import experiment
from labels_matter.simulation.experiment import LABELLED, PAPER_METRICS, VARIABILITY, Outcome
from labels_matter.simulation.significance import significance_table
from labels_matter.simulation.stimuli import ITEMS
from labels_matter.simulation.summaries import interval, tidy
from labels_matter.study.simulation import Simulation

_LABELLED = [str(labelled).lower() for labelled in LABELLED]
_CONDITIONS: dict[str, Sequence] = {"variability": VARIABILITY, "labelled": _LABELLED}
_MEASURES: dict[str, Sequence] = {"items": ITEMS, "metric": PAPER_METRICS}


def replicate(
    settings: Simulation, table: Path, curves: Path, tests: Path, components: Path
) -> None:
    """Write each network's last epoch, the mean curves, the tests, and the hidden layer's PCA."""
    epochs = experiment.checkpoints(settings)
    outcomes = experiment.run_conditions(settings, 1, settings.networks, epochs)
    scores = np.stack([outcome.scores[0, ..., : len(PAPER_METRICS)] for outcome in outcomes])

    axes = {**_CONDITIONS, "network": range(settings.networks), **_MEASURES}
    write_table(tidy(axes, value=scores[:, :, :, -1]), table)

    estimate, low, high = interval(np.moveaxis(scores, 2, 0))
    axes = {**_CONDITIONS, "epoch": epochs, **_MEASURES}
    write_table(tidy(axes, n=settings.networks, estimate=estimate, low=low, high=high), curves)

    write_table(significance_table(scores), tests)
    write_table(_components(settings, outcomes), components)


def _components(settings: Simulation, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Networks share no hidden space, so each condition shows its first network."""
    items = range(settings.categories * settings.exemplars)
    hidden = [layer.T.astype(float) for outcome in outcomes for layer in outcome.hidden[0]]
    fits = [PCA(2, svd_solver="full") for _ in hidden]
    points = np.concatenate(list(map(PCA.fit_transform, fits, hidden)))
    explained = np.repeat([fit.explained_variance_ratio_ for fit in fits], len(items), axis=0)
    table = tidy({**_CONDITIONS, "item": items})
    table["category"] = table["item"] // settings.exemplars
    table[["x", "y", "explained_x", "explained_y"]] = np.hstack([points, explained])
    return table
