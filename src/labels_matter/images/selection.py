"""Which rows of an image store train, validate and test. The split is the same for all seeds."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from labels_matter.common.errors import InputError

if TYPE_CHECKING:  # These enter no stamp, so an edit to a source retrains nothing.
    import numpy as np

    from labels_matter.images.sources.source import Source
    from labels_matter.images.store import Store
    from labels_matter.study.images import Images
    from labels_matter.study.taxonomy import Taxonomy

Part = Literal["all", "train", "validation", "test"]


@dataclass(frozen=True)
class ImageSet:
    """Ascending `rows` of a store, with each one's image id and basic category."""

    store: Store
    rows: np.ndarray
    image: np.ndarray
    basic: np.ndarray


@dataclass(frozen=True)
class Selection:
    """A part of a store. Each class is ordered by a hash of its image ids, and cut by the shares.

    Without `basic_of`, the source's class ids serve as basic categories. `content` is the
    source's fingerprint, which stands for the store in a rerun stamp.
    """

    store: Path
    part: Part = "all"
    validation_share: float = 0.0
    test_share: float = 0.0
    basic_of: Mapping[str, str] | None = None
    content: str = ""

    def open(self) -> ImageSet:
        # Imported here because the Snakefile makes selections at every parse.
        import numpy as np

        from labels_matter.images.store import open_store

        store = open_store(self.store)
        image, category = store.image.tolist(), store.category.tolist()
        basic_of = self.basic_of or {name: name for name in category}
        rows: list[int] = []
        for name, members in groupby(range(len(image)), category.__getitem__):
            shuffled = sorted(members, key=lambda row: hashlib.sha256(image[row].encode()).digest())
            rows += shuffled[self.cut(basic_of[name], len(shuffled))]
        rows.sort()
        basic = np.array([basic_of[category[row]] for row in rows])
        return ImageSet(store, np.array(rows), store.image[rows], basic)

    def cut(self, basic: str, count: int) -> slice:
        """This part's share of a class of `count` images."""
        if self.part == "all":
            return slice(None)
        test, validation = (
            max(1, round(count * share)) if share else 0
            for share in (self.test_share, self.validation_share)
        )
        if test + validation >= count:
            raise InputError(
                f"{basic!r} has too few images to split: {count}, of which {test + validation} "
                "would be held out. Add images, or take the category out of the taxonomy."
            )
        return {
            "test": slice(test),
            "validation": slice(test, test + validation),
            "train": slice(test + validation, None),
        }[self.part]


def select(
    images: Images, part: Part, store: Path, source: Source, taxonomy: Taxonomy
) -> Selection:
    """A study's `part`. For "test", `store` and `source` are the test source's if there is one."""
    basic_of = dict(sorted(zip(source.categories or (), taxonomy.basic, strict=True)))
    if part == "test" and images.test:
        return Selection(store, basic_of=basic_of, content=source.fingerprint)
    test_share = 0.0 if images.test else images.test_share
    return Selection(store, part, images.validation_share, test_share, basic_of, source.fingerprint)
