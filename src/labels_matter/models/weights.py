"""Writing and opening weights files. Weights that would be lost are kept beside the new."""

import hashlib
import io
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from labels_matter.common.errors import InputError
from labels_matter.io.files import written_aside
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


def save_weights(network: Network, provenance: dict[str, Any], path: Path) -> None:
    state = {name: value.cpu() for name, value in network.state_dict().items()}
    if path.exists() and not _can_be_had_again(path, state, provenance["code"]):
        name = f"{path.stem}-{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
        with written_aside(path.with_stem(name)) as aside:
            shutil.copyfile(path, aside)
    blueprint = vars(network.blueprint) | {
        "encoder": as_json(network.blueprint.encoder),
        "objectives": [as_json(one) for one in network.blueprint.objectives],
    }
    contents = {"blueprint": blueprint, "state": state, "provenance": provenance}
    save_tensors({"format_version": FORMAT_VERSION, **contents}, path)


def _can_be_had_again(path: Path, new_state: Mapping[str, Tensor], code: str) -> bool:
    """Whether the weights in `path` are the new ones, or in a checkpoint that `code` resumes."""
    with suppress(InputError):
        if (old := open_weights(path))["format_version"] == FORMAT_VERSION:
            states = [new_state]
            if old["provenance"]["code"] == code:
                for checkpoint in path.parent.glob(f"checkpoint-{old['provenance']['stamp']}*.pt"):
                    states += load_tensors(checkpoint)["results"].values()
            return tensors_digest(old["state"]) in map(tensors_digest, states)
    return False
