"""From YAML files and command-line settings to a Study, or to every mistake in them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from labels_matter.common.errors import InputError
from labels_matter.study.base import Written
from labels_matter.study.mistakes import explain
from labels_matter.study.study import Study

MAX_VALUES = 100_000
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)")
_SYNTAX_HINT = (
    "\nOn that line or the one before, look for a tab, a no-break space, or text that needs quotes."
)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """Refuses a repeated key, of which YAML would silently keep the last. Keys are text."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                if key.value != "<<":
                    key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def _decimal(_: yaml.SafeLoader, node: yaml.Node) -> int | str:
    """YAML reads `010` as 8 and `1:30` as 90. Left as text, each setting can judge them."""
    return int(node.value) if _WHOLE_NUMBER.fullmatch(node.value) else node.value


_Loader.add_constructor("tag:yaml.org,2002:int", _decimal)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def load_study(
    files: Sequence[Path], overrides: Mapping[str, Any] | None = None, shell: Path | None = None
) -> Study:
    """Merge `files` in order, then `overrides`, whose relative paths start at `shell`."""
    try:
        return Study.model_validate(read_settings(files, overrides, shell))
    except ValidationError as error:
        raise InputError("\n".join(explain(error))) from None


def read_settings(
    files: Sequence[Path], overrides: Mapping[str, Any] | None = None, shell: Path | None = None
) -> dict[str, Any]:
    """What `load_study` validates."""
    layers = [(_read(file), file.resolve().parent) for file in files]
    layers.append((_each(overrides or {}, _typed), shell or Path.cwd()))
    return reduce(_merge, (_each(one, partial(Written.at, folder)) for one, folder in layers))


def _read(file: Path) -> Mapping[str, Any]:
    try:
        with file.open("rb") as stream:
            settings = yaml.load(stream, _Loader)
    except (OSError, yaml.YAMLError, RecursionError) as error:
        hint = _SYNTAX_HINT if isinstance(error, yaml.scanner.ScannerError) else ""
        raise InputError(f"{file} cannot be read as a study: {error}{hint}") from error
    if not isinstance(settings, dict):
        raise InputError(f"{file} should hold `key: value` lines.")
    if _too_large(settings):
        raise InputError(f"{file} has over {MAX_VALUES:,} values. Does an alias contain itself?")
    return settings


def _too_large(settings: Mapping[str, Any]) -> bool:
    """Counted with aliases spelled out, since a short file can name endlessly many values."""
    values: list[Any] = [settings]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MAX_VALUES:
            return True
    return False


def _each(value: Any, convert: Callable[[str], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _each(item, convert) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each(item, convert) for item in value]
    return convert(value) if isinstance(value, str) else value


def _typed(text: str) -> int | str | None:
    """Snakemake leaves whatever stands inside a list or a mapping of `--config` as text."""
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else {"null": None}.get(text, text)


def _merge(base: Any, over: Any, setting: str = "") -> Any:
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    if setting == "encoder" and "model" in over.keys() - base.keys():
        return over  # A timm model shares no setting with the network that it replaces.
    return {**base, **{key: _merge(base.get(key), value, key) for key, value in over.items()}}
