"""The image source `toy`: shapes that are drawn for any taxonomy, with nothing to download."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Entry, ImageSource, Source, image_id
from labels_matter.io.assets import Finder
from labels_matter.study.taxonomy import Taxonomy

MAX_GROUPS = MAX_MEMBERS = 16


class ToyClass(NamedTuple):
    """A group's members share a colour and differ in outline.

    The third member has another group's colour, as a whale has a fish's look. Its true group does
    not show in the images, only in the labels, the word vectors and the observers' choices.
    """

    group: int
    member: int

    @property
    def colour(self) -> int:
        return self.group ^ 1 if self.member == 2 else self.group

    @property
    def id(self) -> str:
        return f"{self.group}-{self.member}"

    @classmethod
    def from_id(cls, text: str) -> "ToyClass":
        return cls(*map(int, text.split("-")))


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
        return super().identity | {"per_class": None}

    def plan(self, taxonomy: Taxonomy | None, finder: Finder) -> Source:
        if taxonomy is None:
            raise InputError(
                "The kind toy draws a taxonomy's categories, so it cannot be used here."
            )
        ids = tuple(toy.id for toy in toy_classes(taxonomy.levels))
        return Source(self, (), ids, (self.per_class,) * len(ids))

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


def toy_classes(levels: Mapping[str, tuple[str, ...]]) -> list[ToyClass]:
    """A class per category of a taxonomy's `levels`, grouped by the first level above basic."""
    basic, *higher = levels.values()
    size = max(3, math.ceil(len(basic) / MAX_GROUPS))
    groups = higher[0] if higher else [str(position // size) for position in range(len(basic))]
    number = {name: position for position, name in enumerate(dict.fromkeys(groups))}
    members: Counter[str] = Counter()
    classes = []
    for group in groups:
        classes.append(ToyClass(number[group], members[group]))
        members[group] += 1
    if len(members) > MAX_GROUPS or max(members.values()) > MAX_MEMBERS:
        raise InputError(
            f"The toy generator has at most {MAX_GROUPS} groups of {MAX_MEMBERS} categories."
        )
    return classes
