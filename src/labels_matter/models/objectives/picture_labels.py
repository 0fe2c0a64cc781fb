from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.labelling import Labelling
from labels_matter.models.objectives.objective import Columns, Pictures
from labels_matter.study.base import Level, Location

if TYPE_CHECKING:
    from torch import Generator, Tensor, nn

    from labels_matter.workflow.input_files import InputFiles


class PictureLabels(Labelling):
    """Name each picture as a table does: by one label, or by a distribution over labels."""

    kind: Literal["picture_labels"] = Field("picture_labels", description="It can be left out.")
    picture_labels: Location = Field(
        description="A table with the column `image`, and either `label` or a column of counts or "
        "probabilities for each label."
    )
    level: Level | None = Field(
        None, description="The level whose labels the table uses, if any. Accuracy is scored on it."
    )

    stream = "LabelHead"

    def levels(self) -> tuple[str, ...]:
        return (self.level,) if self.level else ()

    def table_file(self, files: InputFiles) -> Path:
        return files.picture_labels(self.picture_labels, self.level)

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        """`vectors` has each label's probability for every row of the image store."""
        import torch

        if not self.level:
            return {"outputs": len(vectors)}
        truth = torch.tensor([[own == name for name in vectors] for own in labels[self.level]])
        return {"outputs": len(vectors), "classes": list(vectors), "truth": truth}

    def taught(self, pictures: Pictures, targets: Mapping[str, Any], draws: Generator) -> Tensor:
        import torch

        shares = torch.stack([column[pictures.rows] for column in pictures.vectors.values()], 1)
        given, count = shares.any(1), shares.shape[1]
        wrong, missing = self.spoiled(pictures.category[given], draws)
        turns = wrong * torch.randint(1, count, wrong.shape, generator=draws)
        turned = shares[given].gather(1, (torch.arange(count) + turns[:, None]) % count)
        # A row of zeros has no loss, so this makes the mean that of the labelled pictures.
        shares[given] = turned * ~missing[:, None] * len(shares) / (~missing).sum()
        return shares

    def head(self, encoder: Encoder, size: int, targets: Mapping[str, Any]) -> nn.Module:
        from torch import nn

        return nn.Linear(encoder.width(), targets["outputs"])

    def loss(self, head: Any, output: Tensor, inputs: Tensor, taught: Tensor) -> Tensor:
        from torch.nn.functional import cross_entropy

        return cross_entropy(output, taught)

    @property
    def task(self) -> str:
        return f"to give each image's own labels, from a table (cross-entropy){self.flaws}"
