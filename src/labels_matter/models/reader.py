"""Reading features and class scores from a trained network."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError
from torch import Tensor

from labels_matter.common.errors import InputError
from labels_matter.common.version import VERSION
from labels_matter.models import hardware
from labels_matter.models.batches import ImageBatches
from labels_matter.models.network import Blueprint, Network
from labels_matter.models.weights import open_weights
from labels_matter.study.kinds import AnyEncoder, AnyObjective


def load_network(path: Path, epoch: int | None = None) -> tuple[Network, dict[str, Any]]:
    """The network in a weights file, ready to evaluate, and its provenance."""
    contents = open_weights(path)
    blueprint, state = contents["blueprint"], contents["state"]
    if epoch is not None:
        if epoch not in (kept := contents.get("snapshots", {})):
            raise InputError(f"{path} has no snapshot at epoch {epoch}. It has {list(kept)}.")
        state = kept[epoch]
    if contents["format_version"] == 1:
        blueprint = _from_version_1(**blueprint)
        state = {re.sub(r"\.(dense|decoder)\.", ".", name): one for name, one in state.items()}
    try:
        kinds = TypeAdapter(tuple[AnyEncoder, tuple[AnyObjective, ...]])
        encoder, objectives = kinds.validate_python((blueprint["encoder"], blueprint["objectives"]))
    except ValidationError as error:
        raise InputError(
            f"{path} has an encoder or objective that this release does not know. Open it with the "
            f"code that trained it. {error.errors()[0]['msg'].removeprefix('Value error, ')}."
        ) from error
    network = Network(Blueprint(**blueprint | {"encoder": encoder, "objectives": objectives}))
    network.load_state_dict(state)
    return network.eval(), contents["provenance"]


def _from_version_1(widths: Any, bottleneck: str, heads: Any, **rest: Any) -> dict[str, Any]:
    """Version 1 did not record the levels' names, which only training needs."""
    keys = {"one_hot": "labels", "multi_hot": "labels", "vectors": "vectors"}
    return rest | {
        "encoder": {"widths": widths, "bottleneck": bottleneck},
        "objectives": [{keys[head["kind"]]: "unknown"} if head else "pixels" for head in heads],
        "targets": [head or {} for head in heads],
    }


class Reader:
    """A weights file, ready to look at images."""

    def __init__(self, weights: Path, threads: int = 1, gpu: bool = False) -> None:
        self.device, self._weights = hardware.start(threads, gpu), weights
        network, trained = load_network(weights)
        self.network: Network = network.to(self.device).requires_grad_(False)
        self.provenance = {key: value for key, value in trained.items() if key != "history"}
        self.provenance["labels_matter"] = VERSION

    def snapshots(self) -> Iterator[int]:
        """Become the network as it was after each epoch that was kept, and give that epoch."""
        for epoch, state in sorted(open_weights(self._weights).get("snapshots", {}).items()):
            self.network.load_state_dict(state)
            yield epoch

    def batches(self, pixels: np.ndarray, rows: np.ndarray) -> ImageBatches:
        return ImageBatches(pixels, rows, self.network.blueprint.size, self.device)

    def encode(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The features, and the code that the heads read."""
        return self.network.blueprint.encoder.read(self.network.encoder, inputs)

    def blocks(self, images: ImageBatches, heads: bool = False) -> Iterator[dict[str, np.ndarray]]:
        """Rows for a feature file; with `heads`, class scores and reconstruction errors too."""
        classifier, decoder = self.network.classifier, self.network.decoder
        for _, batch in images.in_order():
            inputs = self.network.prepare(batch)
            features, code = self.encode(inputs)
            block = {"features": features}
            if heads and classifier:
                block["scores"] = classifier.scores(classifier(code))
            if heads and decoder:
                block["reconstruction_error"] = (decoder(code) - inputs).square().mean((1, 2, 3))
            yield {name: rows.cpu().numpy() for name, rows in block.items()}
