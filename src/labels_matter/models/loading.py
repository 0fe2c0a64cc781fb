"""A trained network as a plain torch module, for a notebook."""

import io
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn

from labels_matter.common.errors import InputError
from labels_matter.images.decoding import fit_image
from labels_matter.images.sources.source import read_bytes
from labels_matter.models.network import Network
from labels_matter.models.reader import load_network

Picture = str | PathLike[str] | Image.Image


class Model(nn.Module):
    """`model(model.prepare(pictures))` gives the features that the study measured.

    `encoder` is the network itself, and `layers` has its blocks' names in `named_modules()`.
    """

    def __init__(self, network: Network, provenance: dict[str, Any]) -> None:
        super().__init__()
        self.encoder, self.provenance = network.encoder, provenance
        self._blueprint = network.blueprint

    @property
    def layers(self) -> dict[str, str]:
        return {name: f"encoder.{path}" for name, path in self._blueprint.encoder.layers().items()}

    def prepare(self, pictures: Picture | Iterable[Picture]) -> Tensor:
        """A batch from files or Pillow's images, resized, cropped and scaled as in the study."""
        if isinstance(pictures, str | PathLike | Image.Image):
            pictures = [pictures]
        size, stored = self._blueprint.size, self._blueprint.stored_size
        centre = slice((stored - size) // 2, (stored - size) // 2 + size)
        pixels = np.stack([_pixels(one, stored)[centre, centre] for one in pictures])
        batch = torch.from_numpy(pixels).to(next(self.parameters()).device)
        return self._blueprint.encoder.prepare(self.encoder, batch)

    def forward(self, inputs: Tensor) -> Tensor:
        return self._blueprint.encoder.read(self.encoder, inputs)[0]


def load_model(weights: str | PathLike[str], epoch: int | None = None) -> Model:
    """The network in a `weights.pt`, or its snapshot at `epoch`, ready to evaluate."""
    return Model(*load_network(Path(weights).expanduser(), epoch)).eval().requires_grad_(False)


def _pixels(picture: Picture, side: int) -> np.ndarray:
    if isinstance(picture, Image.Image):  # It goes through a file, to be read as a study's are.
        ImageOps.exif_transpose(picture).save(file := io.BytesIO(), "TIFF")
        return fit_image(file.getvalue(), side)
    try:
        return fit_image(read_bytes(Path(picture)), side)
    except InputError as error:
        raise InputError(f"{picture}: {error}") from error
