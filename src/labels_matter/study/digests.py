"""Digests of settings: equal when the result would be equal, wherever the files happen to lie."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from labels_matter.study.base import Location


def digest(*values: Any, paths: Callable[[PurePath], str | None] = lambda path: None) -> str:
    """Sixteen hex digits for `values`.

    An object with a `fingerprint` counts as that. Locations do not count at all, and paths only
    as what `paths` makes of them.
    """

    def plain(value: Any) -> Any:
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
    yield value
    if isinstance(value, BaseModel | Mapping):
        inner = dict(value).values()
    elif dataclasses.is_dataclass(value):
        inner = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}.values()
    else:
        inner = dict(enumerate(value if isinstance(value, list | tuple) else ())).values()
    for one in inner:
        yield from nested(one)
