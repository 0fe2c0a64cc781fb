"""Corpora of bit patterns, and the best accuracy that they allow.

Prototypes are equidistant, and items are made by flipping their bits.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.special import comb

from labels_matter.study.simulation import Simulation

ITEMS = ("trained", "novel")
OBSERVERS = ("nearest_prototype", "ideal_observer")


class Stream(IntEnum):
    PROTOTYPES = 0
    TRAINED = 1
    NOVEL = 2
    WEIGHTS = 3


def generator(settings: Simulation, stream: Stream, *key: int) -> np.random.Generator:
    """Randomness that depends on `key` alone, so that asking for more changes no earlier draw."""
    return np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=(stream, *key)))


@dataclass(frozen=True)
class Corpus:
    """Boolean patterns: `prototypes` is categories × bits, `items[name]` categories × n × bits."""

    index: int
    flips: int
    prototypes: np.ndarray
    items: dict[str, np.ndarray]


def draw_corpus(settings: Simulation, index: int, flips: int) -> Corpus:
    """Corpus number `index`. Its prototypes are the same for every number of flips."""
    prototypes = _prototypes(settings, generator(settings, Stream.PROTOTYPES, index))

    def distort(patterns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return patterns ^ _flipped_bits(patterns.shape, flips, settings.with_replacement, rng)

    trained = np.repeat(prototypes[:, None], settings.exemplars, axis=1)
    trained = distort(trained, generator(settings, Stream.TRAINED, index, flips))
    seen = trained.reshape(-1, settings.bits)

    rng = generator(settings, Stream.NOVEL, index, flips)
    sources = np.repeat(prototypes[:, None], settings.novel_exemplars, axis=1)
    novel = distort(sources, rng)
    while (repeated := (hamming(novel, seen) == 0).any(axis=-1)).any():
        novel[repeated] = distort(sources[repeated], rng)
    return Corpus(index, flips, prototypes, dict(zip(ITEMS, (trained, novel), strict=True)))


def hamming(patterns: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Differing bits between each of `patterns` (… × bits) and each of `others` (m × bits)."""
    agreement = (2.0 * patterns - 1) @ (2.0 * others - 1).T
    return ((patterns.shape[-1] - agreement) / 2).astype(int)


def _prototypes(settings: Simulation, rng: np.random.Generator) -> np.ndarray:
    """Each prototype flips bits of its own in a common base, so all pairs are equally far."""
    base = rng.random(settings.bits) < 0.5
    owner = rng.permutation(settings.bits) // (settings.prototype_distance // 2)
    return base ^ (owner == np.arange(settings.categories)[:, None])


def _flipped_bits(
    shape: tuple[int, ...], flips: int, with_replacement: bool, rng: np.random.Generator
) -> np.ndarray:
    bits = shape[-1]
    if with_replacement:
        return rng.multinomial(flips, np.full(bits, 1 / bits), size=shape[:-1]) % 2 == 1
    return rng.permuted(np.broadcast_to(np.arange(bits) < flips, shape), axis=-1)


def observer_accuracy(settings: Simulation, corpus: Corpus) -> np.ndarray:
    """Accuracy of observers that know the prototypes, as OBSERVERS × ITEMS. Ties share the credit.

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
