"""Settings of training, of pretrained references, and of the test of robustness."""

from typing import Annotated, Literal

from pydantic import Field

from labels_matter.study.base import Settings

# Marks a setting that changes no epoch's result, so a training's checkpoint outlasts its edits.
KEEPS_CHECKPOINT = "keeps the checkpoint"


class Training(Settings):
    """How every stage of every condition is trained."""

    learning_rate: float = Field(0.001, gt=0, description="Adam's learning rate.")
    batch_size: int = Field(64, ge=1, le=65536, description="Pictures in a step.")
    patience: int = Field(
        5, ge=1, description="Stop after this many epochs without a lower validation loss."
    )
    max_epochs: Annotated[int, KEEPS_CHECKPOINT] = Field(
        100, ge=1, description="The cap on a stage's epochs. The report flags runs that reach it."
    )
    augment: tuple[Literal["crop", "flip"], ...] = Field(
        (),
        description="Random crops (`images.stored_size` must exceed `images.size`) and mirroring.",
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto",
        description="Arithmetic of training. `auto` is bfloat16 on hardware that has it natively, "
        "else float32; a study's first training decides for all. Features are always float32.",
    )


class Pretrained(Settings):
    """A layer of a pretrained timm model, as a reference."""

    title: str | None = Field(None, description="Its name in tables and figures.")
    model: str = Field(
        pattern=r"^[A-Za-z0-9][\w.-]*$", description="The timm name, such as `resnet50.a1_in1k`."
    )
    layer: str = Field(min_length=1, description="A name from the model's `named_modules()`.")
    grid: Annotated[int, Field(ge=1)] | None = Field(
        1,
        description="Average each feature map down to this many cells a side, and a transformer's "
        "tokens down to one. `null` keeps every value.",
    )
    size: Annotated[int, Field(ge=8, le=2048)] | None = Field(
        None, description="The side of its input, where that should not be the model's own."
    )


class Robustness(Settings):
    """The strengths at which test pictures are distorted. An empty list leaves one out."""

    shift: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = Field(
        (0, 0.05, 0.1, 0.2, 0.3), description="Distance moved, as a share of the side."
    )
    scale: tuple[Annotated[float, Field(gt=0, le=16)], ...] = Field(
        (0.5, 0.75, 1, 1.5, 2), description="Magnification about the centre."
    )
    illumination: tuple[Annotated[float, Field(gt=0, le=16)], ...] = Field(
        (0.25, 0.5, 1, 1.5, 2), description="The factor on every pixel's brightness."
    )
    noise: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        (0, 0.025, 0.05, 0.1, 0.2),
        description="Standard deviation of Gaussian noise, as a share of the brightness range.",
    )
    blur: tuple[Annotated[float, Field(ge=0, le=0.15)], ...] = Field(
        (0, 0.01, 0.02, 0.04, 0.08),
        description="Standard deviation of Gaussian blur, as a share of the side.",
    )
