"""The one training loop: Adam, early stopping, and a checkpoint after every epoch."""

import copy
import logging
import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from labels_matter.common.errors import InputError
from labels_matter.models import hardware
from labels_matter.models.batches import Pictures
from labels_matter.models.network import Network, save_tensors
from labels_matter.models.replay import Replayed
from labels_matter.study.network import Training

log = logging.getLogger(__name__)
History = list[dict[str, Any]]


@dataclass(frozen=True)
class Examples:
    pictures: Pictures
    category: Tensor


@dataclass(frozen=True)
class Lesson:
    """One stage's work. `training.precision` is resolved, and `weights` has one for each head."""

    train: Examples
    validation: Examples
    weights: Sequence[float]
    training: Training
    seed: int
    title: str


def fit(network: Network, lesson: Lesson, checkpoint: Path) -> History:
    """Train `network`, leave it with the weights of its lowest validation loss, and say how.

    It goes on from `checkpoint` where that exists, so the path must be particular to the
    settings, data and code.
    """
    training, device = lesson.training, lesson.train.pictures.device
    on_gpu = device.type == "cuda"
    optimiser = torch.optim.Adam(
        network.parameters(), lr=training.learning_rate, fused=True, capturable=on_gpu
    )
    history: History = []
    best: dict[str, Tensor] = {}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        history, best = saved["history"], saved["best"]
        if _goes_on(history, training):
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict({**optimiser.state_dict(), "state": saved["moments"]})
        log.info("%s: resuming after epoch %d", lesson.title, len(history))

    def learn(pictures: Tensor, category: Tensor) -> Tensor:
        optimiser.zero_grad()
        loss, _ = _forward(network, lesson, pictures, category)
        loss.backward()
        optimiser.step()
        return loss.detach()

    step = Replayed(learn, training.batch_size) if on_gpu else learn
    while _goes_on(history, training):
        epoch, started = len(history) + 1, time.perf_counter()
        train_loss = _train_epoch(network, lesson, step, epoch)
        validation_loss, accuracy = _validate(network, lesson)
        if not math.isfinite(train_loss + validation_loss):
            raise InputError(
                f"{lesson.title}: the loss diverged in epoch {epoch}. "
                f"Lower training.learning_rate from {training.learning_rate}."
            )
        measured = {
            "epoch": epoch,
            "train_loss": train_loss,
            "validation_loss": validation_loss,
            "validation_accuracy": accuracy,
            "seconds": round(time.perf_counter() - started, 3),
        }
        history.append(measured | hardware.describe(device))
        if _since_best(history) == 0:
            best = copy.deepcopy(network.state_dict())
        saved = {"history": history, "best": best}
        if _goes_on(history, training):
            saved |= {"network": network.state_dict(), "moments": optimiser.state_dict()["state"]}
        save_tensors(saved, checkpoint)
        line = ", ".join(f"{key} {v:.4g}" for key, v in measured.items() if v is not None)
        log.info("%s: %s", lesson.title, line)

    network.load_state_dict(best)
    waited = _since_best(history)
    return [
        {**row, "best": row["epoch"] == len(history) - waited, "capped": waited < training.patience}
        for row in history
    ]


def _goes_on(history: History, training: Training) -> bool:
    return len(history) < training.max_epochs and _since_best(history) < training.patience


def _since_best(history: History) -> int:
    losses = [row["validation_loss"] for row in history]
    return len(losses) - 1 - losses.index(min(losses)) if losses else 0


def _forward(
    network: Network, lesson: Lesson, pictures: Tensor, category: Tensor
) -> tuple[Tensor, dict[torch.nn.Module, Tensor]]:
    """The weighted loss, and each head's output."""
    inputs = network.encoder.inputs(pictures)
    reduced = lesson.training.precision == "bfloat16"
    with torch.autocast(inputs.device.type, torch.bfloat16, enabled=reduced, cache_enabled=False):
        _, code = network.encoder(inputs)
        outputs: dict[torch.nn.Module, Tensor] = {head: head(code) for head in network.heads}
    losses = [
        weight * head.loss(outputs[head], inputs, category)
        for head, weight in zip(network.heads, lesson.weights, strict=True)
    ]
    return sum(losses[1:], losses[0]), outputs


def _train_epoch(
    network: Network, lesson: Lesson, step: Callable[[Tensor, Tensor], Tensor], epoch: int
) -> float:
    network.train()
    pictures, training = lesson.train.pictures, lesson.training
    batches = tqdm(
        pictures.epoch(lesson.seed, epoch, training.batch_size, training.augment),
        desc=f"{lesson.title}, epoch {epoch}",
        total=math.ceil(len(pictures) / training.batch_size),
        # The process's own stream, since a job's `sys.stderr` is its log. No terminal, no bar.
        file=sys.__stderr__,
        disable=None,
        leave=False,
        mininterval=0.5,
    )
    total = torch.zeros((), device=pictures.device)  # kept there, so that a GPU is never waited for
    for positions, batch in batches:
        total.add_(step(batch, lesson.train.category[positions]), alpha=len(batch))
    return total.item() / len(pictures)


@torch.no_grad()
def _validate(network: Network, lesson: Lesson) -> tuple[float, float | None]:
    network.eval()
    pictures, head = lesson.validation.pictures, network.label_head
    total, right = torch.zeros(2, device=pictures.device)
    for positions, batch in pictures.in_order():
        category = lesson.validation.category[positions]
        loss, outputs = _forward(network, lesson, batch, category)
        total += loss * len(batch)
        if head:
            right += head.exact(outputs[head], category).sum()
    return total.item() / len(pictures), right.item() / len(pictures) if head else None
