"""An encoder with the heads of its objectives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Objective


@dataclass(frozen=True)
class Blueprint:
    """All that is needed to rebuild a network. `targets` has an entry for each objective."""

    size: int
    stored_size: int
    basic: tuple[str, ...]
    encoder: Encoder
    objectives: tuple[Objective, ...]
    targets: tuple[dict[str, Any], ...]


@dataclass(frozen=True, eq=False)
class Head:
    objective: Objective
    encoder: Encoder
    module: Any

    def __call__(self, code: Tensor) -> Tensor:
        return self.objective.output(self.module, self.encoder, code)

    def scores(self, output: Tensor) -> Tensor:
        return self.objective.scores(self.module, output)

    def exact(self, output: Tensor, category: Tensor) -> Tensor:
        """Whether each image's true classes all outscore every other class."""
        scores, truth = self.scores(output), self.module.truth[category]
        worst_true = scores.masked_fill(~truth, torch.inf).amin(1)
        return worst_true > scores.masked_fill(truth, -torch.inf).amax(1)


class Network(nn.Module):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint, encoder = blueprint, blueprint.encoder
        self.encoder, self.heads = encoder.module(blueprint.size), nn.ModuleList()
        self.outputs: list[Head] = []
        for objective, targets in zip(blueprint.objectives, blueprint.targets, strict=True):
            module = objective.head(encoder, blueprint.size, targets)
            for name, value in targets.items():
                is_tensor = isinstance(value, Tensor)
                setattr(module, name, nn.Buffer(value, persistent=False) if is_tensor else value)
            self.heads.append(module)
            self.outputs.append(Head(objective, encoder, module))
        self.classifier = next((h for h in self.outputs if hasattr(h.module, "classes")), None)
        self.decoder = next((h for h in self.outputs if h.objective.reconstructs), None)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def prepare(self, images: Tensor) -> Tensor:
        return self.blueprint.encoder.prepare(self.encoder, images)

    def categories(self, basic: Iterable[str]) -> Tensor:
        """The heads' index of each category name."""
        index = {name: position for position, name in enumerate(self.blueprint.basic)}
        return torch.tensor([index[name] for name in basic])
