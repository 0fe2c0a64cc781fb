"""Train and test the 80 networks of Lupyan (2005) for 200 epochs.

The peer is a loop over PyTorch networks that start from the same weights. Its Doug's momentum is
`clip_grad_norm_` followed by `SGD` with momentum, which is the same update.
"""

from pathlib import Path

import numpy as np

from benchmarks.timing import Timed, timed
from labels_matter.simulation.experiment import LABELLED, PAPER_METRICS, initial_weights, run
from labels_matter.simulation.network import layer_sizes, split_layers
from labels_matter.simulation.stimuli import ITEMS, Corpus, draw_corpus
from labels_matter.study.simulation import Simulation

GOAL = 10.0


def prepare(folder: Path, small: bool) -> None:
    settings = Simulation(networks=2, epochs=30) if small else Simulation()
    (folder / "settings.json").write_text(settings.model_dump_json())


def _load(folder: Path) -> tuple[Simulation, list[Corpus]]:
    settings = Simulation.model_validate_json((folder / "settings.json").read_text())
    return settings, [
        draw_corpus(settings, 0, f) for f in (settings.low_flips, settings.high_flips)
    ]


def ours(folder: Path) -> Timed:
    settings, corpora = _load(folder)

    def work() -> np.ndarray:
        outcome = run(settings, corpora, settings.networks, [settings.epochs])
        return outcome.scores[..., -1, :, : len(PAPER_METRICS)]

    return timed(work)


def peer(folder: Path) -> Timed:
    import torch
    from torch import nn
    from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

    settings, corpora = _load(folder)
    bits = settings.bits
    # The first optimiser imports much of PyTorch, which is no part of the work.
    torch.optim.SGD(nn.Linear(1, 1).parameters())

    def build(weights: np.ndarray) -> nn.Module:
        modules: list[nn.Module] = []
        for (start,) in split_layers(weights[None], layer_sizes(settings)):
            layer = nn.Linear(start.shape[1] - 1, len(start))
            layer.load_state_dict(
                {"weight": torch.tensor(start[:, :-1]), "bias": torch.tensor(start[:, -1])}
            )
            modules += [layer, nn.Sigmoid()]
        return nn.Sequential(*modules[:-1])

    def tensors(corpus: Corpus, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        items = torch.tensor(corpus.items[name]).float()
        return items.flatten(0, 1), torch.arange(len(items)).repeat_interleave(items.shape[1])

    def fit(network: nn.Module, corpus: Corpus, labelled: bool) -> nn.Module:
        items, category = tensors(corpus, "trained")
        labels = nn.functional.one_hot(category).float()
        optimiser = torch.optim.SGD(network.parameters(), settings.learning_rate, settings.momentum)
        for _ in range(settings.epochs):
            optimiser.zero_grad()
            output = network(items)
            loss = cross_entropy(output[:, :bits], items, reduction="sum")
            if labelled:
                loss += settings.label_weight * cross_entropy(
                    output[:, bits:], labels, reduction="sum"
                )
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), settings.gradient_bound)
            optimiser.step()
        return network

    @torch.no_grad()
    def test(network: nn.Module, corpus: Corpus, name: str) -> list[float]:
        items, category = tensors(corpus, name)
        prototypes = torch.tensor(corpus.prototypes).float()
        output = network(items)[:, :bits]
        nearest = torch.cdist(output.sigmoid().double(), prototypes.double()).argmin(dim=1)
        return [
            (nearest == category).float().mean().item(),
            cross_entropy(output, items, reduction="sum").item(),
            cross_entropy(output, prototypes[category], reduction="sum").item(),
        ]

    def work() -> np.ndarray:
        scores = []
        for corpus in corpora:
            for labelled in LABELLED:
                for weights in initial_weights(settings, corpus, labelled, settings.networks):
                    network = fit(build(weights), corpus, labelled)
                    scores.append([test(network, corpus, name) for name in ITEMS])
        return np.reshape(scores, (len(corpora), len(LABELLED), settings.networks, len(ITEMS), -1))

    return timed(work)


def agree(ours_result: np.ndarray, peer_result: np.ndarray) -> None:
    """Single-precision rounding grows over training, so a few networks drift a little apart."""
    assert np.median(np.abs(ours_result[..., 1:] / peer_result[..., 1:] - 1)) < 0.005
    ours_means, peer_means = ours_result.mean(axis=2), peer_result.mean(axis=2)
    np.testing.assert_allclose(ours_means[..., 0], peer_means[..., 0], atol=0.025)
    np.testing.assert_allclose(ours_means[..., 1:], peer_means[..., 1:], rtol=0.02)
