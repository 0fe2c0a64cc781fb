"""Which pictures a study trains and tests on."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from labels_matter.study.base import Location, Settings

Kind = Literal[
    "ilsvrc2012",
    "imagenet_classes",
    "tiny_imagenet",
    "things",
    "things_cc0",
    "folder",
    "toy",
    "images_92",
]
_IMAGENET = {"ilsvrc2012", "imagenet_classes", "tiny_imagenet"}
_THINGS = {"things", "things_cc0"}
Checksum = Annotated[str, StringConstraints(pattern=r"^(md5:[0-9a-f]{32}|sha256:[0-9a-f]{64})$")]

# The settings that mean something for some kinds only.
_KINDS_WITH = {
    "location": {*_IMAGENET, *_THINGS, "folder", "images_92"},
    "checksum": {"ilsvrc2012", "tiny_imagenet", *_THINGS, "images_92"},
    "column": {*_IMAGENET, *_THINGS, "folder"},
    "part": {"tiny_imagenet", "toy"},
    "per_class": {"toy"},
}


class ImageSource(Settings):
    """A collection of pictures. A bare kind, such as `things`, stands for its defaults."""

    kind: Kind = Field(description="The collection's layout.")
    location: Location | None = Field(
        None,
        description="An archive, a folder or an address. By default, the usual file name in "
        "`data_dir`, and failing that the official address.",
    )
    checksum: Checksum | None = Field(
        None, description="What a download must match: `md5:...` or `sha256:...`."
    )
    column: str | None = Field(
        None,
        description="The taxonomy's column of class ids. By default `wnid` for ImageNet, "
        "`things_id` for THINGS, and `folder` or else `basic` for a folder.",
    )
    part: Literal["train", "val"] = Field(
        "train", description="Which of Tiny ImageNet's or the toy generator's two sets to take."
    )
    per_class: int = Field(
        60, ge=1, le=100_000, description="How many pictures of each class the toy generator draws."
    )

    @model_validator(mode="before")
    @classmethod
    def _bare_kind(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_kind(self) -> Self:
        for key, kinds in _KINDS_WITH.items():
            if (
                self.kind not in kinds
                and getattr(self, key) != type(self).model_fields[key].default
            ):
                raise ValueError(f"{key} goes only with the kinds {', '.join(sorted(kinds))}")
        if self.kind == "folder" and (self.location is None or self.location.is_address):
            raise ValueError("the kind folder needs a location that is a folder on this machine")
        return self


class Images(Settings):
    """The pictures, their size, and how they are split."""

    size: Literal[28, 56, 112, 224] = Field(224, description="The side that the network sees.")
    stored_size: int | None = Field(
        None,
        ge=28,
        le=512,
        description="The side at which pictures are stored; by default `size`. A larger one "
        "leaves room for random crops.",
    )
    train: ImageSource = Field(description="The training and validation pictures.")
    test: ImageSource | None = Field(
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
        return self.train.kind in _IMAGENET if self.from_imagenet is None else self.from_imagenet

    @property
    def side(self) -> int:
        """The side of the stored pictures."""
        return self.stored_size or self.size

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.side < self.size:
            raise ValueError("stored_size cannot be smaller than size")
        if self.test and all(
            getattr(self.test, key) == getattr(self.train, key)
            for key in ("kind", "location", "part", "column")
        ):
            raise ValueError(
                "test names the training pictures. Leave it out to hold out a share of them, "
                "or give it another location or `part: val`"
            )
        return self
