"""The one training loop: Adam, early stopping, and a checkpoint after every epoch."""

import copy
import logging
import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from labels_matter.common.errors import UndefinedError
from labels_matter.models import hardware
from labels_matter.models.batch_loss import BatchLoss, Examples
from labels_matter.models.network import Network
from labels_matter.models.randomness import seed_torch
from labels_matter.models.replay import Replayed
from labels_matter.models.schedule import learning_rate
from labels_matter.models.weights import load_tensors, save_tensors
from labels_matter.study.digests import digest
from labels_matter.study.network import Training

log = logging.getLogger(__name__)

History = list[dict[str, Any]]
States = dict[int, dict[str, Tensor]]  # The network's weights, by epoch.


@dataclass(frozen=True)
class Loop:
    """`training.precision` is not `auto`."""

    network: Network
    train: Examples
    validation: Examples
    training: Training
    seed: int
    title: str

    def fit(self, checkpoint: Path, cap: int, snapshots: Collection[int]) -> tuple[History, States]:
        """Leave the network with the weights of its lowest validation loss, and list the epochs.

        It goes on from `checkpoint`, which must be particular to all but `cap` and `snapshots`.
        It trains on to the last snapshot if it must, but those further epochs count for no more.
        """
        first, last = self._state(), max(snapshots, default=0)

        def is_done(history: History) -> bool:
            return len(history) >= last and (len(history) >= cap or self._has_stopped(history))

        saved = self._go_on(checkpoint, snapshots, is_done)
        history, states = self._counted(saved["history"][:cap]), saved["states"]
        best = _best_epoch(history)
        if best not in states and best == _best_epoch(self._counted(saved["history"])):
            states[best] = saved["best"]
            save_tensors(saved, checkpoint)
        if gone := sorted({best, *snapshots} - {0, *states}):
            # An earlier run passed these epochs with no reason to keep them.
            again = checkpoint.with_stem(f"{checkpoint.stem}-{digest(gone)}")
            self.network.load_state_dict(first)
            states |= self._go_on(again, gone, lambda rows: len(rows) >= gone[-1])["states"]
            save_tensors(saved, checkpoint)
            again.unlink()
        self.network.load_state_dict(states[best])
        capped = not self._has_stopped(history)
        rows = [{**row, "best": row["epoch"] == best, "capped": capped} for row in history]
        return rows, {epoch: states.get(epoch, first) for epoch in snapshots}

    def _has_stopped(self, history: History) -> bool:
        """Whether the training is over, whatever its cap."""
        if self.training.horizon:
            return len(history) >= self.training.horizon
        counted = self._counted(history)
        return len(counted) - _best_epoch(counted) >= self.training.patience

    def _counted(self, history: History) -> History:
        """The epochs up to the one that used up the patience."""
        best = 0
        for index, row in enumerate(history):
            if row["validation_loss"] < history[best]["validation_loss"]:
                best = index
            if index - best == self.training.patience and not self.training.horizon:
                return history[: index + 1]
        return history

    def _state(self) -> dict[str, Tensor]:
        return copy.deepcopy(self.network.state_dict())

    def _go_on(
        self, checkpoint: Path, keep: Collection[int], is_done: Callable[[History], bool]
    ) -> dict[str, Any]:
        """Train until it is done, and return the checkpoint, with the `states` of `keep`."""
        saved = load_tensors(checkpoint) if checkpoint.exists() else {"history": [], "states": {}}
        network, history, device = self.network, saved["history"], self.train.images.device
        if history:
            log.info("%s: resuming after epoch %d", self.title, len(history))
        if is_done(history) or (history and "moments" not in saved):
            return saved
        optimiser = self._optimiser()
        if history:
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict({**optimiser.state_dict(), "state": saved["moments"]})
        losses = BatchLoss(network, self.training, self.seed)
        learn = partial(losses.learn, optimiser)
        replays = device.type == "cuda" and losses.replayable and self.training.has_one_rate
        step = Replayed(learn, self.training.batch_size) if replays else learn
        while not is_done(history):
            epoch, started = len(history) + 1, time.perf_counter()
            losses.begin(epoch)
            train_loss = self._train_epoch(step, optimiser, epoch)
            validation_loss, accuracy = self._validate(losses)
            if not math.isfinite(train_loss + validation_loss):
                raise UndefinedError(
                    f"{self.title}: the loss diverged in epoch {epoch}. "
                    f"Lower training.learning_rate from {self.training.learning_rate}."
                )
            measured = {
                "epoch": epoch,
                "train_loss": train_loss,
                "validation_loss": validation_loss,
                "validation_accuracy": accuracy,
                "seconds": round(time.perf_counter() - started, 3),
            }
            history.append(measured | hardware.describe(device))
            if _best_epoch(self._counted(history)) == epoch:
                saved["best"] = self._state()
            if epoch in keep:
                saved["states"][epoch] = self._state()
            saved |= {"network": network.state_dict(), "moments": optimiser.state_dict()["state"]}
            if is_done(history) and self._has_stopped(history):
                del saved["network"], saved["moments"]
            save_tensors(saved, checkpoint)
            line = ", ".join(f"{key} {v:.4g}" for key, v in measured.items() if v is not None)
            log.info("%s: %s", self.title, line)
        return saved

    def _optimiser(self) -> torch.optim.Optimizer:
        """Biases and the scales of normalisations do not decay."""
        learning = [one for one in self.network.parameters() if one.requires_grad]
        decay = self.training.weight_decay
        groups: list[dict[str, Any]] = [
            {"params": [one for one in learning if one.ndim > 1], "weight_decay": decay},
            {"params": [one for one in learning if one.ndim <= 1]},
        ]
        return torch.optim.Adam(
            groups,
            lr=self.training.learning_rate,
            decoupled_weight_decay=True,
            fused=True,
            capturable=self.train.images.device.type == "cuda",
        )

    def _train_epoch(
        self, step: Callable[..., Tensor], optimiser: torch.optim.Optimizer, epoch: int
    ) -> float:
        self.network.train()
        seed_torch(self.seed, "epoch", epoch)
        (images, _, taught), training = self.train, self.training
        total, seen = torch.zeros((), device=images.device), 0  # so as not to wait for a GPU
        for positions, batch in images.epoch(
            self.seed, epoch, training.batch_size, training.augment
        ):
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(
                    training, epoch - 1 + (seen + len(batch) / 2) / len(images)
                )
            total.add_(step(batch, *(one[positions] for one in taught)), alpha=len(batch))
            seen += len(batch)
        return total.item() / seen

    @torch.no_grad()
    def _validate(self, losses: BatchLoss) -> tuple[float, float | None]:
        self.network.eval()
        seed_torch(self.seed, "validation")
        losses.begin(0)
        (images, category, taught), head = self.validation, self.network.classifier
        # In their own order, a batch's images are mostly of one category.
        mixed = any(one.compares_images for one in self.network.blueprint.objectives)
        size = self.training.batch_size
        (total, right), seen = torch.zeros(2, device=images.device), 0
        for positions, batch in (
            images.epoch(self.seed, 0, size, ()) if mixed else images.in_order()
        ):
            loss, outputs = losses(batch, [one[positions] for one in taught])
            total += loss * len(batch)
            seen += len(batch)
            if head:
                right += head.exact(outputs[head], category[positions]).sum()
        return total.item() / seen, right.item() / seen if head else None


def _best_epoch(history: History) -> int:
    losses = [row["validation_loss"] for row in history]
    return losses.index(min(losses)) + 1 if losses else 0
