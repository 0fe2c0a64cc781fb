import numpy as np
import pytest
import torch
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.metrics import calinski_harabasz_score, log_loss

from labels_matter.simulation.experiment import score
from labels_matter.simulation.network import (
    Pass,
    count_weights,
    dougs_momentum,
    layer_sizes,
    split_layers,
    train,
)
from labels_matter.simulation.stimuli import draw_corpus
from labels_matter.study.simulation import Simulation


def test_the_default_network_is_the_papers():
    sizes = layer_sizes(Simulation())
    assert sizes == (30, 6, 6, 34)
    assert count_weights(sizes) == (30 * 6 + 6) + (6 * 6 + 6) + (6 * 30 + 30) + (6 * 4 + 4)


@pytest.mark.parametrize("sizes", [(5, 3, 7), (5, 3, 4, 7), (5, 2, 4, 3, 7)])
def test_gradients_match_finite_differences(sizes):
    rng = np.random.default_rng(len(sizes))
    weights = rng.uniform(-1, 1, (2, count_weights(sizes)))
    patterns, targets = rng.integers(2, size=(2, 5, 6)), rng.integers(2, size=(2, 7, 6))
    importance = np.ones((2, 7, 6))
    importance[0, 5:], importance[1, 5:] = 10, 0

    def loss(flat, k):
        activity = patterns[k]
        for (layer,) in split_layers(flat[None], sizes):
            activity = expit(layer[:, :-1] @ activity + layer[:, -1:])
        return -(importance[k] * np.log(np.where(targets[k], activity, 1 - activity))).sum()

    gradient = Pass(weights, sizes, patterns).gradient(targets, importance)
    for k in range(2):
        assert gradient[k] == pytest.approx(approx_fprime(weights[k], loss, 1e-7, k), abs=1e-4)


def test_dougs_momentum_matches_a_hand_calculation():
    step = np.zeros((2, 2))
    # Length 5 is cut to 1; length 0.5 is left alone.
    dougs_momentum(Simulation(), step, np.array([[3, 4], [0.3, 0.4]]))
    np.testing.assert_allclose(step, [[-0.06, -0.08], [-0.03, -0.04]])
    dougs_momentum(Simulation(), step, np.array([[0, -2.0], [0, 0]]))
    np.testing.assert_allclose(step, [[-0.054, -0.072 + 0.1], [-0.027, -0.036]])


def test_the_gradient_bound_is_a_length():
    step = np.zeros((1, 2))
    dougs_momentum(Simulation(gradient_bound=2.5, learning_rate=1), step, np.array([[3.0, 4]]))
    np.testing.assert_allclose(step, [[-1.5, -2]])


@pytest.mark.parametrize("labelled", [False, True])
def test_training_matches_autograd(labelled):
    settings = Simulation(epochs=60)
    sizes = layer_sizes(settings)
    items = draw_corpus(settings, 0, 10).items["trained"].reshape(32, 30)
    weights = np.random.default_rng(0).uniform(-1, 1, (1, count_weights(sizes)))

    layers = [torch.tensor(layer[0], requires_grad=True) for layer in split_layers(weights, sizes)]
    steps = [torch.zeros_like(layer) for layer in layers]
    inputs, labels = torch.tensor(items).double(), torch.eye(4).repeat_interleave(8, 0).double()
    cross_entropy = torch.nn.BCELoss(reduction="sum")
    for _ in range(settings.epochs):
        activity = inputs
        for layer in layers:
            activity = torch.sigmoid(activity @ layer[:, :-1].T + layer[:, -1])
        loss = cross_entropy(activity[:, :30], inputs)
        if labelled:
            loss = loss + 10 * cross_entropy(activity[:, 30:], labels)
        gradients = torch.autograd.grad(loss, layers)
        length = torch.cat([g.flatten() for g in gradients]).norm().item()
        for layer, step, gradient in zip(layers, steps, gradients, strict=True):
            step.copy_(-0.1 * gradient / max(1, length) + 0.9 * step)
            layer.data += step

    assert list(train(settings, weights, items.T[None], np.array([labelled]))) == [*range(1, 61)]
    for (ours,), theirs in zip(split_layers(weights, sizes), layers, strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-7)


def test_scores_match_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    prototypes, items = rng.integers(2, size=(3, 9)), rng.integers(2, size=(12, 9))
    category = np.repeat(range(3), 4)
    net_input = rng.normal(size=(12, 9)) + prototypes[category]
    hidden, output = rng.random((12, 5)), expit(net_input)

    (ours,) = score(hidden.T[None], net_input.T[None], items.T[None], prototypes[None])

    ratio = calinski_harabasz_score(hidden, category) * (3 - 1) / (12 - 3)
    assert 1 / 3 < ours[0] < 1
    assert ours == pytest.approx(
        [
            (cdist(output, prototypes).argmin(axis=1) == category).mean(),
            log_loss(items.ravel(), output.ravel(), normalize=False),
            log_loss(prototypes[category].ravel(), output.ravel(), normalize=False),
            ratio / (1 + ratio),
        ]
    )


def test_a_saturated_constant_network_scores_chance_and_a_finite_error():
    prototypes = np.eye(2, dtype=np.float32)[None]
    net_input = np.full((1, 2, 2), 1000, np.float32)
    (ours,) = score(np.ones_like(net_input), net_input, prototypes, prototypes)
    assert list(ours) == [0.5, 2000, 2000, 0]
