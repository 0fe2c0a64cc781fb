"""Fetching a pretrained model's weights into the cache, where nodes with no network find them."""

from pathlib import Path

import timm

from labels_matter.common.errors import InputError
from labels_matter.models.weights import save_tensors


def fetch_weights(*, model: str, output: Path) -> None:
    try:
        state = timm.create_model(model, pretrained=True).state_dict()
    except Exception as error:  # The hub's client, its HTTP library and timm raise their own.
        raise InputError(
            f"The weights of {model} could not be fetched from Hugging Face: {error}\n"
            f"Run the same study's `data` target where there is a network and copy its "
            f"{output.name} to {output}, or take the model out of `references`."
        ) from error
    save_tensors(dict(state), output)
