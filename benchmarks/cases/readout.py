"""The learned readout of 1,854 × 1568 vectors on 450,000 triplets, as many as `tiny` scores.

The peer is a plain PyTorch probe: the same components, folds, penalty and choice of its strength,
with autograd and torch's L-BFGS.
"""

from pathlib import Path

import numpy as np

from benchmarks.timing import Timed, timed

GOAL = 3.0


def prepare(folder: Path, small: bool) -> None:
    rng = np.random.default_rng(0)
    items, count = (200, 20_000) if small else (1854, 450_000)
    meaning = rng.gamma(0.4, 1, (items, 20))
    vectors = meaning @ rng.normal(size=(20, 1568)) + rng.normal(0, 8, (items, 1568))
    triplets = rng.integers(items, size=(count, 3))
    triplets = triplets[(np.diff(np.sort(triplets)) > 0).all(axis=1)]
    a, b, c = meaning[triplets.T]
    products = np.array([np.vecdot(b, c), np.vecdot(a, c), np.vecdot(a, b)]) / 3
    odd = (products + rng.gumbel(size=products.shape)).argmax(axis=0)
    odd_last = np.take_along_axis(triplets, (odd[:, None] + [1, 2, 3]) % 3, axis=1)
    np.savez(folder / "given.npz", vectors=vectors, odd_last=odd_last, place=np.arange(items))


def ours(folder: Path) -> Timed:
    from labels_matter.measures.learned_readout import held_out, learned_credit

    given = dict(np.load(folder / "given.npz"))
    scored = held_out(given["odd_last"], given["place"])
    return timed(lambda: learned_credit(**given)[scored].mean())


def peer(folder: Path) -> Timed:
    import torch
    import torch.nn.functional as F

    from labels_matter.measures.learned_readout import COMPONENTS, FOLDS, PENALTIES

    vectors, odd_last, place = map(torch.tensor, np.load(folder / "given.npz").values())
    identity = torch.eye(COMPONENTS)

    def logits(points: torch.Tensor, triplets: torch.Tensor) -> torch.Tensor:
        return (points @ points.T)[triplets[:, [0, 0, 1]], triplets[:, [1, 2, 2]]]

    def loss(scores: torch.Tensor) -> torch.Tensor:
        return -scores.log_softmax(1)[:, 0].sum()

    def fit(points, triplets, penalty: float, start: torch.Tensor) -> torch.Tensor:
        weights = start.clone().requires_grad_()
        optimiser = torch.optim.LBFGS(
            [weights],
            max_iter=100,
            history_size=5,
            tolerance_change=1e-5,
            line_search_fn="strong_wolfe",
        )

        def closure() -> torch.Tensor:
            optimiser.zero_grad()
            bent = weights - identity * weights.trace() / COMPONENTS
            total = loss(logits(points @ weights, triplets)) + penalty * bent.square().sum()
            (mean := total / len(triplets)).backward()
            return mean

        optimiser.step(closure)
        return weights.detach()

    def fold(number: int) -> torch.Tensor:
        known = place % FOLDS != number
        tuning, centred = known & (place // FOLDS % FOLDS == 0), vectors.float()
        centred = centred - centred[known].mean(0)
        axes = torch.linalg.svd(centred[known], full_matrices=False).Vh[:COMPONENTS]
        points, fitted = F.normalize(centred @ axes.T), odd_last[known[odd_last].all(1)]
        inner, tested = fitted[~tuning[fitted].any(1)], fitted[tuning[fitted].sum(1) > 1]
        best, chosen, least = identity, PENALTIES[0], torch.inf
        for penalty in PENALTIES:
            weights = fit(points, inner, penalty, best)
            scores = logits(points @ weights, tested)
            if (found := min(loss(scale * scores) for scale in torch.linspace(0, 4, 21))) > least:
                break
            best, chosen, least = weights, penalty, found
        unseen = odd_last[~known[odd_last].any(1)]
        return logits(points @ fit(points, fitted, chosen, best), unseen).argmax(1) == 0

    return timed(lambda: torch.cat([fold(number) for number in range(FOLDS)]).float().mean().item())


def agree(ours_accuracy: float, peer_accuracy: float) -> None:
    np.testing.assert_allclose(ours_accuracy, peer_accuracy, atol=0.015)
