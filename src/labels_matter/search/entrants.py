"""The candidates that a job of the race may be asked to train."""

from collections.abc import Mapping
from typing import NamedTuple

from labels_matter.models.recipe import Recipe
from labels_matter.study.digests import digest, paths_in


class Stage(NamedTuple):
    """`code` is the digest of the code that trains it."""

    recipe: Recipe
    code: str


class Entrants:
    """Which of them a job trains is known only once the round before has been ranked.

    It is no dataclass, so that each of hundreds of jobs stamps it by its fingerprint alone.
    """

    def __init__(self, stages: Mapping[str, tuple[Stage, ...]]) -> None:
        self.stages = stages
        self.fingerprint = digest(stages, paths=lambda path: path.name)
        self.files = paths_in(stages)
