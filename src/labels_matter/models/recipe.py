"""All that shapes the weights of one training."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labels_matter.images.selection import Selection
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Columns, Objective
from labels_matter.study.addresses import STUDYS_SPOSE
from labels_matter.study.base import Location, Settings
from labels_matter.study.network import Training


@dataclass(frozen=True)
class Recipe:
    """One stage with one seed. With no objectives, the network keeps its first weights."""

    seed: int
    encoder: Encoder
    objectives: tuple[Objective, ...]
    training: Training
    size: int
    basic: tuple[str, ...]
    labels: Columns  # It has only the levels that the objectives need.
    train: Selection
    validation: Selection
    vectors: tuple[Path | None, ...]  # Each objective's `table_file`.
    start_from: Path | None = None  # The weights whose encoder goes on under new heads.
    first_weights: Path | None = None  # The encoder's, where it starts from no earlier stage.


def as_json(settings: Settings) -> dict[str, Any]:
    """Settings as a result records them. Results get passed on, so they name no file."""
    files = [k for k, value in settings if isinstance(value, Location) and value != STUDYS_SPOSE]
    # Word vectors are one choice whichever file has them.
    unnamed = {key: None if key == "word_vectors" else "a file" for key in files}
    return settings.model_dump(mode="json") | unnamed
