"""Settings of the THINGS benchmark."""

from typing import Any

from pydantic import Field, model_validator

from labels_matter.study import addresses
from labels_matter.study.base import Location, Settings
from labels_matter.study.images import ImageSource
from labels_matter.study.judgments import JudgmentsFile


class ThingsBenchmark(Settings):
    """THINGS' public triplets, scored across all the concepts that have a photograph."""

    images: ImageSource = Field(
        default_factory=lambda: ImageSource(kind="things"),
        description="The photographs: in a folder for each concept, or named after it.",
    )
    judgments: JudgmentsFile = Field(
        default_factory=lambda: JudgmentsFile(name="things", file=addresses.THINGS_TRIPLETS),
        description="The triplets. The default is the 453,642 validation triplets with "
        "`things_cc0`, and otherwise the official table of 4.7 million.",
    )
    repeats: Location | None = Field(
        None,
        description="Triplets that many people judged, for the noise ceiling. By default "
        "`testset1.txt` or `triplets_noise_ceiling.txt`, if `data_dir` has one.",
    )

    @model_validator(mode="before")
    @classmethod
    def _validation_triplets(cls, value: Any) -> Any:
        images = value.get("images") if isinstance(value, dict) else None
        kind = images.get("kind") if isinstance(images, dict) else getattr(images, "kind", images)
        if kind == "things_cc0":
            return {"judgments": {"name": "things", "file": addresses.THINGS_VALIDATION}, **value}
        return value

    @property
    def collection(self) -> str:
        """What the photographs are, for the report."""
        if self.images.kind == "things_cc0":
            return "THINGSplus' public-domain set, which is not the one that participants saw"
        return self.images.location.file_name if self.images.location else "THINGS"
