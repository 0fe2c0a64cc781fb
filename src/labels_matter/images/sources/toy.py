"""The image source `toy`: shapes that are drawn for any taxonomy, with nothing to download."""

from functools import partial
from typing import Any, Literal

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Entry, ImageSource, Source, image_id
from labels_matter.images.sources.toy_classes import ToyClass, toy_classes
from labels_matter.io.assets import Finder
from labels_matter.study.taxonomy import Taxonomy


class Toy(ImageSource):
    """Drawn shapes, which the taxonomy's categories take by position."""

    title = "drawn shapes"
    needs_taxonomy = True

    kind: Literal["toy"] = "toy"
    part: Literal["train", "val"] = Field("train", description="Which of its two sets to take.")
    per_class: int = Field(
        60, ge=1, le=100_000, description="How many pictures of each class are drawn."
    )

    @property
    def identity(self) -> dict[str, Any]:
        """A larger `per_class` draws the same images, and then more."""
        return self.model_dump(exclude={"per_class"})

    def plan(self, taxonomy: Taxonomy | None, finder: Finder) -> Source:
        if taxonomy is None:
            raise InputError(
                "The kind toy draws a taxonomy's categories, so it cannot be used here."
            )
        ids = tuple(toy.id for toy in toy_classes(taxonomy.levels))
        return Source(self, (), ids, len(ids) * self.per_class)

    def entries(self, source: Source) -> list[Entry]:
        from labels_matter.images.sources.toy_drawing import draw

        return [
            Entry(
                image_id(category, f"{self.part}_{number:03}.png"),
                category,
                partial(draw, ToyClass.from_id(category), self.part, number),
            )
            for category in source.categories or ()
            for number in range(self.per_class)
        ]
