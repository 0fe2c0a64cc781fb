"""The files from which odd-one-out judgments are scored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from labels_matter.common.runs import RunFiles
from labels_matter.study.taxonomy import Taxonomy


@dataclass(frozen=True)
class Categories:
    """`held_out` maps a set of `judgments` to the out-of-fold credit of a SPoSE fitted to it."""

    judgments: Mapping[str, Path]
    prototypes: RunFiles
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


class Judged(NamedTuple):
    categories: Categories
    benchmark: Benchmark | None
    similarity: Literal["cosine", "dot", "euclidean"]
