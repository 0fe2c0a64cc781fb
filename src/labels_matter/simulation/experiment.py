"""Training and testing networks, with and without labels, on many corpora."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from labels_matter.simulation.network import Pass, count_weights, layer_sizes, logistic, train
from labels_matter.simulation.stimuli import ITEMS, Corpus, Stream, draw_corpus, generator
from labels_matter.study.simulation import Simulation

VARIABILITY = ("low", "high")
LABELLED = (False, True)

# Networks are trained in groups whose activity and weights stay in the processor's cache.
_NUMBERS_PER_GROUP = 240_000
PAPER_METRICS = ("accuracy", "reconstruction_error", "prototype_error")
METRICS = (*PAPER_METRICS, "hidden_separation")


@dataclass(frozen=True)
class Outcome:
    """`scores` is corpora × LABELLED × networks × checkpoints × ITEMS × METRICS.

    `hidden` is corpora × LABELLED × units × trained items: the last hidden layer of the first
    network of each condition, after training.
    """

    corpora: Sequence[Corpus]
    scores: np.ndarray
    hidden: np.ndarray


def checkpoints(settings: Simulation) -> list[int]:
    """Evenly spaced epochs that end with the last."""
    count = min(settings.checkpoints, settings.epochs)
    return [settings.epochs * k // count for k in range(1, count + 1)]


def initial_weights(
    settings: Simulation, corpus: Corpus, labelled: bool, networks: int
) -> np.ndarray:
    """Each condition draws its own weights, as the paper's unpaired tests assume."""
    rng = generator(settings, Stream.WEIGHTS, corpus.index, corpus.flips, labelled)
    shape = (networks, count_weights(layer_sizes(settings)))
    return rng.uniform(-settings.initial_range, settings.initial_range, shape).astype(np.float32)


def run_conditions(
    settings: Simulation, corpora: int, networks: int, epochs: Sequence[int]
) -> list[Outcome]:
    """The paper's four conditions: an outcome for each VARIABILITY."""
    return [
        run(settings, [draw_corpus(settings, k, flips) for k in range(corpora)], networks, epochs)
        for flips in (settings.low_flips, settings.high_flips)
    ]


def run(
    settings: Simulation, corpora: Sequence[Corpus], networks: int, epochs: Sequence[int]
) -> Outcome:
    """Train `networks` unlabelled and labelled networks on each corpus; test them at `epochs`."""
    conditions = list(product(corpora, LABELLED))
    weights = np.concatenate([initial_weights(settings, *c, networks) for c in conditions])
    members = [condition for condition in conditions for _ in range(networks)]

    sizes = layer_sizes(settings)
    numbers = sum(sizes) * settings.categories * settings.exemplars + count_weights(sizes)
    size = max(1, _NUMBERS_PER_GROUP // numbers)
    groups = [
        _run_group(settings, weights[start : start + size], members[start : start + size], epochs)
        for start in range(0, len(members), size)
    ]
    scores, hidden = (np.concatenate(parts) for parts in zip(*groups, strict=True))
    shape = (len(corpora), len(LABELLED), networks)
    return Outcome(
        corpora,
        scores.reshape(shape + scores.shape[1:]),
        hidden.reshape(shape + hidden.shape[1:])[:, :, 0],
    )


def _run_group(
    settings: Simulation,
    weights: np.ndarray,
    members: Sequence[tuple[Corpus, bool]],
    epochs: Sequence[int],
) -> tuple[np.ndarray, np.ndarray]:
    prototypes = np.array([corpus.prototypes for corpus, _ in members], weights.dtype)
    labelled = np.array([labelled for _, labelled in members])
    patterns = [
        np.array([c.items[name].reshape(-1, settings.bits).T for c, _ in members], weights.dtype)
        for name in ITEMS
    ]
    tests = [Pass(weights, layer_sizes(settings), items) for items in patterns]

    scores = np.empty((len(weights), len(epochs), len(ITEMS), len(METRICS)))
    for epoch in train(settings, weights, patterns[0], labelled):
        if epoch in epochs:
            for which, (test, items) in enumerate(zip(tests, patterns, strict=True)):
                hidden, net_input = test.forward()
                scores[:, epochs.index(epoch), which] = score(
                    hidden, net_input[:, : settings.bits], items, prototypes
                )
    return scores, tests[0].forward()[0]


def score(
    hidden: np.ndarray, net_input: np.ndarray, patterns: np.ndarray, prototypes: np.ndarray
) -> np.ndarray:
    """Networks × METRICS, for items in order of category.

    `hidden`, the reconstruction's `net_input` and `patterns` are networks × units × items;
    `prototypes` is networks × categories × bits. Errors are cross-entropies in nats, summed over
    bits and items.
    """
    networks, categories, _ = prototypes.shape
    items = patterns.shape[-1]
    category = np.arange(items) // (items // categories)

    # The squared distance to each prototype, less the part that is the same for all of them.
    distance = prototypes.sum(axis=-1, keepdims=True) - 2 * prototypes @ logistic(net_input.copy())
    accuracy = (distance.argmin(axis=1) == category).mean(axis=-1)

    # Cross-entropy is softplus(z) - target * z, which stays finite when a unit saturates.
    softplus = np.maximum(net_input, 0) + np.log1p(np.exp(-np.abs(net_input)))
    errors = [
        (softplus - target * net_input).sum(axis=(1, 2))
        for target in (patterns, prototypes.mT[:, :, category])
    ]

    centred = hidden - hidden.mean(axis=-1, keepdims=True)
    centres = centred.reshape(networks, -1, categories, items // categories).mean(axis=-1)
    total = np.square(centred).mean(axis=-1).sum(axis=-1)
    between = np.square(centres).mean(axis=-1).sum(axis=-1)
    separation = np.divide(between, total, out=np.zeros_like(total), where=total > 0)
    return np.stack([accuracy, *errors, separation], axis=-1)
