"""Measured dissimilarities of pictures or categories, for representational similarity analysis."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from labels_matter.study import addresses
from labels_matter.study.base import Location, Name, Settings
from labels_matter.study.kinds import AnyImageSource

_TARGETS_92 = {
    "behaviour_92": {"files": [addresses.BEHAVIOUR_92], "variable": "rdms_behav_92"},
    "it_92": {"files": [addresses.IT_92], "variable": "RDMs"},
}

Values = Literal["dissimilarities", "similarities"]


class MatrixReading(Settings):
    """How to read a file of dissimilarities."""

    values: Values | None = Field(
        None,
        description="What the numbers are. A matrix holds dissimilarities by default, and a table "
        "of pairs what its column's name says.",
    )
    variable: str | None = Field(
        None,
        description="Where a file offers several: the variable of a `.mat` or `.npz`, the task in "
        "Meadows' JSON, or rsatoolbox's pattern descriptor that has the ids.",
    )
    item_columns: tuple[str, str] | None = Field(
        None, description="In a table of pairs, the two columns of items."
    )
    value_column: str | None = Field(None, description="Its column of ratings.")
    participant_column: str | None = Field(
        None, description="Its column of participants, or rsatoolbox's RDM descriptor of them."
    )
    average: bool = Field(
        False,
        description="Score the people's mean of each pair, as when each rated other pairs. It has "
        "no noise ceiling.",
    )


class RsaTarget(MatrixReading):
    """Dissimilarities to be predicted. `behaviour_92` and `it_92` are built in."""

    name: Name = Field(description="The target's name in tables and figures.")
    files: tuple[Location, ...] = Field(
        min_length=1,
        description="One or more files, each of one person or several: a matrix or a list of pairs "
        "as a table, `.npy`, `.npz`, `.mat`, rsatoolbox's HDF5, or an export of Meadows.",
    )
    items: Location | None = Field(
        None, description="For files that do not name their items: their ids, one on each line."
    )
    source: Literal["human", "animal", "simulated", "other"] = Field(
        "human", description="Whose dissimilarities they are. Only `human` is reported as people's."
    )

    @property
    def locations(self) -> tuple[Location, ...]:
        return (*self.files, self.items) if self.items else self.files

    @model_validator(mode="before")
    @classmethod
    def _shorthands(cls, value: Any) -> Any:
        if isinstance(value, str):
            if value not in _TARGETS_92:
                raise ValueError(f"give name and files, or one of {', '.join(_TARGETS_92)}")
            value = {"name": value}
        if not isinstance(value, dict):
            return value
        value = _TARGETS_92.get(str(value.get("name")), {}) | value
        return value | {"files": [value["files"]]} if isinstance(value.get("files"), str) else value

    @model_validator(mode="after")
    def _each_person_once(self) -> Self:
        if len(set(self.files)) < len(self.files):
            raise ValueError("a file is named twice")
        return self


class RsaSet(Settings):
    """Pictures, or the study's own categories, and their targets. `images_92` is built in."""

    name: Name = Field(description="The name of the pictures' feature files.")
    images: AnyImageSource | None = Field(
        None,
        description="The pictures, usually a flat folder of them. Without it, the items are the "
        "study's own categories, and their training prototypes are scored.",
    )
    targets: tuple[RsaTarget, ...] = Field(
        min_length=1, description="The dissimilarities that were measured on these items."
    )

    @property
    def image_set(self) -> str | None:
        return self.name if self.images else None

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            if value != "images_92":
                raise ValueError("give name and targets, or images_92")
            value = {"name": value}
        if isinstance(value, dict) and value.get("name") == "images_92":
            return {"images": "images_92", "targets": list(_TARGETS_92)} | value
        return value

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.images and self.images.needs_taxonomy:
            raise ValueError(f"the kind {self.images.kind} cannot serve here; use a folder")
        return self
