"""The image source `folder`: the user's own images."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, model_validator

from labels_matter.images.sources.folders import class_folders
from labels_matter.images.sources.source import ImageSource
from labels_matter.images.sources.stored import Labelled
from labels_matter.io.assets import Finder
from labels_matter.io.spreadsheets import without_point
from labels_matter.study.base import Location
from labels_matter.study.taxonomy import BASIC, Taxonomy


class Folder(Labelled):
    """`category/` or `group/category/` folders, named in the column `folder` or else `basic`."""

    title = "a folder of pictures"
    usual_column = "folder"

    kind: Literal["folder"] = "folder"
    location: Location | None = Field(None, description="A folder on this machine. It is needed.")

    @model_validator(mode="after")
    def _on_this_machine(self) -> Self:
        if self.location is None or self.location.is_address:
            raise ValueError("the kind folder needs a location that is a folder on this machine")
        return self

    def default_column(self, taxonomy: Taxonomy) -> str:
        return self.usual_column if self.usual_column in taxonomy.ids else BASIC

    def class_ids(self, taxonomy: Taxonomy, finder: Finder) -> tuple[str, ...]:
        """A folder called 1.0 is found by the id 1, and the reverse: spreadsheets mix them up."""
        ids, root = super().class_ids(taxonomy, finder), self.local(finder)
        if not (root and root.is_dir() and any(without_point(id_).isdecimal() for id_ in ids)):
            return ids
        names = sorted(path.rpartition("/")[2] for path in class_folders(root))
        pointless = {without_point(name): name for name in names}
        return tuple(id_ if id_ in names else pointless.get(without_point(id_), id_) for id_ in ids)

    def laid_out_as(self, kind: Callable[..., ImageSource]) -> ImageSource:
        return kind(location=self.location, column=self.column, max_per_class=self.max_per_class)
