"""A taxonomy: the basic categories, their labels at each level, and their ids in image sources."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from labels_matter.common.errors import InputError

BASIC = "basic"
ID_COLUMNS = ("wnid", "things_id", "folder", "exemplar")


def folded(text: str) -> str:
    """`text` without the differences of case, spacing and Unicode form that people overlook."""
    return unicodedata.normalize("NFC", " ".join(text.casefold().split()))


@dataclass(frozen=True)
class Taxonomy:
    """Each tuple has an entry per category. `levels` starts with "basic"."""

    basic: tuple[str, ...]
    levels: Mapping[str, tuple[str, ...]]
    ids: Mapping[str, tuple[str, ...]]

    def __hash__(self) -> int:
        return hash(self.basic)

    def names(self, level: str) -> tuple[str, ...]:
        """The distinct labels of `level`, in order of first appearance."""
        return tuple(dict.fromkeys(self.column(level)))

    def codes(self, level: str) -> tuple[int, ...]:
        """Each category's index into `names(level)`."""
        code = {name: index for index, name in enumerate(self.names(level))}
        return tuple(code[label] for label in self.column(level))

    def column(self, name: str) -> tuple[str, ...]:
        columns = {**self.levels, **self.ids}
        if folded(name) not in columns:
            raise InputError(f"The taxonomy has no column {name!r}. It has {', '.join(columns)}.")
        return columns[folded(name)]

    def by_name(self) -> "Taxonomy":
        """The same rows in order of name. Steps are given this, so that no number depends on the
        order in which a file lists them.
        """
        rows = sorted(range(len(self.basic)), key=lambda row: folded(self.basic[row]))
        levels, ids = (
            {name: tuple(column[row] for row in rows) for name, column in columns.items()}
            for columns in (self.levels, self.ids)
        )
        return Taxonomy(levels[BASIC], levels, ids)

    def without_ids(self) -> "Taxonomy":
        return Taxonomy(self.basic, self.levels, {})

    def with_levels(self, columns: Mapping[str, tuple[str, ...]]) -> "Taxonomy":
        """`columns` have the categories in order of name, whatever the order here."""
        row = {name: place for place, name in enumerate(self.by_name().basic)}
        added = {k: tuple(one[row[name]] for name in self.basic) for k, one in columns.items()}
        return Taxonomy(self.basic, {**self.levels, **added}, self.ids)

    def match(self, text: str) -> str | None:
        """The category that `text` names, by its name or else by an id that is its alone."""
        return self._categories.get(folded(text))

    @cached_property
    def _categories(self) -> dict[str, str | None]:
        by_id: dict[str, str | None] = {}
        for column in self.ids.values():
            for key, name in zip(map(folded, column), self.basic, strict=True):
                if key:
                    by_id[key] = name if by_id.get(key, name) == name else None
        return by_id | {folded(name): name for name in self.basic}
