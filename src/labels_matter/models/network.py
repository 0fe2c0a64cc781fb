"""An encoder with its heads, and the weights file that holds one."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from labels_matter.common.errors import InputError
from labels_matter.io.files import written_aside
from labels_matter.models.encoder import Encoder
from labels_matter.models.heads import LabelHead, PixelHead

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Blueprint:
    """All that is needed to rebuild a network, as values that load with `weights_only`."""

    size: int
    stored_size: int
    widths: tuple[int, ...]
    bottleneck: str
    basic: tuple[str, ...]
    # For each head, the arguments of a LabelHead, or None for the decoder.
    heads: tuple[dict[str, Any] | None, ...]


class Network(nn.Module):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint = blueprint
        self.encoder = Encoder(blueprint.size, blueprint.widths)
        self.heads: Sequence[LabelHead | PixelHead] = nn.ModuleList(  # type: ignore[assignment]
            LabelHead(**head) if head else PixelHead(blueprint.size, blueprint.widths)
            for head in blueprint.heads
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def label_head(self) -> LabelHead | None:
        """The head by which the model classifies: its first with labels."""
        return next((head for head in self.heads if isinstance(head, LabelHead)), None)

    @property
    def pixel_head(self) -> PixelHead | None:
        return next((head for head in self.heads if isinstance(head, PixelHead)), None)

    def categories(self, basic: Iterable[str]) -> Tensor:
        """The heads' index of each category name."""
        index = {name: position for position, name in enumerate(self.blueprint.basic)}
        return torch.tensor([index[name] for name in basic])


def save_tensors(contents: Mapping[str, Any], path: Path) -> None:
    # Through memory, because torch.save reports a full disk only as a failed stream.
    buffer = io.BytesIO()
    torch.save(contents, buffer)
    with written_aside(path) as aside:
        aside.write_bytes(buffer.getbuffer())


def save_network(network: Network, provenance: Mapping[str, Any], path: Path) -> None:
    contents = {
        "format_version": FORMAT_VERSION,
        "blueprint": asdict(network.blueprint),
        "state": {name: value.cpu() for name, value in network.state_dict().items()},
        "provenance": dict(provenance),
    }
    save_tensors(contents, path)


def load_network(path: Path) -> tuple[Network, dict[str, Any]]:
    """The network in a weights file, ready to evaluate, and its provenance."""
    try:
        contents = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # the unpickler raises whatever the bytes lead it to
        raise InputError(f"{path} cannot be read as a weights file: {error}") from error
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
    network = Network(Blueprint(**contents["blueprint"]))
    network.load_state_dict(contents["state"])
    return network.eval(), contents["provenance"]
