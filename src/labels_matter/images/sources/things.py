"""The image sources `things`, and `things_cc0`, which needs no password.

A photograph's concept is told by its folder, or else by its name.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import ClassVar, Literal

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import Listing, inside, walk
from labels_matter.images.sources.source import Categories, Entry, image_id, is_image
from labels_matter.images.sources.stored import Archive
from labels_matter.images.sources.zips import Zip
from labels_matter.images.things_names import things_name
from labels_matter.study.addresses import THINGS_VALIDATION, Published
from labels_matter.study.base import Location
from labels_matter.study.taxonomy import folded

_TERMS = "https://osf.io/download/j6a3m/"
_PASSWORD_VARIABLE = "THINGS_PASSWORD"
_NEARLY_ALL = 0.9

Concepts = dict[PurePosixPath, str]


class Things(Archive):
    """THINGS' zip, a folder for each concept, or files named after theirs. By `things_id`."""

    title = "THINGS"
    address = Location("https://osf.io/download/rdxy2/")
    published = Published(("images_THINGS.zip", "images_THINGS", "object_images"))
    terms: ClassVar[str | None] = (
        f"Read THINGS' terms at {_TERMS}. If you accept them, put the password given there in the "
        f"environment variable {_PASSWORD_VARIABLE}, and run again to download 5 GB."
    )
    unlocked_by: ClassVar[str | None] = _PASSWORD_VARIABLE
    usual_column = "things_id"
    classes = 1854
    images_per_class = 15
    # Whether a file's name without a number, such as `bat1.jpg`, is sure to be a concept's id.
    has_bare_names: ClassVar[bool] = False

    kind: Literal["things"] = "things"

    def list_archive(self, path: Path, categories: Categories) -> list[Entry]:
        password = os.fsencode(os.environ.get(_PASSWORD_VARIABLE, "")) or None
        archive = Zip(path, password)
        if archive.is_locked():
            fault = f"The password does not open {path}" if password else f"{path} needs a password"
            raise InputError(
                f"{fault}. Read THINGS' terms at {_TERMS}, and put the password given there in "
                f"the environment variable {_PASSWORD_VARIABLE}."
            )
        names = [name for name in archive.members if is_image(str(name))]
        if self._is_flat(names):
            concepts = _by_name(names)
        else:
            concepts = {name: name.parent.name for name in names if name.parent.name}
        return archive.entries(_only_wanted(concepts, categories), None)

    def list_folder(self, root: Path, categories: Categories) -> Listing:
        root = inside(root, "object_images")
        names = [PurePosixPath(name) for name in walk(root)]
        if not self._is_flat(names):
            return super().list_folder(root, categories)
        listing: Listing = {}
        for name, concept in _only_wanted(_by_name(names), categories).items():
            files, image = listing.setdefault(concept, {}), image_id(concept, name.name)
            if files.setdefault(image, root / name) != root / name:
                raise InputError(f"{root} has two pictures called {name.name!r}.")
        return listing

    def _is_flat(self, names: Collection[PurePosixPath]) -> bool:
        """Whether folders mean nothing: one holds nearly all the images, or several concepts'."""
        concepts = defaultdict(set)
        for name in names:
            concept, letter = things_name(name)
            if letter or self.has_bare_names:
                concepts[name.parent].add(folded(concept))
        largest = max(Counter(name.parent for name in names).values(), default=0)
        return largest > _NEARLY_ALL * len(names) or any(len(one) > 1 for one in concepts.values())


class ThingsCc0(Things):
    """THINGSplus' public-domain photographs: the zip, or its folder. By `things_id`."""

    title = "THINGSplus' public-domain photographs"
    address = Location("https://osf.io/download/wb36u/")
    published = Published(
        ("images_THINGSplus-CC0.zip", "images_THINGSplus-CC0", "object_images_CC0"),
        "sha256:ed86912f6848ac5cf8b405a727f875295cc081cdd64271e80ae4d607b7d447e3",
    )
    terms = unlocked_by = None
    images_per_class = 1
    has_bare_names = True
    benchmark_triplets = THINGS_VALIDATION
    benchmark_title = "THINGSplus' public-domain set, which is not the one that participants saw"

    kind: Literal["things_cc0"] = "things_cc0"  # type: ignore[assignment]


def _by_name(names: Collection[PurePosixPath]) -> Concepts:
    """The concept of each `<id>.jpg` or `<id>_01b.jpg`."""
    return {name: folded(things_name(name).concept) for name in names}


def _only_wanted(concepts: Concepts, wanted: Categories) -> Concepts:
    """The images of the `wanted` concepts, which are then spelled as there."""
    if wanted is None:
        return concepts
    spelling = {folded(concept): concept for concept in wanted}
    return {name: spelling[folded(c)] for name, c in concepts.items() if folded(c) in spelling}
