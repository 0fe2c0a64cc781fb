"""Fitting SPoSE (Zheng et al. 2019) to judgments, and scoring it only on triplets it never saw.

The model gives each item a non-negative vector, and a pair is kept with the softmax of its dot
product. On such weights the L1 penalty is linear, so a bounded optimiser reaches exact zeros.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median_low

import numpy as np
from scipy.optimize import Bounds, minimize

from labels_matter.behaviour.judgments import load_judgments
from labels_matter.behaviour.screening import triplet_keys
from labels_matter.common.errors import InputError
from labels_matter.io.features import write_features
from labels_matter.io.files import written_aside
from labels_matter.measures.choice_model import ChoiceModel
from labels_matter.measures.odd_one_out import credit
from labels_matter.study.judgments import SposeFit

MAX_ITEMS = 5000
_OPTIMISER = {"maxiter": 150, "ftol": 1e-6, "maxcor": 5}


def fit_spose(settings: SposeFit, judgments: Path, output: Path, held_out: Path) -> None:
    """Write the fit to all judgments, and each judgment's credit from a fit without its triplet."""
    given = load_judgments(judgments)
    vectors, earned, penalty = cross_fit(settings, given.odd_last(), len(given.items))
    with written_aside(held_out) as aside:
        np.save(aside, earned)
    provenance = {
        "model": "fitted SPoSE",
        "source": given.source,
        "judgments": len(earned),
        "penalty": penalty,
        "held_out_accuracy": float(earned.mean()),
    }
    write_features(output, [{"features": vectors}], given.items, given.items, provenance)


def cross_fit(
    settings: SposeFit, odd_last: np.ndarray, items: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """The embedding of all judgments, their out-of-fold credit, and the embedding's penalty.

    Folds hold distinct triplets. Each fold's penalty is chosen on the next fold, with a fit to the
    rest, so the scored responses shape neither the vectors nor the penalty.
    """
    keys, triplet = np.unique(triplet_keys(odd_last), return_inverse=True)
    if len(keys) < settings.folds or items > MAX_ITEMS:
        raise InputError(
            f"Fitting SPoSE takes at least {settings.folds} distinct triplets, one for each fold, "
            f"and at most {MAX_ITEMS:,} items. The judgments have {len(keys):,} and {items:,}."
        )
    rng = np.random.default_rng(settings.seed)
    fold = rng.permutation(len(keys))[triplet] % settings.folds
    start = rng.uniform(0, 2 / np.sqrt(settings.dimensions), (items, settings.dimensions))
    earned, penalties = np.empty(len(odd_last)), []
    for scored in range(settings.folds):
        tuning = fold == (scored + 1) % settings.folds
        train = _Choices(odd_last[(fold != scored) & ~tuning], items)
        judge = _Choices(odd_last[tuning], items)
        vectors, penalty = min(
            train.path(start, settings.penalties), key=lambda fit: judge.scale_free_loss(fit[0])
        )
        vectors = _Choices(odd_last[fold != scored], items).fit(vectors, penalty)
        earned[fold == scored] = credit(vectors @ vectors.T, odd_last[fold == scored])
        penalties.append(penalty)
    penalty = median_low(penalties)
    steps = [step for step in settings.penalties if step <= penalty]
    *_, (vectors, _) = _Choices(odd_last, items).path(start, steps)
    weights = vectors.sum(axis=0)
    kept = np.argsort(-weights)[: max(1, np.count_nonzero(weights))]
    return vectors[:, kept], earned, penalty


class _Choices(ChoiceModel):
    def path(
        self, start: np.ndarray, penalties: Sequence[float]
    ) -> Iterator[tuple[np.ndarray, float]]:
        """A fit for each penalty, from the weakest up, each starting from the last.

        Zero is a local minimum. From random vectors, a strong penalty would reach it before the
        items had found their neighbours.
        """
        for penalty in sorted(penalties):
            start = self.fit(start, penalty)
            yield start, penalty

    def fit(self, start: np.ndarray, penalty: float) -> np.ndarray:
        def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self.loss(weights.reshape(start.shape))
            return loss + penalty * weights.sum(), gradient.ravel() + penalty

        found = minimize(
            penalised,
            start.ravel(),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(0, np.inf),
            options=_OPTIMISER,
        )
        return found.x.reshape(start.shape)
