"""What the objectives share whose labels have vectors: of their words, or from any table."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from labels_matter.models.objectives.classifying import Classifying
from labels_matter.models.objectives.objective import Columns
from labels_matter.study.addresses import STUDYS_SPOSE
from labels_matter.study.base import Location, keywords

if TYPE_CHECKING:
    from torch import Tensor

    from labels_matter.workflow.input_files import InputFiles


class OfMeanings(Classifying):
    word_vectors: Location | None = Field(
        None, description="This objective's own word vectors, in place of the study's."
    )
    table: Annotated[Location, keywords("spose")] | None = Field(
        None,
        description="In place of word vectors: `spose`, or a table with a category's name or id "
        "and its vector in each row. A group's vector is the mean of its categories'.",
    )
    scaled: bool = Field(
        True, description="Give every vector the same length. Otherwise they are used as they are."
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.table and self.word_vectors:
            raise ValueError("give either table or word_vectors")
        return self

    def table_file(self, files: InputFiles) -> Path:
        (level,) = self.levels()
        if self.table:
            return files.category_vectors(self.table, level)
        return files.word_vectors(level, self.word_vectors)

    def targets(self, labels: Columns, vectors: Mapping[str, Tensor], seed: int) -> dict[str, Any]:
        import numpy as np
        import torch

        (level,) = self.levels()
        table = np.stack([vectors[label].numpy() for label in dict.fromkeys(labels[level])])
        if self.scaled:
            # A vector's length tells of its word's frequency and its table's scale, which would
            # confound a comparison of labels. So each gets the length of the head's first outputs.
            table /= np.sqrt(np.mean(table**2, axis=1, keepdims=True))
        return super().targets(labels, vectors, seed) | {"meanings": torch.from_numpy(table)}

    @property
    def uses_spose(self) -> bool:
        return self.table == STUDYS_SPOSE

    @property
    def meanings(self) -> str:
        """For its `task`."""
        source = "SPoSE" if self.uses_spose else "tabled" if self.table else "word"
        return f"{source} vectors of the {self.named}" + ", scaled to one length" * self.scaled
