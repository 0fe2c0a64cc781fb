"""The paper's own experiment: four conditions, on one corpus for each variability."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from labels_matter.io.tables import write_table
from labels_matter.simulation.experiment import (
    LABELLED,
    VARIABILITY,
    Outcome,
    checkpoints,
    run_conditions,
)
from labels_matter.simulation.scores import PAPER_METRICS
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
    epochs = checkpoints(settings)
    outcomes = run_conditions(settings, 1, settings.networks, epochs)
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
    item = np.arange(settings.categories * settings.exemplars)
    parts = []
    for variability, outcome in zip(VARIABILITY, outcomes, strict=True):
        for labelled, hidden in zip(_LABELLED, outcome.hidden[0], strict=True):
            pca = PCA(2, svd_solver="full")
            x, y = pca.fit_transform(hidden.T.astype(float)).T
            explained_x, explained_y = pca.explained_variance_ratio_
            parts.append(
                tidy(
                    {"variability": [variability], "labelled": [labelled], "item": list(item)},
                    category=item // settings.exemplars,
                    x=x,
                    y=y,
                    explained_x=explained_x,
                    explained_y=explained_y,
                )
            )
    return pd.concat(parts)
