"""Settings for judgments: a file and how to read it, simulated observers, and the SPoSE fit."""

import re
import unicodedata
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from labels_matter.study.addresses import THINGS_TRIPLETS
from labels_matter.study.base import Location, Name, Settings

MAX_DESIGN_TRIALS = 2_000_000

_Count = Annotated[int, Field(ge=0, le=200_000)]


class Design(Settings):
    """Which triplets are shown, and to whom. The defaults are the paper's."""

    triplets: tuple[_Count, _Count, _Count] = Field(
        (10, 435, 1375),
        description="Distinct triplets that span one, two and three groups. What a taxonomy "
        "cannot supply of one kind goes to the others.",
    )
    trials: tuple[_Count, _Count, _Count] = Field(
        (10, 82, 108), description="Each participant's trials of those three kinds."
    )
    participants: int = Field(51, ge=1, le=10_000, description="How many lists are dealt.")
    catch_trials: int = Field(
        10, ge=0, le=100, description="Further trials in each list that show one picture twice."
    )
    seed: int = Field(0, ge=0, description="Seeds the choice and order of the triplets.")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if not 0 < self.participants * sum(self.trials) <= MAX_DESIGN_TRIALS:
            raise ValueError(f"all participants' trials must total 1 to {MAX_DESIGN_TRIALS:,}")
        if any(bool(a) != bool(b) for a, b in zip(self.triplets, self.trials, strict=True)):
            raise ValueError("to leave out a kind of triplet, set both triplets and trials to 0")
        return self


class Reading(Settings):
    """How to read a file of judgments, and which responses to drop."""

    format: Literal["table", "things", "experiment"] | None = Field(
        None,
        description="A table of responses, either of THINGS' formats, or the files of the exported "
        "experiment. By default the content tells.",
    )
    source: Literal["human", "simulated"] = Field("human", description="Who made the choices.")
    item_columns: tuple[str, str, str] | None = Field(
        None, description="A table's three columns of items, from left to right on the screen."
    )
    choice_column: str | None = Field(None, description="Its column of the odd one out.")
    participant_column: str | None = Field(
        None,
        coerce_numbers_to_str=True,
        description="Its column of participants or, beside three bare columns, that one's number.",
    )
    time_column: str | None = Field(None, description="Its column of response times.")
    time_unit: Literal["ms", "s"] | None = Field(
        None, description="The unit of those times, unless the column's name ends in it."
    )
    index_base: Literal[0, 1] | None = Field(
        None, description="The items are row numbers of the taxonomy, counted from this."
    )
    position_base: Literal[0, 1] | None = Field(
        None, description="The choice is a position, counted from this, and not an item."
    )
    screen_order: bool = Field(
        True, description="Whether a table's item columns are the positions on the screen."
    )
    min_response_ms: float | None = Field(
        None,
        ge=0,
        description="Faster responses are dropped. The default is 500, and 0 for THINGS' table.",
    )
    drop_repeats: bool | None = Field(
        None,
        description="Keep only each participant's first submission or, where submissions are not "
        "recorded, first response to a triplet. On by default, except for THINGS' table.",
    )
    min_catch_accuracy: float = Field(
        0.8, ge=0, le=1, description="Participants below this on the catch trials are dropped."
    )


class JudgmentsFile(Reading):
    """Judgments from a file."""

    name: Name = Field("human", description="Their name in tables. The default is the file's.")
    file: Location = Field(description="A file, or a folder of the experiment's files.")

    @model_validator(mode="before")
    @classmethod
    def _named_after_file(cls, value: Any) -> Any:
        value = {"file": value} if isinstance(value, str) else value
        if isinstance(value, dict) and isinstance(value.get("file"), str):
            stem = unicodedata.normalize("NFKD", PurePath(value["file"]).stem)
            plain = "".join(letter for letter in stem if not unicodedata.combining(letter))
            name = re.sub(r"[^A-Za-z0-9]+", "_", plain).strip("_")[:80]
            if name and not Location(value["file"]).is_address:
                return {"name": name, **value}
        return value

    @property
    def needs_concepts(self) -> bool:
        """Whether the settings or the file's name suggest one of THINGS' formats."""
        if self.format:
            return self.format == "things"
        name = PurePath(self.file.file_name).name.lower()
        official = self.file == THINGS_TRIPLETS or name.startswith("triplets_large")
        return official or name.endswith(".txt")


class SimulatedJudgments(Settings):
    """Observers who pick the most similar pair by a softmax over SPoSE's dot products."""

    name: Name = Field("simulated", description="Their name in tables.")
    design: Design = Field(default_factory=Design, description="The triplets that they see.")
    temperature: float = Field(
        1.0, gt=0, description="Divides the dot products. SPoSE is fitted to people at 1."
    )
    seed: int = Field(0, ge=0, description="Seeds their choices.")


def _spelled_out(value: Any) -> Any:
    return {} if value == "simulated" else value


def _kind(value: Any) -> str:
    if isinstance(value, dict):
        return "<simulated>" if value.keys() <= SimulatedJudgments.model_fields.keys() else "<file>"
    return "<simulated>" if isinstance(value, SimulatedJudgments) else "<file>"


JudgmentSet = Annotated[
    Annotated[JudgmentsFile, Tag("<file>")] | Annotated[SimulatedJudgments, Tag("<simulated>")],
    Discriminator(_kind),
    BeforeValidator(_spelled_out),
]


class SposeFit(Settings):
    """A sparse, non-negative embedding fitted to a study's own judgments."""

    dimensions: int = Field(
        30, ge=1, le=500, description="Dimensions at the start. The penalty empties spare ones."
    )
    penalties: tuple[Annotated[float, Field(gt=0)], ...] = Field(
        (0.25, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 8.0),
        min_length=1,
        max_length=50,
        description="L1 penalties to choose from, against the summed log-likelihood.",
    )
    folds: int = Field(5, ge=3, le=20, description="Folds of distinct triplets, for the score.")
    seed: int = Field(0, ge=0, description="Seeds the folds and the starting point.")
