"""Trying a study's networks on a blank batch, so that what cannot work stops it before any job.

Each trial leaves JSON that says what the published weights have seen, for the report.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import timm
import torch

from labels_matter.common.errors import InputError
from labels_matter.io.files import write_text
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.layers import read_layers
from labels_matter.models.timm_models import check_layers, create
from labels_matter.study.network import Layers, Pretrained
from labels_matter.study.taxonomy import Taxonomy, folded


def check_layer(*, settings: Pretrained, taxonomy: Taxonomy, output: Path) -> None:
    """Of a reference. It needs no download."""
    stand_in = None if settings.weights else create(settings.model).state_dict()
    model = create(settings.model, settings.size, stand_in).eval().requires_grad_(False)
    check_layers(settings.model, model, settings.layer)
    side = settings.size or model.pretrained_cfg["input_size"][-1]
    try:
        read_layers(model, settings.layer, torch.zeros(2, 3, side, side), settings.grid)
    except (AssertionError, RuntimeError, TypeError) as error:
        raise InputError(f"{settings.model} cannot take the size {side}: {error}") from error
    write_text(output, json.dumps(_seen(None if settings.weights else settings.model, taxonomy)))


def check_encoder(
    *,
    encoder: Encoder,
    sizes: Sequence[int],
    batch_size: int,
    layers: Layers | None,
    taxonomy: Taxonomy,
    output: Path,
) -> None:
    for size in sizes:
        module, images = encoder.module(size), torch.zeros(2, size, size, 3, dtype=torch.uint8)
        if not any(one.requires_grad for one in module.parameters()):
            raise InputError(
                "All of it is frozen, so every condition would have the same features. Freeze up "
                "to an earlier layer."
            )
        if encoder.published:  # Not every model's weights can be resampled to another size.
            encoder.load(module, size, create(encoder.published).state_dict())
        inputs = encoder.prepare(module.requires_grad_(False), images)
        for one in module.modules():
            if isinstance(one, torch.nn.Conv2d) and one.stride[0] > 1 and one.kernel_size[0] > 1:
                one.register_forward_pre_hook(_refuse_one_pixel)
        try:
            features, _ = encoder.read(module, inputs[:batch_size])
        except (AssertionError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(
                f"It cannot train on batches of {batch_size} at {size} px: {error}"
            ) from error
        if features.shape[1] != encoder.width():
            raise InputError(
                "The number of its features varies with the size, so it needs its own."
            )
        if layers:
            if not (paths := list(encoder.chosen_layers(layers.names).values())):
                raise InputError("It lists no stages. Give their `names` under `layers`.")
            check_layers("The encoder", module, paths, encoder.layers())
            read_layers(module.eval(), paths, inputs, layers.grid or encoder.grid)
    write_text(output, json.dumps(_seen(encoder.published, taxonomy)))


def _refuse_one_pixel(_: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
    """In bfloat16 on a CPU, such a convolution's gradients differ from one run to the next."""
    if inputs[0].shape[-1] == 1:
        raise ValueError("its maps shrink to one pixel before its last stage. Use a larger size")


def _seen(model: str | None, taxonomy: Taxonomy) -> dict[str, Any]:
    """Whether timm's name shows weights trained on ImageNet, and on which of the categories."""
    published = timm.models.get_pretrained_cfg(model) if model else None
    if not (published and (subset := timm.data.infer_imagenet_subset(published.to_dict()))):
        return {"imagenet": False, "categories": []}
    classes = timm.data.ImageNetInfo(subset)
    lemmas = (word for words in classes.label_descriptions() for word in words.split(","))
    known = {*classes.label_names(), *map(folded, lemmas)}
    ids = taxonomy.ids.get("wnid", taxonomy.basic)
    seen = [name for name, own in zip(taxonomy.basic, ids, strict=True) if folded(own) in known]
    return {"imagenet": True, "categories": seen}
