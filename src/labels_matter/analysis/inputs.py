"""The files from which odd-one-out judgments are scored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from labels_matter.common.runs import Run, RunFiles
from labels_matter.study.taxonomy import Taxonomy


@dataclass(frozen=True)
class Categories:
    """`features` has the files that each run's `prototypes` were made from, by their set of images.

    `held_out` maps a set of `judgments` to the out-of-fold credit of a SPoSE fitted to it.
    """

    judgments: Mapping[str, Path]
    prototypes: RunFiles
    features: Mapping[Run, Mapping[str, Path | None]]
    draws: int
    taxonomy: Taxonomy
    group_level: str | None
    held_out: Mapping[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Benchmark:
    """`photographed` runs have a vector for each picture, and `tabled` ones for each concept.

    `trained` holds the ids of the study's own categories. `repeats` are further judgments, of
    triplets that many people judged. `collection` says what the photographs are.
    """

    name: str
    judgments: Path
    trained: tuple[str, ...]
    photographed: RunFiles
    tabled: RunFiles = field(default_factory=dict)
    repeats: Path | None = None
    collection: str = ""


class Circular(NamedTuple):
    """The `models` whose labels come from THINGS' judgments, through SPoSE.

    They are not scored where that would be circular: on the benchmark's triplets that hold a
    trained category, and on these `judgments` of the categories, which have the same origin.
    """

    models: tuple[str, ...] = ()
    judgments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choices:
    """One set of judgments: of the study's categories, or else `of_concepts` of the benchmark."""

    name: str
    judgments: Path
    of_concepts: bool
    taxonomy: Taxonomy
    group_level: str | None
    similarity: Literal["cosine", "dot", "euclidean"]

    @property
    def images(self) -> str:
        return "things" if self.of_concepts else "train"

    @property
    def deciding_split(self) -> str:
        return "unseen" if self.of_concepts else "sample_mean"


class Judged(NamedTuple):
    categories: Categories
    benchmark: Benchmark | None
    similarity: Literal["cosine", "dot", "euclidean"]
    circular: Circular = Circular()
