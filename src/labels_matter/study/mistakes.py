"""Putting a study's mistakes into words, and saving what is sound of it for further checks."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from labels_matter.common.errors import suggestion
from labels_matter.study.base import NAME_PATTERN, Kind
from labels_matter.study.study import Study

# For settings that cannot be left out, or whose defaults would raise problems of their own.
_STAND_INS: dict[tuple[str | int, ...], Any] = {
    ("name",): "unnamed",
    ("conditions",): ["untrained"],
    ("images",): {"train": "toy"},
    ("images", "train"): "toy",
}


def explain(error: ValidationError) -> list[str]:
    """A line for each mistake, led by its key."""
    errors = error.errors()
    holders = {one["loc"][:depth] for one in errors for depth in range(len(one["loc"]))}
    # A list whose only entry is wrong is also reported as empty.
    own = (one for one in errors if one["type"] != "too_short" or one["loc"] not in holders)
    return list(dict.fromkeys(map(_line, own)))


def _line(error: ErrorDetails) -> str:
    path, kind, given = error["loc"], error["type"], error["input"]
    message = error["msg"].removeprefix("Value error, ")
    if kind == "extra_forbidden":
        allowed = _keys_at(path[:-1])
        near = suggestion(str(path[-1]), allowed)
        message = f"there is no such setting.{near} Allowed here: {', '.join(allowed)}"
    elif kind == "missing":
        message = "this setting is required"
    elif given is None:
        message = "it has no value. Give it one, or remove the line"
    elif kind == "model_type":
        message = f"{given!r} should be `key: value` lines. Allowed: {', '.join(_keys_at(path))}"
    elif kind in ("tuple_type", "dict_type"):
        form = "a list, [in, brackets]" if kind == "tuple_type" else "`name: settings` lines"
        message = f"this should be {form}"
    elif kind in ("string_type", "path_type") and isinstance(given, int | float):
        message = f"YAML reads this as {given!r}, and text is needed. Put it in quotes"
    elif kind == "literal_error" and isinstance(given, str) and given.isdecimal():
        message += f", without quotes (it is {given!r})"
    elif error.get("ctx", {}).get("pattern") == NAME_PATTERN:
        message = f"{given!r} cannot name a folder. Use a to z, digits and, after those, _ and -"
    elif kind != "value_error" and not isinstance(given, Mapping):
        message += f" (it is {given!r})"
    # The tag of a union, such as <labels>, is nothing that the user typed.
    key = ".".join(part for part in map(str, path) if part != "[key]" and part[:1] != "<")
    return f"{key}: {message}" if key else message


def _keys_at(path: Sequence[str | int]) -> list[str]:
    models: list[type[BaseModel]] = [Study]
    for part in map(str, path):
        fields = [model.model_fields[part] for model in models if part in model.model_fields]
        inner = [section for field in fields for section in _sections(field.annotation)]
        tagged = [m for m in models if issubclass(m, Kind) and part == f"<{m.kind_name()}>"]
        # Other parts are list positions and users' own names.
        models = inner or [*tagged] or models
    return list(dict.fromkeys(key for model in models for key in model.model_fields))


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections(inner)


class Salvage(NamedTuple):
    """`study` lacks the settings in `left_out`, and is None if it cannot do without them."""

    study: Study | None
    mistakes: list[str]
    left_out: set[str]


def salvage(settings: Mapping[str, Any]) -> Salvage:
    """Leave out each setting that is wrong until the rest is valid. The result must not be run."""
    rest, mistakes, left_out = dict(settings), list[str](), set[str]()
    while True:
        try:
            return Salvage(Study.model_validate(rest), mistakes, left_out)
        except ValidationError as error:
            # What goes wrong in later rounds may be the result of leaving something out.
            mistakes = mistakes or explain(error)
            # Two parts deep: a top-level setting, or one key or entry of it.
            path = max((one["loc"][:2] for one in error.errors()), key=len)
            # The one mistake with no key is a title that two models share.
            path = path or (("references",) if "conditions" in left_out else ("conditions",))
            if path[0] == "taxonomy":
                return Salvage(None, mistakes, left_out)
            before = dict(rest)
            left_out.add(".".join(map(str, _leave_out(rest, path))))
            if rest == before:  # The mistake lies in a default, so leaving out cannot mend it.
                return Salvage(None, mistakes, left_out)


def _leave_out(settings: dict[Any, Any], path: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """Remove or replace `path`, or failing that its whole section. Return which it was."""
    section: Any = copy(settings.get(path[0]))
    settings[path[0]] = section
    entries = range(len(section)) if isinstance(section, list) else ()
    if path[1:] and path[1] in (section if isinstance(section, dict) else entries):
        if path in _STAND_INS:
            section[path[1]] = _STAND_INS[path]
        else:
            del section[path[1]]
        return path
    del settings[path[0]]
    if path[:1] in _STAND_INS:
        settings[path[0]] = _STAND_INS[path[:1]]
    return path[:1]
