"""How a rule names the function that it runs, and how Snakemake learns that it must run again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import Any

from labels_matter.study.digests import digest
from labels_matter.workflow.code import code_digest


@dataclass(frozen=True)
class Call:
    """`function` is a dotted name within the package, and `code` the digest of its source.

    Snakemake records only params of built-in types, so a Call, with its paths, is not compared.
    """

    function: str
    arguments: Mapping[str, Any]
    code: str


def step(function: str, also: Any = None, **arguments: Any) -> dict[str, Callable[[Any], Any]]:
    """A rule's params, for calling `function` with `arguments` and its named inputs and outputs.

    An argument may be a function of the wildcards. The rule reruns when the stamp changes: that
    is, the function's code, an argument, or `also`, which holds whatever else shapes the result.
    A path says nothing of its file's content, so the file must be an input, or have an asset.
    """
    module = function.rpartition(".")[0]

    def given(value: Any, wildcards: Any) -> Any:
        return value(wildcards) if callable(value) else value

    def call(wildcards: Any) -> Call:
        values = {name: given(value, wildcards) for name, value in arguments.items()}
        return Call(function, values, code_digest(module))

    @cache
    def constant() -> str:
        values = {name: value for name, value in arguments.items() if not callable(value)}
        return digest(function, code_digest(module), values, paths=_portable)

    def stamp(wildcards: Any) -> str:
        varying = {name: value(wildcards) for name, value in arguments.items() if callable(value)}
        return digest(constant(), varying, given(also, wildcards), paths=_portable)

    return {"call": call, "stamp": stamp}


def _portable(path: PurePath) -> str:
    """A result counts by its whole path. Other files can move, and count by their names."""
    return str(path) if path.is_relative_to("results") else path.name
