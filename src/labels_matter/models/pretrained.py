"""A layer of a pretrained timm model, as a reference."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from labels_matter.common.errors import InputError, suggestion
from labels_matter.common.version import VERSION
from labels_matter.images.decoding import decode_image
from labels_matter.images.leakage.table import leaked
from labels_matter.images.selection import Selection
from labels_matter.images.sources.source import Source, list_entries
from labels_matter.io.features import write_features
from labels_matter.io.files import write_text
from labels_matter.models import hardware
from labels_matter.models.batches import evaluation_batch
from labels_matter.study.network import Pretrained


class _Reached(Exception):
    """Carries a layer's output out of the model, so that the layers above it are not run."""


def check_layer(*, settings: Pretrained, output: Path) -> None:
    """Refuse a wrong model or layer, with no download, and list the model's layers in `output`."""
    model = _untrained(settings.model)
    layers = [name for name, _ in model.named_modules() if name]
    if settings.layer not in layers:
        raise InputError(
            f"{settings.model} has no layer {settings.layer!r}.{suggestion(settings.layer, layers)}"
            f" Its layers are:\n  {', '.join(layers)}"
        )
    if settings.size:
        try:
            blank = torch.zeros(2, 3, settings.size, settings.size)
            layer_features(_at_size(model, settings), settings, blank)
        except (AssertionError, RuntimeError, TypeError) as error:
            raise InputError(
                f"{settings.model} cannot take the size {settings.size}: {error}"
            ) from error
    write_text(output, "\n".join(layers) + "\n")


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
    model = _untrained(settings.model)
    model.load_state_dict(torch.load(weights, weights_only=True, mmap=True), assign=True)
    model = _at_size(model, settings).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    preprocessing = timm.data.resolve_data_config({}, model=model)
    if settings.size:
        preprocessing["input_size"] = (3, settings.size, settings.size)
    transform, side = timm.data.create_transform(**preprocessing), preprocessing["input_size"][-1]
    chosen = images.open()
    entries = {entry.image: entry for entry in list_entries(source)}

    def prepared(image: str) -> Tensor:
        return transform(decode_image(entries[image].read()))

    def blocks() -> Iterator[dict[str, np.ndarray]]:
        step = evaluation_batch(side, device)
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(chosen.image), step):
                batch = torch.stack(list(pool.map(prepared, chosen.image[start : start + step])))
                batch = batch.to(device, memory_format=torch.channels_last)
                yield {"features": layer_features(model, settings, batch).cpu().numpy()}

    provenance = {
        "pretrained": settings.model_dump(mode="json"),
        "preprocessing": preprocessing,
        "set": set_name,
        "images": chosen.store.digest,
        "timm": timm.__version__,
        "labels_matter": VERSION,
    }
    extras = {"leaked": leaked(leaks, chosen.image)} if leaks else {}
    write_features(output, blocks(), chosen.image, chosen.basic, provenance, extras)


def layer_features(model: nn.Module, settings: Pretrained, batch: Tensor) -> Tensor:
    """The layer's output for a preprocessed batch, pooled to `settings.grid` and flattened."""

    def stop(_: nn.Module, __: object, output: object) -> None:
        raise _Reached(output)

    found = None
    with model.get_submodule(settings.layer).register_forward_hook(stop):
        try:
            model(batch)
        except _Reached as reached:
            found = reached.args[0]
    if not isinstance(found, Tensor) or len(found) != len(batch):
        raise InputError(
            f"The layer {settings.layer!r} of {settings.model} gives no output for each picture. "
            "Name a whole block or stage."
        )
    if settings.grid and found.ndim == 3:
        found = found.mean(1)
    elif settings.grid and found.ndim == 4:
        _, first, second, third = found.shape  # the input is square, so two of these are equal
        if second != third or (first == second and getattr(model, "output_fmt", "") == "NHWC"):
            found = found.permute(0, 3, 1, 2)
        found = F.adaptive_avg_pool2d(found, min(settings.grid, found.shape[-1]))
    return found.flatten(1)


def _at_size(model: nn.Module, settings: Pretrained) -> nn.Module:
    """Ready to read. A transformer is built for one size, and timm resamples it to another."""
    own = timm.data.resolve_data_config({}, model=model)["input_size"][-1]
    fixed = timm.get_pretrained_cfg_value(settings.model, "fixed_input_size")
    if fixed and settings.size not in (None, own):
        model = timm.create_model(
            settings.model,
            pretrained=True,
            pretrained_cfg_overlay={"state_dict": model.state_dict()},
            img_size=settings.size,
        )
    return model.eval().requires_grad_(False)


def _untrained(name: str) -> nn.Module:
    """On the CPU, since which models can be built on the `meta` device varies with timm."""
    try:
        return timm.create_model(name)
    except RuntimeError as error:
        near = suggestion(name, timm.list_pretrained())
        raise InputError(f"timm cannot build {name!r}: {error}.{near}") from error
