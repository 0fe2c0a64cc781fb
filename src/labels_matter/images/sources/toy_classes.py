"""The toy world's classes, which a taxonomy's categories take by position."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from labels_matter.common.errors import InputError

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
