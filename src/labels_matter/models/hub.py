"""Putting a timm model's weights, published or someone's own, where every job finds them."""

from pathlib import Path

import timm

from labels_matter.common.errors import InputError
from labels_matter.models.timm_models import create, read_state
from labels_matter.models.weights import save_tensors


def fetch_weights(*, model: str, output: Path) -> None:
    try:
        state = timm.create_model(model, pretrained=True).state_dict()
    except Exception as error:  # The hub's client, its HTTP library and timm raise their own.
        raise InputError(
            f"The weights of {model} could not be fetched from Hugging Face: {error}\n"
            f"Run the same study's `data` target where there is a network and copy its "
            f"{output.name} to {output}, or give the model's `weights` as a file."
        ) from error
    save_tensors(dict(state), output)


def import_weights(*, model: str, size: int | None, path: Path, output: Path) -> None:
    state = read_state(path)
    create(model, size, state)
    save_tensors(state, output)
