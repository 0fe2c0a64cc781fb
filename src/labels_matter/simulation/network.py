"""Many small autoassociators on one array axis, trained by Doug's momentum.

Activity is networks × units × items, so that a layer is one batched product and elementwise work
runs over long rows. A network's weights and biases are one row of `weights`, so that the optimiser
needs one norm and one update.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from labels_matter.study.simulation import Simulation


def layer_sizes(settings: Simulation) -> tuple[int, ...]:
    """The last layer is the reconstruction followed by the label units."""
    return (settings.bits, *settings.hidden, settings.bits + settings.categories)


def count_weights(sizes: Sequence[int]) -> int:
    return sum((below + 1) * above for below, above in pairwise(sizes))


def split_layers(weights: np.ndarray, sizes: Sequence[int]) -> list[np.ndarray]:
    """Views of `weights`, each networks × units × (units below + 1), with the bias last."""
    layers, start = [], 0
    for below, above in pairwise(sizes):
        stop = start + (below + 1) * above
        layers.append(weights[:, start:stop].reshape(len(weights), above, below + 1))
        start = stop
    return layers


def logistic(net_input: np.ndarray) -> np.ndarray:
    """The logistic, in place. Its tanh form cannot overflow and is far faster than `expit`."""
    net_input *= 0.5
    np.tanh(net_input, out=net_input)
    net_input *= 0.5
    net_input += 0.5
    return net_input


class Pass:
    """Forward and backward passes over fixed `patterns` (networks × bits × items).

    It follows changes made in place to `weights`, computes in their precision, and reuses its
    arrays: a result holds until the next call.
    """

    def __init__(self, weights: np.ndarray, sizes: Sequence[int], patterns: np.ndarray) -> None:
        networks, _, items = patterns.shape
        self._layers = split_layers(weights, sizes)
        self._gradient = np.empty_like(weights)
        self._layer_gradients = split_layers(self._gradient, sizes)
        self._activity = [np.empty((networks, n, items), weights.dtype) for n in sizes[1:]]
        # What each layer receives: the activity below it, and a row of ones for the bias.
        self._inputs = [np.ones((networks, n + 1, items), weights.dtype) for n in sizes[:-1]]
        self._inputs[0][:, :-1] = patterns

    def forward(self) -> tuple[np.ndarray, np.ndarray]:
        """The last hidden layer's activity, and the output units' net input."""
        for depth, activity in enumerate(self._activity[:-1]):
            np.matmul(self._layers[depth], self._inputs[depth], out=activity)
            self._inputs[depth + 1][:, :-1] = logistic(activity)
        np.matmul(self._layers[-1], self._inputs[-1], out=self._activity[-1])
        return self._activity[-2], self._activity[-1]

    def gradient(self, targets: np.ndarray, importance: np.ndarray) -> np.ndarray:
        """The gradient of the summed cross-entropy, with each output weighted by `importance`."""
        error = logistic(self.forward()[1])
        error -= targets
        error *= importance
        for depth in reversed(range(len(self._layers))):
            np.matmul(error, self._inputs[depth].mT, out=self._layer_gradients[depth])
            if depth:
                below = self._activity[depth - 1]
                error = self._layers[depth][:, :, :-1].mT @ error
                error *= below
                error *= 1 - below
        return self._gradient


def dougs_momentum(settings: Simulation, step: np.ndarray, gradient: np.ndarray) -> None:
    """Turn each network's previous `step` into its next, in place."""
    length = np.sqrt(np.vecdot(gradient, gradient))[:, None]
    step *= settings.momentum
    step -= gradient * (settings.learning_rate / np.maximum(1, length / settings.gradient_bound))


def train(
    settings: Simulation, weights: np.ndarray, patterns: np.ndarray, labelled: np.ndarray
) -> Iterator[int]:
    """Train `weights` in place, and yield each epoch's number when it ends.

    `patterns` is networks × bits × items, with the items in order of category. The label units of
    a network that is not `labelled` get no error, which is the same as having none.
    """
    labels = np.repeat(np.eye(settings.categories), settings.exemplars, axis=1)
    targets = np.concatenate(
        [patterns, np.broadcast_to(labels, (len(weights), *labels.shape))],
        axis=1,
        dtype=weights.dtype,
    )
    importance = np.ones_like(targets)
    importance[:, settings.bits :] = settings.label_weight * labelled[:, None, None]

    passes = Pass(weights, layer_sizes(settings), patterns)
    step = np.zeros_like(weights)
    for epoch in range(1, settings.epochs + 1):
        dougs_momentum(settings, step, passes.gradient(targets, importance))
        weights += step
        yield epoch
