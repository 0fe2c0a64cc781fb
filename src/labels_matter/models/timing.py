"""Foretelling a training: how long a step takes, and which of its epochs are already done."""

import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from labels_matter.common.errors import InputError
from labels_matter.models import hardware
from labels_matter.models.batch_loss import BatchLoss
from labels_matter.models.kernels import require_kernels
from labels_matter.models.network import Blueprint, Network
from labels_matter.models.objectives.objective import Pictures
from labels_matter.models.recipe import Recipe, as_json
from labels_matter.models.replay import Replayed
from labels_matter.models.weights import open_weights

_CPU_BATCH_PIXELS = 32 * 56 * 56  # A larger batch is no quicker by the picture.
_TIMED_STEPS = 2
_STAND_INS = 300  # made-up pictures, and the length of a made-up vector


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
    count = recipe.training.batch_size
    count = count if on_gpu else min(count, max(_CPU_BATCH_PIXELS // size**2, 4))
    rows = torch.arange(max(count, _STAND_INS))
    names = {label for column in recipe.labels.values() for label in column} or {"one", "other"}
    pictures = Pictures(rows, rows % len(recipe.basic), {k: torch.rand(len(rows)) for k in names})
    targets = tuple(one.targets(recipe.labels, pictures.vectors, recipe.seed) for one in objectives)
    taught = [
        one.taught(pictures, own, torch.default_generator)[:count].to(device)
        for one, own in zip(objectives, targets, strict=True)
    ]
    network = Network(Blueprint(size, size, recipe.basic, recipe.encoder, objectives, targets))
    optimiser = torch.optim.Adam(network.to(device).parameters(), fused=True, capturable=on_gpu)
    resolved = {"precision": "bfloat16" if reduced else "float32"}
    losses = BatchLoss(network, recipe.training.model_copy(update=resolved), recipe.seed)
    losses.begin(1)
    learn = partial(losses.learn, optimiser)
    step = Replayed(learn, count) if on_gpu and losses.replayable else learn
    images = torch.randint(256, (count, size, size, 3), dtype=torch.uint8, device=device)
    clock = time.perf_counter if on_gpu else time.thread_time
    times = []
    # The first steps are slow, and on a GPU the fourth is recorded.
    for _ in range(_TIMED_STEPS + (4 if on_gpu else 1)):
        began = clock()
        step(images, *taught).item()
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
            if (key != "max_epochs" or recipe.training.horizon) and value != "auto"
        )
    )
    return [row for row in was["history"] if same and row["stage"] == len(was["stages_trained"])]
