"""A rule's step: the function that its script imports, and the arguments that it is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from labels_matter.study.digests import digest
from labels_matter.workflow.code import code_digest, read_source, source
from labels_matter.workflow.shipped import ROOT

# A job gives these to a function that takes them.
GRANTED = ("threads", "gpu")


def script_function(script: str) -> tuple[str, str]:
    """The module and the name of the function that workflow/scripts/<script>.py imports last."""
    imports = read_source(ROOT / "workflow" / "scripts" / f"{script}.py").imports
    module, _, name = imports[-1].rpartition(".")
    return module, name


@dataclass(frozen=True)
class Step:
    """An argument may be a function of the wildcards, and so may `arguments` as a whole.

    `also` holds whatever else shapes the result, such as a file's fingerprint where the function
    is given only its path.
    """

    script: str
    arguments: Any
    also: Any = None

    @cached_property
    def function(self) -> tuple[str, str]:
        return script_function(self.script)

    def for_job(self, wildcards: Any) -> tuple[dict[str, Any], str]:
        """A job's arguments, and its stamp.

        That is a digest of the function's code and of all that it is given but its input files.
        """
        unfilled = _filled(self.arguments, wildcards)
        arguments = {name: _filled(value, wildcards) for name, value in unfilled.items()}
        given, (module, name) = (arguments, _filled(self.also, wildcards)), self.function
        return arguments, digest(name, code_digest(module, given), given, paths=_portable)

    def mistakes(self, arguments: Mapping[str, Any], files: Iterable[str]) -> list[str]:
        """What would make the call fail. `files` are the rule's named inputs and outputs."""
        module, name = self.function
        if (parameters := source(module).functions.get(name)) is None:
            return [f"{module} has no function {name}"]
        passed = {*arguments, *files}
        required = {key for key, needed in parameters.items() if needed} - {*GRANTED}
        return [
            *(f"{name} has no parameter {key}" for key in sorted(passed - parameters.keys())),
            *(f"{name} is not given {key}" for key in sorted(required - passed)),
        ]


def _filled(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value


def _portable(path: PurePath) -> str:
    """A result counts by its whole path. Other files can move, and count by their names."""
    return str(path) if path.is_relative_to("results") else path.name
