"""Writing and opening weights files. Earlier weights that differ are kept beside the new."""

import hashlib
import io
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from labels_matter.common.errors import InputError
from labels_matter.io.files import keep_copy, written_aside
from labels_matter.models.network import Network
from labels_matter.models.recipe import as_json

FORMAT_VERSION = 2


def save_tensors(contents: Mapping[str, Any], path: Path) -> None:
    # It goes through memory, because torch.save reports a full disk only as a failed stream.
    buffer = io.BytesIO()
    torch.save(contents, buffer)
    with written_aside(path) as aside:
        aside.write_bytes(buffer.getbuffer())


def load_tensors(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # The unpickler raises whatever the bytes lead it to.
        raise InputError(f"{path} cannot be read as a weights file: {error}") from error


def tensors_digest(tensors: Mapping[str, Tensor]) -> str:
    found = hashlib.sha256()
    for name, value in sorted(tensors.items()):
        found.update(name.encode() + value.cpu().numpy().tobytes())
    return found.hexdigest()[:16]


def open_weights(path: Path) -> dict[str, Any]:
    contents = load_tensors(path)
    if not isinstance(contents, dict) or "blueprint" not in contents:
        raise InputError(
            f"{path} is not a labels-matter weights file. Those are at "
            "results/<study>/models/<model>/seed<k>/weights.pt."
        )
    if contents["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {contents['format_version']}, and this release reads up "
            f"to {FORMAT_VERSION}. Upgrade labels-matter."
        )
    return contents


def save_weights(
    network: Network, provenance: dict[str, Any], path: Path, snapshots: Mapping[int, Any]
) -> None:
    state = {name: value.cpu() for name, value in network.state_dict().items()}
    keep_copy(path)
    blueprint = vars(network.blueprint) | {
        "encoder": as_json(network.blueprint.encoder),
        "objectives": [as_json(one) for one in network.blueprint.objectives],
    }
    contents: dict[str, Any] = {"blueprint": blueprint, "state": state, "provenance": provenance}
    if snapshots:
        contents["snapshots"] = {
            epoch: {name: value.cpu() for name, value in one.items()}
            for epoch, one in snapshots.items()
        }
    save_tensors({"format_version": FORMAT_VERSION, **contents}, path)
    for kept in path.parent.glob(f"{path.stem}-{'[0-9a-f]' * 16}.pt"):
        with suppress(InputError):
            old = open_weights(kept)
            is_same = tensors_digest(old["state"]) == tensors_digest(state)
            if is_same and old["format_version"] == FORMAT_VERSION:
                kept.unlink()
