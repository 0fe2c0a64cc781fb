"""Settings of the search for the labels that predict people's choices best."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from labels_matter.study.base import Name, OneOrMore, Settings
from labels_matter.study.conditions import Condition
from labels_matter.study.groupings import RANDOM, Grouping, level_names

WINNER = "best_found"
MAX_CANDIDATES = 2000


class Search(Settings):
    """A race by successive halving. Its winner is trained anew, as the condition `best_found`."""

    candidates: Annotated[tuple[Name, ...], OneOrMore] = Field(
        (),
        max_length=MAX_CANDIDATES,
        description="Conditions, or levels to use as labels. By default, each generated level and "
        "each custom condition that is not among `conditions`.",
    )
    controls: bool = Field(
        True, description="Race each generated level's random control too, as `<name>_random_<k>`."
    )
    baseline: Name = Field(
        "basic", description="It runs in every round, to be compared with, and cannot win."
    )
    rounds: Annotated[tuple[Annotated[int, Field(ge=1)], ...], OneOrMore] = Field(
        (3, 9),
        description="The epochs of a stage after which candidates drop out. In a last round the "
        "rest train in full.",
    )
    keep: float = Field(1 / 3, gt=0, le=1, description="The share that goes on from a round.")
    size: Annotated[int, Field(ge=16, le=512)] | None = Field(
        None, description="A smaller side of pictures to race at. The winner uses `images.size`."
    )
    judgments: Name | None = Field(
        None, description="Those that decide. By default the benchmark's, or else the first set."
    )
    share: float = Field(
        0.5,
        gt=0,
        lt=1,
        description="The share of their triplets that decides. Every table scores only the rest.",
    )
    seed: int = Field(1000, ge=0, lt=2**31, description="The race's. It cannot be among `seeds`.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if list(self.rounds) != sorted(set(self.rounds)):
            raise ValueError("each of the rounds must have more epochs than the one before")
        return self

    def in_lower_case(self, but: Collection[str]) -> Self:
        """As levels and built-in conditions are. `but` has the names that keep their case."""
        names = (self.baseline, *self.candidates)
        baseline, *candidates = (name if name in but else name.lower() for name in names)
        return self.model_copy(update={"baseline": baseline, "candidates": tuple(candidates)})

    def with_controls(self, groupings: dict[str, Grouping]) -> dict[str, Grouping]:
        controlled = {one.like for one in groupings.values()}
        controls = {
            f"{name}_random": Grouping.model_validate({"from": RANDOM, "like": name})
            for name, one in groupings.items()
            if self.controls and one.source != RANDOM and name not in controlled
        }
        return controls | groupings

    def entrants(
        self, groupings: dict[str, Grouping], known: Mapping[str, Condition], spare: Sequence[str]
    ) -> dict[str, Condition]:
        """The candidates and then the baseline. `spare` are the custom conditions not trained."""
        groupings = self.with_controls(groupings)
        levels = level_names(groupings)
        names = [*self.candidates] or [*levels, *spare]
        names += [
            level
            for level, (name, number) in levels.items()
            if self.controls and f"{groupings[name].like}_{number}" in names
        ]
        return {
            name: known.get(name) or Condition.model_validate({"stages": [{"labels": name}]})
            for name in (*names, self.baseline)
        }
