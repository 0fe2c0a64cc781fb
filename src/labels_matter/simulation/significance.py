"""The paper's t and F tests, on the networks of one corpus."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from labels_matter.simulation.experiment import PAPER_METRICS, VARIABILITY
from labels_matter.simulation.paper import STATISTICS
from labels_matter.simulation.stimuli import ITEMS

_ONE_WAY = (
    "The paper calls this the interaction, but its degrees of freedom are those of a one-way test, "
    "which either main effect can make significant."
)
_OVER_TRAINING = "Checkpoints of the same networks are not independent, so p is only descriptive."
_CONSTANT = "No test: the scores do not vary within conditions."


class Test(NamedTuple):
    effect: str
    test: str
    df1: int | None
    df2: int
    statistic: float
    p: float
    note: str = ""


def significance_table(scores: np.ndarray) -> pd.DataFrame:
    """`scores` is VARIABILITY × LABELLED × networks × checkpoints × ITEMS × PAPER_METRICS."""
    rows = []
    with warnings.catch_warnings():
        # SciPy warns of a condition at ceiling. The test holds unless every condition is.
        warnings.simplefilter("ignore", RuntimeWarning)
        for (m, metric), (i, items) in product(enumerate(PAPER_METRICS), enumerate(ITEMS)):
            curves = scores[..., i, m]
            for test in (*_last_epoch(curves[..., -1]), *_over_training(curves.mean(axis=2))):
                if not np.isfinite(test.statistic):
                    test = test._replace(statistic=np.nan, p=np.nan, note=_CONSTANT)
                rows.append((metric, items, *test, STATISTICS.get((metric, items, test.effect))))
    table = pd.DataFrame(rows, columns=["metric", "items", *Test._fields, "paper_statistic"])
    return table.assign(note=table.pop("note"))


def _last_epoch(cells: np.ndarray) -> Iterator[Test]:
    n = cells.shape[-1]
    for variability, (unlabelled, labelled) in zip(VARIABILITY, cells, strict=True):
        t, p = stats.ttest_ind(labelled, unlabelled)
        yield Test(f"labels_at_{variability}", "t", None, 2 * n - 2, t, p)

    for effect, groups, note in (
        ("variability", cells.reshape(2, -1), ""),
        ("labels", cells.swapaxes(0, 1).reshape(2, -1), ""),
        ("four_conditions", cells.reshape(4, -1), _ONE_WAY),
    ):
        f, p = stats.f_oneway(*groups)
        yield Test(effect, "one-way F", len(groups) - 1, groups.size - len(groups), f, p, note)

    # In a balanced 2 × 2 design the interaction is the one contrast: the difference of differences.
    contrast = np.diff(np.diff(cells.mean(axis=-1), axis=1), axis=0).item()
    f = n * contrast**2 / 4 / cells.var(axis=-1, ddof=1).mean()
    yield Test("interaction", "two-way F", 1, 4 * n - 4, f, stats.f.sf(f, 1, 4 * n - 4))


def _over_training(curves: np.ndarray) -> Iterator[Test]:
    df = curves.shape[-1] - 1
    if df:
        for variability, (unlabelled, labelled) in zip(VARIABILITY, curves, strict=True):
            t, p = stats.ttest_rel(labelled, unlabelled)
            effect = f"labels_at_{variability}_over_training"
            yield Test(effect, "paired t", None, df, t, p, _OVER_TRAINING)
