"""From a batch of images to a stage's loss: the views, the encoder, and each objective's head."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from labels_matter.models.augmentation import augmented
from labels_matter.models.batches import ImageBatches
from labels_matter.models.network import Head, Network
from labels_matter.models.randomness import generator
from labels_matter.study.network import Training


class Examples(NamedTuple):
    """Images, with each one's true category, and what each objective teaches of it."""

    images: ImageBatches
    category: Tensor
    taught: tuple[Tensor, ...]


class BatchLoss:
    """Heads that ask for the same views share them, and a pass through the encoder."""

    def __init__(self, network: Network, training: Training, seed: int) -> None:
        self._network, self._seed = network, seed
        self._reduced = training.precision == "bfloat16"
        shared = {*training.augment} - {"crop", "flip"}  # The batches come with those two.
        self._wanted = {
            head: (frozenset({*shared, *head.objective.augment}), head.objective.copies)
            for head in network.outputs
        }

    @property
    def replayable(self) -> bool:
        """Whether a GPU may record one step and replay it."""
        blueprint, augments = self._network.blueprint, any(k for k, _ in self._wanted.values())
        objectives = all(one.replayable for one in blueprint.objectives)
        return blueprint.encoder.replayable and objectives and not augments

    def begin(self, epoch: int) -> None:
        """Start the epoch's random changes. The same views get the same ones in any condition."""
        self._draws = defaultdict[object, torch.Generator](
            partial(generator, self._seed, "augmentation", epoch)
        )

    def learn(self, optimiser: torch.optim.Optimizer, images: Tensor, *taught: Tensor) -> Tensor:
        """Take a step, and return its loss."""
        optimiser.zero_grad()
        loss, _ = self(images, taught)
        loss.backward()
        optimiser.step()
        return loss.detach()

    def __call__(
        self, images: Tensor, taught: Sequence[Tensor]
    ) -> tuple[Tensor, dict[Head, Tensor]]:
        """The weighted loss, and each head's output."""
        network, encoder = self._network, self._network.blueprint.encoder
        shown = {one: self._shown(images, *one) for one in dict.fromkeys(self._wanted.values())}
        views = {head: head.objective.views(shown[one]) for head, one in self._wanted.items()}
        # A tensor is hashed by its identity.
        inputs = {view: network.prepare(view) for view in dict.fromkeys(views.values())}
        with torch.autocast(images.device.type, torch.bfloat16, self._reduced, cache_enabled=False):
            read = {view: encoder.read(network.encoder, one) for view, one in inputs.items()}
            outputs = {}
            for head, view in views.items():
                features, code = read[view]
                outputs[head] = features.float() if head.objective.reads_features else head(code)
        losses = [
            h.objective.weight * h.objective.loss(h.module, outputs[h], inputs[view], own)
            for (h, view), own in zip(views.items(), taught, strict=True)
        ]
        return sum(losses[1:], losses[0]), outputs

    def _shown(self, images: Tensor, names: frozenset[str], copies: int) -> Tensor:
        """Validation sees the images as they are, unless it is their copies that are compared."""
        if copies == 1 and not self._network.training:
            return images
        repeated = images if copies == 1 else images.repeat(copies, 1, 1, 1)
        return augmented(repeated, names, self._draws[names, copies])
