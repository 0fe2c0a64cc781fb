"""Pictures with measured dissimilarities, for representational similarity analysis."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from labels_matter.study import addresses
from labels_matter.study.base import Location, Name, Settings
from labels_matter.study.kinds import AnyImageSource

_TARGETS_92 = {
    "behaviour_92": {"files": [addresses.BEHAVIOUR_92], "variable": "rdms_behav_92"},
    "it_92": {"files": [addresses.IT_92], "variable": "RDMs"},
}


class RsaTarget(Settings):
    """Dissimilarities to be predicted. `behaviour_92` and `it_92` are built in."""

    name: Name = Field(description="The target's name in tables and figures.")
    files: tuple[Location, ...] = Field(
        min_length=1,
        description="One or more tables (CSV, TSV, xlsx) with the item ids as header and first "
        "column. Each holds one person's matrix, or several people's below one another.",
    )
    variable: str | None = Field(
        None,
        description="For a MATLAB file in place of a table: its people × scans struct array with "
        "the field RDM. Scans are averaged, and the items are called 01, 02, ...",
    )
    source: Literal["human", "animal", "simulated", "other"] = Field(
        "human", description="Whose dissimilarities they are. Only `human` is reported as people's."
    )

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
    """Pictures and their targets. `images_92` is built in."""

    name: Name = Field(description="The name of the pictures' feature files.")
    images: AnyImageSource = Field(description="The pictures, usually a flat folder of them.")
    targets: tuple[RsaTarget, ...] = Field(
        min_length=1, description="The dissimilarities that were measured on these pictures."
    )

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            if value != "images_92":
                raise ValueError("give name, images and targets, or images_92")
            value = {"name": value}
        if isinstance(value, dict) and value.get("name") == "images_92":
            return {"images": "images_92", "targets": list(_TARGETS_92)} | value
        return value

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.images.needs_taxonomy:
            raise ValueError(f"the kind {self.images.kind} cannot serve here; use a folder")
        return self
