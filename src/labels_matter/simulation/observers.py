"""Observers that know the prototypes. They show the best accuracy that the stimuli allow."""

import numpy as np
from scipy.special import comb

from labels_matter.simulation.stimuli import ITEMS, Corpus, hamming
from labels_matter.study.simulation import Simulation

OBSERVERS = ("nearest_prototype", "ideal_observer")


def observer_accuracy(settings: Simulation, corpus: Corpus) -> np.ndarray:
    """Accuracy as OBSERVERS × ITEMS. Ties share the credit.

    `nearest_prototype` is what a perfect copy of the input would score. `ideal_observer` also
    knows how many bits were flipped, and takes the likeliest category: the ceiling on novel items.
    """
    likelihood = pattern_likelihood(settings.bits, corpus.flips, settings.with_replacement)
    distances = [hamming(corpus.items[name], corpus.prototypes) for name in ITEMS]
    return np.array(
        [[_accuracy(-d) for d in distances], [_accuracy(likelihood[d]) for d in distances]]
    )


def pattern_likelihood(bits: int, flips: int, with_replacement: bool) -> np.ndarray:
    """The chance of drawing one given pattern, by its distance (0 to `bits`) from the prototype."""
    distance = np.arange(bits + 1)
    if with_replacement:
        chance = (distance == 0).astype(float)
        back = distance / bits
        for _ in range(flips):
            chance = np.roll(chance * back, -1) + np.roll(chance * (1 - back), 1)
    else:
        chance = (distance == flips).astype(float)
    return chance / comb(bits, distance)


def _accuracy(evidence: np.ndarray) -> float:
    """`evidence` is true category × item × candidate category."""
    best = evidence == evidence.max(axis=-1, keepdims=True)
    return float(np.diagonal(best / best.sum(axis=-1, keepdims=True), axis1=0, axis2=2).mean())
