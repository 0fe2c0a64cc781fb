"""Settings of training, of pretrained references, and of the test of robustness."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from labels_matter.study.base import Location, OneOrMore, Settings

# Marks a setting that changes no epoch's result, so a training's checkpoint outlasts its edits.
KEEPS_CHECKPOINT = "keeps the checkpoint"

Augmentation = Literal["flip", "resized_crop", "colour", "greyscale"]
TimmName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][\w.-]*$")]


class Training(Settings):
    """How every stage of every condition is trained."""

    learning_rate: float = Field(0.001, gt=0, description="Adam's learning rate.")
    schedule: Literal["constant", "cosine"] = Field(
        "constant",
        description="With `cosine` the rate falls to zero over `max_epochs`. Every stage then "
        "runs them all, whatever the `patience`.",
    )
    warmup_epochs: float = Field(0, ge=0, description="The rate rises from zero over these.")
    weight_decay: float = Field(0, ge=0, description="Decay of the weights, as in AdamW.")
    batch_size: int = Field(64, ge=1, le=65536, description="Pictures in a step.")
    patience: int = Field(
        5, ge=1, description="Stop after this many epochs without a lower validation loss."
    )
    max_epochs: Annotated[int, KEEPS_CHECKPOINT] = Field(
        100, ge=1, description="The cap on a stage's epochs. The report flags runs that reach it."
    )
    augment: tuple[Literal["crop", Augmentation], ...] = Field(
        (),
        description="Random changes to every condition's training images. For `crop`, "
        "`images.stored_size` must exceed `images.size`.",
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto",
        description="Arithmetic of training. `auto` is bfloat16 on hardware that has it natively, "
        "else float32; a study's first training decides for all. Features are always float32.",
    )

    @property
    def horizon(self) -> int | None:
        """The epoch at which the schedule ends, if it does."""
        return self.max_epochs if self.schedule == "cosine" else None

    @property
    def has_one_rate(self) -> bool:
        return not (self.horizon or self.warmup_epochs)

    @model_validator(mode="after")
    def _warms_up_in_time(self) -> Self:
        if self.warmup_epochs >= self.max_epochs:
            raise ValueError("warmup_epochs must be below max_epochs")
        return self


class Layers(Settings):
    """The layers of the trained network at which every measure is taken."""

    names: Annotated[tuple[str, ...], OneOrMore] = Field(
        (), description="By default `block1` to `block5`, or a timm model's stages."
    )
    grid: Annotated[int, Field(ge=1, le=32)] | None = Field(
        None,
        description="Average each map down to this many cells a side. By default it is that of "
        "the features: 7 for the paper's CNN, and 1 for others.",
    )


class Pretrained(Settings):
    """A layer of a pretrained timm model, as a reference."""

    title: str | None = Field(None, description="Its name in tables and figures.")
    model: TimmName = Field(description="The timm name, such as `resnet50.a1_in1k`.")
    weights: Location | None = Field(
        None, description="A `.safetensors` or PyTorch file, in place of the published weights."
    )
    layer: Annotated[tuple[str, ...], OneOrMore] = Field(
        min_length=1,
        description="A name from the model's `named_modules()`. Of a list, all are measured in "
        "`layers.csv`, and the last in the other tables.",
    )
    grid: Annotated[int, Field(ge=1)] | None = Field(
        1,
        description="Average each feature map down to this many cells a side, and a transformer's "
        "tokens down to one. `null` keeps every value.",
    )
    size: Annotated[int, Field(ge=8, le=2048)] | None = Field(
        None, description="The side of its input, where that should not be the model's own."
    )


class FeatureFolder(Settings):
    """Features that were made elsewhere, as a reference."""

    title: str | None = Field(None, description="Its name in tables and figures.")
    features: Location = Field(
        description="A folder with a feature file or a table for each set of the study's "
        "pictures: `train.h5`, `test.h5`, `things.h5` and so on."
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
