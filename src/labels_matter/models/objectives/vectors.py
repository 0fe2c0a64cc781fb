from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.classifying import Classifying
from labels_matter.models.objectives.objective import Columns
from labels_matter.study.base import Level, Location

if TYPE_CHECKING:
    from torch import Tensor, nn


class Vectors(Classifying):
    """Predict the word vector of the image's label (mean squared error)."""

    kind: Literal["vectors"] = Field("vectors", description="It can be left out.")
    vectors: Level = Field(description="The level whose labels' word vectors are predicted.")
    word_vectors: Location | None = Field(
        None, description="This objective's own word vectors, in place of the study's."
    )

    def levels(self) -> tuple[str, ...]:
        return (self.vectors,)

    def needed_vectors(self) -> tuple[str, Location | None]:
        return self.vectors, self.word_vectors

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        import numpy as np
        import torch

        table = np.stack([vectors[label].numpy() for label in dict.fromkeys(labels[self.vectors])])
        # A vector's length tells of its word's frequency and its table's scale, which would
        # confound a comparison of labels. So each gets the length of the head's first outputs.
        meanings = torch.from_numpy(table / np.sqrt(np.mean(table**2, axis=1, keepdims=True)))
        return super().targets(labels, vectors, seed) | {"meanings": meanings}

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        from torch import nn

        return nn.Linear(encoder.width(), targets["meanings"].shape[1])

    def loss(self, head: Any, output: Tensor, inputs: Tensor, category: Tensor) -> Tensor:
        from torch.nn.functional import mse_loss

        return mse_loss(output, head.truth[category].float() @ head.meanings)

    def scores(self, head: Any, output: Tensor) -> Tensor:
        from torch.nn.functional import normalize

        return normalize(output) @ normalize(head.meanings).T
