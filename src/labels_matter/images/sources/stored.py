"""What the sources share whose images lie in files: in a folder, an archive or a download."""

from abc import abstractmethod
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, StringConstraints

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import Listing, list_folder
from labels_matter.images.sources.source import (
    Categories,
    Entry,
    ImageSource,
    Source,
    check_classes,
    read_bytes,
)
from labels_matter.images.sources.tars import class_entries
from labels_matter.io.assets import Asset, Finder
from labels_matter.study.addresses import Published
from labels_matter.study.base import Location
from labels_matter.study.taxonomy import Taxonomy

Checksum = Annotated[
    Annotated[str, StringConstraints(pattern=r"^(md5:[0-9a-f]{32}|sha256:[0-9a-f]{64})$")] | None,
    Field(description="What a download must match: `md5:...` or `sha256:...`."),
]


class Stored(ImageSource):
    """A source that lies at the study's `location`, or else at its official `address`."""

    address: ClassVar[Location]
    published: ClassVar[Published | None] = None  # the usual names and checksum of that file
    # What to accept before a download, and the environment variable that shows it was accepted.
    terms: ClassVar[str | None] = None
    unlocked_by: ClassVar[str | None] = None

    location: Location | None = Field(
        None,
        description="An archive, a folder or an address. By default, the usual file name in "
        "`data_dir`, and failing that the official address.",
    )

    @property
    def file_name(self) -> str | None:
        return self.location.file_name if self.location else None

    def local(self, finder: Finder) -> Path | None:
        """The file or folder on this machine, or None if it is to be downloaded."""
        return finder.local(self.location or self.address, self._known)

    def find(self, finder: Finder, checksum: str | None) -> Asset:
        return self.with_terms(finder.find(self.location or self.address, checksum, self._known))

    def with_terms(self, asset: Asset) -> Asset:
        """Hold back a download that has terms, unless the study itself names the address."""
        if self.location or not asset.url:
            return asset
        return replace(asset, terms=self.terms, unlocked_by=self.unlocked_by)

    @property
    def _known(self) -> Published | None:
        return self.published if self.published and self.location in (None, self.address) else None


class Labelled(Stored):
    """A source whose classes are named by a column of the taxonomy. It may be a folder."""

    usual_column: ClassVar[str]
    # Roughly, to size the jobs before anything is downloaded.
    classes: ClassVar[int] = 0
    images_per_class: ClassVar[int] = 0

    column: str | None = Field(
        None, description="The taxonomy's column of class ids, in place of the kind's usual one."
    )

    def plan(self, taxonomy: Taxonomy | None, finder: Finder) -> Source:
        categories = None if taxonomy is None else self.class_ids(taxonomy, finder)
        sizes = (self.images_per_class,) * (len(categories) if categories else self.classes)
        root = self.local(finder)
        if not (root and root.is_dir()):
            return Source(self, self.archives(categories, finder), categories, sizes)
        listing = self.list_folder(root, categories)
        check_classes(str(root), categories, {name for name, files in listing.items() if files})
        files = {image: file for files in listing.values() for image, file in files.items()}
        if not any(file.suffix == ".tar" for file in files.values()):
            sizes = tuple(map(len, listing.values()))
        return Source(self, (Asset(root, finder.fingerprint(files)),), categories, sizes)

    def entries(self, source: Source) -> list[Entry]:
        entries = []
        for category, files in self.list_folder(source.assets[0].path, source.categories).items():
            for image, file in files.items():
                if file.suffix == ".tar":
                    entries += class_entries(file, category)
                else:
                    entries.append(Entry(image, category, partial(read_bytes, file)))
        return entries

    def list_folder(self, root: Path, categories: Categories) -> Listing:
        """Each category's files: its images, or a tar of them. By default, a folder for each."""
        return list_folder(root, categories)

    def archives(self, categories: Categories, finder: Finder) -> tuple[Asset, ...]:
        """The files to read where the source is no folder on this machine."""
        path = self.local(finder)
        raise InputError(f"{path} is a file, and the kind {self.kind} needs a folder.")

    def default_column(self, taxonomy: Taxonomy) -> str:
        return self.usual_column

    def class_ids(self, taxonomy: Taxonomy, finder: Finder) -> tuple[str, ...]:
        column = self.column or self.default_column(taxonomy)
        ids = taxonomy.column(column)
        uses = Counter(ids)
        faulty = [b for b, id_ in zip(taxonomy.basic, ids, strict=True) if not id_ or uses[id_] > 1]
        if faulty:
            raise InputError(
                f"Each category needs its own id in the taxonomy's column {column!r}. It is empty "
                f"or shared for {', '.join(faulty)}."
            )
        return ids


class Archive(Labelled):
    """A source that is published as one archive, which may also have been unpacked."""

    checksum: Checksum = None

    @abstractmethod
    def list_archive(self, path: Path, categories: Categories) -> list[Entry]:
        """The images of `categories` in the archive, with the ids that `list_folder` gives them."""

    def archives(self, categories: Categories, finder: Finder) -> tuple[Asset, ...]:
        return (self.find(finder, self.checksum),)

    def entries(self, source: Source) -> list[Entry]:
        path = source.assets[0].path
        if path.is_dir():
            return super().entries(source)
        return self.list_archive(path, source.categories)
