"""Layers of a pretrained timm model, as a reference."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor

from labels_matter.common.version import VERSION
from labels_matter.images.decoding import decode_image
from labels_matter.images.leakage.table import leaked
from labels_matter.images.selection import Selection
from labels_matter.images.sources.source import Source, list_entries
from labels_matter.io.features import OTHER_LAYER, write_features
from labels_matter.models import hardware
from labels_matter.models.batches import evaluation_batch
from labels_matter.models.layers import read_layers
from labels_matter.models.recipe import as_json
from labels_matter.models.timm_models import create
from labels_matter.study.network import Pretrained

# A large model's weights are read anew for each batch, which outweighs keeping its maps in cache.
_LEAST_BATCH = 16


def extract_pretrained(
    *,
    settings: Pretrained,
    weights: Path,
    source: Source,
    images: Selection,
    set_name: str,
    leaks: Path | None,
    output: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """Features of `images`. They are decoded anew from `source`, for the model's own resizing."""
    device = hardware.start(threads, gpu)
    model = create(settings.model, settings.size, torch.load(weights, weights_only=True, mmap=True))
    model = model.eval().requires_grad_(False).to(device, memory_format=torch.channels_last)
    preprocessing = timm.data.resolve_data_config({}, model=model)
    if settings.size:
        preprocessing["input_size"] = (3, settings.size, settings.size)
    transform, side = timm.data.create_transform(**preprocessing), preprocessing["input_size"][-1]
    chosen = images.open()
    entries = {entry.image: entry for entry in list_entries(source)}
    datasets = [*(OTHER_LAYER + layer for layer in settings.layer[:-1]), "features"]

    def prepared(image: str) -> Tensor:
        return transform(decode_image(entries[image].read()))

    def blocks() -> Iterator[dict[str, np.ndarray]]:
        step = max(evaluation_batch(side, device), _LEAST_BATCH if side <= 384 else 2)
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(chosen.image), step):
                batch = torch.stack(list(pool.map(prepared, chosen.image[start : start + step])))
                batch = batch.to(device, memory_format=torch.channels_last)
                found = read_layers(model, settings.layer, batch, settings.grid)
                yield {name: one.cpu().numpy() for name, one in zip(datasets, found, strict=True)}

    provenance = {
        "pretrained": as_json(settings),
        "preprocessing": preprocessing,
        "set": set_name,
        "images": chosen.store.digest,
        "timm": timm.__version__,
        "labels_matter": VERSION,
    }
    extras = {"leaked": leaked(leaks, chosen.image)} if leaks else {}
    write_features(output, blocks(), chosen.image, chosen.basic, provenance, extras)
