"""Digests of settings: equal when the result would be equal, wherever the files happen to lie."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel

from labels_matter.study.base import Location


def digest(*values: Any, paths: Callable[[PurePath], str | None] = lambda path: None) -> str:
    """Sixteen hex digits for `values`.

    An object with a `fingerprint` counts as that. Locations do not count at all, and paths only
    as what `paths` makes of them.
    """

    def plain(value: Any) -> Any:
        if type(value) is str:
            return value
        if isinstance(value, Location):
            return None
        if isinstance(value, PurePath):
            return paths(value)
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, Mapping):
            return [[plain(key), plain(item)] for key, item in value.items()]
        if isinstance(value, BaseModel):
            return plain(dict(value))
        if isinstance(getattr(value, "fingerprint", None), str):
            return value.fingerprint
        if dataclasses.is_dataclass(value):
            return plain({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        raise TypeError(f"cannot stamp a {type(value).__name__}")

    text = json.dumps(plain(values), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def nested(value: Any) -> Iterator[Any]:
    """`value`, and every value within it: in settings, dataclasses, mappings and sequences."""
    waiting = [value]
    while waiting:
        yield (one := waiting.pop())
        if type(one) is str:  # Most are, and the tests below are slow.
            continue
        if isinstance(one, list | tuple):
            waiting += reversed(one)
        elif isinstance(one, BaseModel | Mapping):
            waiting += reversed(dict(one).values())
        elif dataclasses.is_dataclass(one):
            waiting += [getattr(one, field.name) for field in reversed(dataclasses.fields(one))]


def paths_in(value: Any) -> list[Path]:
    """The files that `value` names, each once and in order."""
    return list({one: None for one in nested(value) if isinstance(one, Path)})
