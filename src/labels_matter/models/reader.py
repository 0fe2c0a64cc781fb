"""Reading features and class scores from a trained network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from labels_matter.common.version import VERSION
from labels_matter.models import hardware
from labels_matter.models.batches import Pictures
from labels_matter.models.encoder import flatten
from labels_matter.models.network import Network, load_network


class Reader:
    """A weights file, ready to look at pictures."""

    def __init__(self, weights: Path, threads: int = 1, gpu: bool = False) -> None:
        self.device = hardware.start(threads, gpu)
        network, trained = load_network(weights)
        self.network: Network = network.to(self.device).requires_grad_(False)
        self.provenance: dict[str, Any] = {
            **{key: value for key, value in trained.items() if key != "history"},
            "bottleneck": network.blueprint.bottleneck,
            "labels_matter": VERSION,
        }

    def pictures(self, pixels: np.ndarray, rows: np.ndarray) -> Pictures:
        return Pictures(pixels, rows, self.network.blueprint.size, self.device)

    def encode(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The bottleneck's features, and the code that the heads read."""
        before, code = self.network.encoder(inputs)
        return flatten(code if self.network.blueprint.bottleneck == "after_norm" else before), code

    def blocks(self, pictures: Pictures, heads: bool = False) -> Iterator[dict[str, np.ndarray]]:
        """Rows for a feature file; with `heads`, class scores and reconstruction errors too."""
        labels, decoder = self.network.label_head, self.network.pixel_head
        for _, batch in pictures.in_order():
            inputs = self.network.encoder.inputs(batch)
            features, code = self.encode(inputs)
            block = {"features": features}
            if heads and labels:
                block["scores"] = labels.scores(labels(code))
            if heads and decoder:
                block["reconstruction_error"] = (decoder(code) - inputs).square().mean((1, 2, 3))
            yield {name: rows.cpu().numpy() for name, rows in block.items()}
