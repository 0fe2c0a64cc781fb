"""Foretelling a training: how long a step takes, and which of its epochs are already done."""

import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from labels_matter.common.errors import InputError
from labels_matter.models import hardware
from labels_matter.models.kernels import require_kernels
from labels_matter.models.network import Blueprint, Network
from labels_matter.models.recipe import Recipe, as_json
from labels_matter.models.replay import Replayed
from labels_matter.models.weights import open_weights

_CPU_BATCH_PIXELS = 32 * 56 * 56  # A larger batch is no quicker by the picture.
_TIMED_STEPS = 2


class Timing(NamedTuple):
    seconds_a_picture: float
    weight_bytes: int
    on_gpu: bool


def time_steps(recipe: Recipe) -> Timing:
    """Real steps on made-up pictures. A core's time leaves out what other programs take of it."""
    require_kernels()
    device, size, objectives = hardware.start(1), recipe.size, recipe.objectives
    on_gpu, precision = device.type == "cuda", recipe.training.precision
    reduced = precision == "bfloat16" or (precision == "auto" and hardware.has_bfloat16(device))
    vectors: dict[str, Tensor] = defaultdict(lambda: torch.randn(300))
    targets = tuple(one.targets(recipe.labels, vectors, recipe.seed) for one in objectives)
    network = Network(Blueprint(size, size, recipe.basic, recipe.encoder, objectives, targets))
    optimiser = torch.optim.Adam(network.to(device).parameters(), fused=True, capturable=on_gpu)

    def learn(images: Tensor, category: Tensor) -> Tensor:
        optimiser.zero_grad()
        views = {head: head.objective.views(images) for head in network.outputs}
        inputs = {view: network.prepare(view) for view in views.values()}
        with torch.autocast(device.type, torch.bfloat16, reduced, cache_enabled=False):
            codes = {view: network.encoder(prepared) for view, prepared in inputs.items()}
            outputs = {head: head(codes[view]) for head, view in views.items()}
        loss = torch.stack(
            [h.objective.loss(h.module, outputs[h], inputs[views[h]], category) for h in views]
        ).sum()
        loss.backward()
        optimiser.step()
        return loss.detach()

    count = recipe.training.batch_size
    count = count if on_gpu else min(count, max(_CPU_BATCH_PIXELS // size**2, 4))
    images = torch.randint(256, (count, size, size, 3), dtype=torch.uint8, device=device)
    category = torch.randint(len(recipe.basic), (count,), device=device)
    step, clock = (
        (Replayed(learn, count), time.perf_counter) if on_gpu else (learn, time.thread_time)
    )
    times = []
    # The first steps are slow, and on a GPU the fourth is recorded.
    for _ in range(_TIMED_STEPS + (4 if on_gpu else 1)):
        began = clock()
        step(images, category).item()
        times.append(clock() - began)
    return Timing(min(times) / count, sum(one.nbytes for one in network.parameters()), on_gpu)


def epochs_kept(weights: Path, recipe: Recipe, code: str) -> list[dict[str, Any]]:
    """The epochs that a training would not repeat, as when only its cap was raised."""
    try:
        was = open_weights(weights)["provenance"]
        pictures = recipe.train.open().store.digest
    except (InputError, OSError):
        return []
    labels = {k: dict(zip(recipe.basic, one, strict=True)) for k, one in recipe.labels.items()}
    same = (
        (was.get("code"), was.get("training_images")) == (code, pictures)
        and was["encoder"] == as_json(recipe.encoder)
        and was["stages_trained"][-1:] == [[as_json(one) for one in recipe.objectives]]
        and labels.items() <= was["labels"].items()
        and all(
            was["training"].get(key) == value
            for key, value in as_json(recipe.training).items()
            if key != "max_epochs" and value != "auto"
        )
    )
    return [row for row in was["history"] if same and row["stage"] == len(was["stages_trained"])]
