"""Settings of the THINGS benchmark."""

from pydantic import Field, ValidationInfo, field_validator

from labels_matter.study.addresses import THINGS_TRIPLETS
from labels_matter.study.base import Location, Settings
from labels_matter.study.judgments import JudgmentsFile
from labels_matter.study.kinds import AnyImageSource, Things

_UNSTATED = JudgmentsFile(name="things", file=THINGS_TRIPLETS)


class ThingsBenchmark(Settings):
    """THINGS' public triplets, scored across all the concepts that have a photograph."""

    images: AnyImageSource = Field(
        default_factory=Things,
        description="The photographs: in a folder for each concept, or named after it.",
    )
    judgments: JudgmentsFile = Field(
        default_factory=lambda: _UNSTATED,
        validate_default=True,
        description="The triplets. The default is the 453,642 validation triplets with "
        "`things_cc0`, and otherwise the official table of 4.7 million.",
    )
    repeats: Location | None = Field(
        None,
        description="Triplets that many people judged, for the noise ceiling. By default "
        "`testset1.txt` or `triplets_noise_ceiling.txt`, if `data_dir` has one.",
    )

    @field_validator("judgments")
    @classmethod
    def _usual_triplets(cls, judgments: JudgmentsFile, info: ValidationInfo) -> JudgmentsFile:
        if judgments is _UNSTATED and "images" in info.data:
            return JudgmentsFile(name=judgments.name, file=info.data["images"].benchmark_triplets)
        return judgments

    @property
    def photographs(self) -> AnyImageSource:
        """The source to read. A plain folder is taken to be laid out as THINGS is."""
        return self.images.laid_out_as(Things)

    @property
    def collection(self) -> str:
        """What the photographs are, for the report."""
        return self.images.benchmark_title or self.images.file_name or self.images.title
