"""What all settings share: strictness, and locations that follow the file that names them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, Discriminator, Field, StringConstraints, Tag
from pydantic_core import CoreSchema, core_schema

from labels_matter.common.errors import suggestion

# Names become folders, wildcards and SLURM job names.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN, max_length=80)]
# A column of the taxonomy, in lower case as its reader gives them.
Level = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class Settings(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True):
    """A section of a study. The manual is generated from each `Field(description=...)`."""


class Kind(Settings):
    """One way to extend a study. A subclass names itself with `kind: Literal["name"] = "name"`.

    Every study imports every kind, so a kind's file imports torch and other large libraries only
    inside its methods. A step that is given a kind is stamped with that kind's code.
    """

    kind: str = Field(description="Which kind it is.")

    implied_by: ClassVar[str | None] = None  # A setting of its own that also names it.

    @classmethod
    def kind_name(cls) -> str:
        return cls.model_fields["kind"].default


@dataclass(frozen=True)
class OneOf:
    """Spells out which of `kinds` a setting names. The manual and the schema are made from it."""

    kinds: tuple[type[Kind], ...]
    default: type[Kind] | None

    def __call__(self, value: Any) -> Any:
        names = [kind.kind_name() for kind in self.kinds]
        value = {"kind": value} if isinstance(value, str) else value
        if isinstance(value, Kind):
            return value
        choices = f"Give one of {', '.join(names)}"
        if not isinstance(value, dict):
            raise ValueError(f"{value!r} names no kind. {choices}")
        implied = [
            kind.kind_name()
            for kind in self.kinds
            if (kind.implied_by or kind.kind_name()) in value
        ] or ([self.default.kind_name()] if self.default else [])
        if "kind" not in value and len(implied) != 1:
            near = "".join(suggestion(str(key), names) for key in value if not implied)
            raise ValueError(f"this must name exactly one kind.{near} {choices}")
        name = value["kind"] if "kind" in value else implied[0]
        if name not in names:
            raise ValueError(f"{name!r} is no kind.{suggestion(str(name), names)} {choices}")
        return {**self._without_leftovers(value, self.kinds[names.index(name)]), "kind": name}

    def _without_leftovers(self, value: dict[str, Any], chosen: type[Kind]) -> dict[str, Any]:
        """Drop other kinds' settings that are at their default, as merging two studies leaves."""
        leftovers = [
            (key, field.default)
            for kind in self.kinds
            for key, field in kind.model_fields.items()
            if key not in chosen.model_fields
        ]
        return {key: item for key, item in value.items() if (key, item) not in leftovers}


def one_of(*kinds: type[Kind], default: type[Kind] | None = None) -> Any:
    """The type of a setting that is one of `kinds`.

    It is written as the kind's name alone, or as settings with a `kind`. That can be left out where
    another key is the kind's name, as in `{labels: basic}`, or for the `default`.
    """

    def tag(value: Any) -> str:
        return f"<{value.kind if isinstance(value, Kind) else value['kind']}>"

    tagged = (Annotated[kind, Tag(f"<{kind.kind_name()}>")] for kind in kinds)
    named = BeforeValidator(OneOf(kinds, default))
    return Annotated[reduce(or_, tagged), Discriminator(tag), named]


# Lets one value stand for a list of one.
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
# Lets `true` stand for a section's defaults, and `false` for its absence.
Switch = BeforeValidator(lambda value: {"true": {}, "false": None}.get(str(value).lower(), value))


class Written(str):
    """Text that knows the folder of the file, or of the shell, in which it was written."""

    folder: Path

    @classmethod
    def at(cls, folder: Path, text: str) -> Self:
        written = cls(text)
        written.folder = folder
        return written

    @property
    def path(self) -> Path:
        try:
            return (self.folder / Path(self).expanduser()).resolve()
        except RuntimeError as error:  # an unknown ~user, or a loop of links
            raise ValueError(f"{self}: {error}") from error


def _anchored_folder(value: Any) -> Any:
    return value.path if isinstance(value, Written) else value


Folder = Annotated[Path, BeforeValidator(_anchored_folder)]


def keywords(*words: str) -> BeforeValidator:
    """For a location: these words keep their meaning, even beside a folder of that name."""
    return BeforeValidator(lambda value: words[words.index(value)] if value in words else value)


class Location(str):
    """An address, a path, or the name of a file or folder in `data_dir`.

    Loading a study makes it absolute if it names something beside the study's file. A location
    never enters a rerun stamp; what it holds does, through the fingerprint of its asset.
    """

    @property
    def is_address(self) -> bool:
        return self.lower().startswith(("http://", "https://"))

    @property
    def file_name(self) -> str:
        """What may be shown to others: no folders, and no password or query of an address."""
        if not self.is_address:
            return Path(self).name
        address = urlsplit(self)
        return f"{address.hostname}{address.path}"

    @classmethod
    def _anchored(cls, value: Any, as_text: Callable[[Any], str]) -> "Location":
        location = cls(as_text(value))
        if isinstance(value, Written) and not location.is_address and os.path.lexists(value.path):
            return cls(value.path)
        return location

    @classmethod
    def __get_pydantic_core_schema__(cls, _type: Any, _handler: Any) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(
            cls._anchored, core_schema.str_schema(min_length=1)
        )
