"""The one training loop: Adam, early stopping, and a checkpoint after every epoch."""

import copy
import logging
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from labels_matter.common.errors import InputError
from labels_matter.models import hardware
from labels_matter.models.batches import ImageBatches
from labels_matter.models.network import Head, Network
from labels_matter.models.randomness import seed_torch
from labels_matter.models.replay import Replayed
from labels_matter.models.weights import load_tensors, save_tensors
from labels_matter.study.network import Training

log = logging.getLogger(__name__)
History = list[dict[str, Any]]


@dataclass(frozen=True)
class Loop:
    """Each set comes with its images' categories, and `training.precision` is not `auto`."""

    network: Network
    train: tuple[ImageBatches, Tensor]
    validation: tuple[ImageBatches, Tensor]
    training: Training
    seed: int
    title: str

    def fit(self, checkpoint: Path) -> History:
        """Leave the network with the weights of its lowest validation loss, and list the epochs.

        It goes on from `checkpoint`, which must be particular to all but `max_epochs`. That holds
        the `best` weights so far, and in `results`, by epoch, all that a training has ended with.
        """
        cap, patience = self.training.max_epochs, self.training.patience
        saved = load_tensors(checkpoint) if checkpoint.exists() else {"history": [], "results": {}}
        self._go_on(saved, checkpoint)
        history = saved["history"][:cap]
        best = _best_epoch(history)
        if best not in saved["results"]:
            if best != _best_epoch(saved["history"]):
                # The cap was lowered, and that epoch's weights are gone, so it starts anew.
                return self.fit(checkpoint.with_stem(f"{checkpoint.stem}-{cap}"))
            saved["results"][best] = saved["best"]
            save_tensors(saved, checkpoint)
        self.network.load_state_dict(saved["results"][best])
        capped = len(history) - best < patience
        return [{**row, "best": row["epoch"] == best, "capped": capped} for row in history]

    def _go_on(self, saved: dict[str, Any], checkpoint: Path) -> None:
        network, training, history = self.network, self.training, saved["history"]
        device = self.train[0].device
        on_gpu = device.type == "cuda"
        optimiser = torch.optim.Adam(
            network.parameters(), lr=training.learning_rate, fused=True, capturable=on_gpu
        )
        if history:
            log.info("%s: resuming after epoch %d", self.title, len(history))
        if "moments" in saved and len(history) < training.max_epochs:
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict({**optimiser.state_dict(), "state": saved["moments"]})

        def learn(images: Tensor, category: Tensor) -> Tensor:
            optimiser.zero_grad()
            loss, _ = self._forward(images, category)
            loss.backward()
            optimiser.step()
            return loss.detach()

        step = Replayed(learn, training.batch_size) if on_gpu else learn
        while len(history) < min(training.max_epochs, _best_epoch(history) + training.patience):
            epoch, started = len(history) + 1, time.perf_counter()
            train_loss = self._train_epoch(step, epoch)
            validation_loss, accuracy = self._validate()
            if not math.isfinite(train_loss + validation_loss):
                raise InputError(
                    f"{self.title}: the loss diverged in epoch {epoch}. "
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
            if _best_epoch(history) == epoch:
                saved["best"] = copy.deepcopy(network.state_dict())
            saved |= {"network": network.state_dict(), "moments": optimiser.state_dict()["state"]}
            if epoch - _best_epoch(history) == training.patience:  # No cap makes it go on.
                del saved["network"], saved["moments"]
            save_tensors(saved, checkpoint)
            line = ", ".join(f"{key} {v:.4g}" for key, v in measured.items() if v is not None)
            log.info("%s: %s", self.title, line)

    def _forward(self, images: Tensor, category: Tensor) -> tuple[Tensor, dict[Head, Tensor]]:
        """The weighted loss, and each head's output. Heads with the same views share a pass."""
        network, reduced = self.network, self.training.precision == "bfloat16"
        views = {head: head.objective.views(images) for head in network.outputs}
        # A tensor is hashed by its identity.
        inputs = {view: network.prepare(view) for view in dict.fromkeys(views.values())}
        with torch.autocast(images.device.type, torch.bfloat16, reduced, cache_enabled=False):
            codes = {view: network.encoder(prepared) for view, prepared in inputs.items()}
            outputs = {head: head(codes[view]) for head, view in views.items()}
        losses = [
            h.objective.weight * h.objective.loss(h.module, outputs[h], inputs[view], category)
            for h, view in views.items()
        ]
        return sum(losses[1:], losses[0]), outputs

    def _train_epoch(self, step: Callable[[Tensor, Tensor], Tensor], epoch: int) -> float:
        self.network.train()
        seed_torch(self.seed, "epoch", epoch)
        (images, category), training = self.train, self.training
        batches = tqdm(
            images.epoch(self.seed, epoch, training.batch_size, training.augment),
            desc=f"{self.title}, epoch {epoch}",
            total=math.ceil(len(images) / training.batch_size),
            # A job's `sys.stderr` is its log. The bar shows only if this stream is a terminal.
            file=sys.__stderr__,
            disable=None,
            leave=False,
            mininterval=0.5,
        )
        total = torch.zeros((), device=images.device)  # Summing there avoids waiting for a GPU.
        for positions, batch in batches:
            total.add_(step(batch, category[positions]), alpha=len(batch))
        return total.item() / len(images)

    @torch.no_grad()
    def _validate(self) -> tuple[float, float | None]:
        self.network.eval()
        seed_torch(self.seed, "validation")
        (images, category), head = self.validation, self.network.classifier
        total, right = torch.zeros(2, device=images.device)
        for positions, batch in images.in_order():
            loss, outputs = self._forward(batch, category[positions])
            total += loss * len(batch)
            if head:
                right += head.exact(outputs[head], category[positions]).sum()
        return total.item() / len(images), right.item() / len(images) if head else None


def _best_epoch(history: History) -> int:
    losses = [row["validation_loss"] for row in history]
    return losses.index(min(losses)) + 1 if losses else 0
