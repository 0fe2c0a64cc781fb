"""Which pictures a study trains and tests on."""

from typing import Self

from pydantic import Field, model_validator

from labels_matter.study.base import Settings
from labels_matter.study.kinds import AnyImageSource


class Images(Settings):
    """The pictures, their size, and how they are split."""

    size: int = Field(
        224,
        ge=16,
        le=512,
        description="The side that the network sees. The paper's CNN takes 28, 56, 112 or 224.",
    )
    stored_size: int | None = Field(
        None,
        ge=16,
        le=512,
        description="The side at which pictures are stored; by default `size`. A larger one "
        "leaves room for random crops.",
    )
    train: AnyImageSource = Field(description="The training and validation pictures.")
    test: AnyImageSource | None = Field(
        None, description="The test pictures. By default, a share of `train` is held out."
    )
    validation_share: float = Field(
        0.1, gt=0, le=0.5, description="The share of each class that decides when training stops."
    )
    test_share: float = Field(
        0.2, gt=0, lt=0.5, description="The share of each class held out when there is no `test`."
    )
    from_imagenet: bool | None = Field(
        None,
        description="Whether the training pictures are ImageNet's, as by default those of its "
        "three kinds are. If so, the THINGS photographs that came from ImageNet are not scored.",
    )

    @property
    def trains_on_imagenet(self) -> bool:
        return self.train.is_imagenet if self.from_imagenet is None else self.from_imagenet

    @property
    def side(self) -> int:
        """The side of the stored pictures."""
        return self.stored_size or self.size

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.side < self.size:
            raise ValueError("stored_size cannot be smaller than size")
        if self.test and self.test.identity == self.train.identity:
            raise ValueError(
                "test names the training pictures. Leave it out to hold out a share of them, "
                "or give it another location or `part: val`"
            )
        return self
