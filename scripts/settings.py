"""Write docs/settings.md and the study's JSON schema: `python -m scripts.settings`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from labels_matter.io.files import write_text
from labels_matter.study.base import NAME_PATTERN
from labels_matter.study.conditions import PRESETS
from scripts.study_schema import Schema, study_schema

ROOT = Path(__file__).resolve().parent.parent
_INTRODUCTION = """\
# Settings

<!-- Generated from src/labels_matter/study/ by `python -m scripts.settings`. Edit it there. -->

Every key of a study's YAML file. [Your own study](own-study.md) shows how they fit together.

- An unknown key, or one given twice, is an error. `labels-matter check STUDY` lists every mistake.
- A relative path starts at the study's file, or at the shell when it is given with `--config`. An
  input that is not there is looked for in `data_dir`. The defaults of `data_dir` and `cache_dir`
  lie in the working directory.
- `--config KEY=VALUE` replaces a value or a list, and merges into a section:
  `--config seeds=[0] 'training={max_epochs: 5}'`.
- A *name* has up to 80 of the letters a to z in either case, digits, `_` and `-`, and starts with a
  letter or a digit.
- For completion in an editor, point it to
  [study.schema.json](../workflow/schemas/study.schema.json).
"""
_WORDS = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "`true` or `false`",
    "null": "`null`",
}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def generated() -> dict[Path, str]:
    schema = study_schema()
    as_json = json.dumps(schema, indent=2, ensure_ascii=False) + "\n"
    return {
        ROOT / "workflow/schemas/study.schema.json": as_json,
        ROOT / "docs/settings.md": "\n".join(manual(schema)) + "\n",
    }


def manual(schema: Schema) -> Iterator[str]:
    yield _INTRODUCTION
    # Sections in the order in which they are first linked to. The list grows while it is read.
    names, sections = ["Study"], {"Study": schema, **schema["$defs"]}
    for name in names:
        section = sections[name]
        yield f"## {name}\n\n{section['description']}\n"
        yield from _kinds(section, sections, names) if "oneOf" in section else _keys(section, names)
        yield ""
    yield "## Built-in conditions\n\n| Name | Title | Stages |\n|---|---|---|"
    for name, preset in PRESETS.items():
        yield f"| `{name}` | {preset['title']} | {_typed(preset['stages'])} |"


def _keys(schema: Schema, names: list[str]) -> Iterator[str]:
    *bare, section = schema.get("anyOf", [schema])
    if bare:
        yield f"In short: {_values(bare[0], names)}.\n"
    yield "| Key | Values | Default | Meaning |\n|---|---|---|---|"
    for key in section["properties"]:
        yield f"| `{key}` | {_cells(section, key, names)} |"


def _kinds(union: Schema, sections: dict[str, Schema], names: list[str]) -> Iterator[str]:
    """A table of the kinds, and one of their keys. A key that several share has one row."""
    bare, *options = union["oneOf"]
    if bare["enum"]:
        yield f"In short, with the kind's defaults: {_values(bare, names)}.\n"
    yield "| `kind` | Meaning |\n|---|---|"
    shared = defaultdict(list)
    for option in options:
        section = sections[option["$ref"].rpartition("/")[2]]
        kind = f"`{section['properties']['kind']['const']}`"
        keys = option.get("anyOf", [{}])[-1].get("required", [])
        implied = "".join(f" The key `{key}` alone chooses it." for key in keys)
        default = " (default)" if option.keys() == {"$ref"} else ""
        yield f"| {kind}{default} | {section['description']}{implied} |"
        for key in section["properties"]:
            if key != "kind":
                shared[key, _cells(section, key, names)].append(kind)
    if shared:
        yield "\n| Key | Kinds | Values | Default | Meaning |\n|---|---|---|---|---|"
    for (key, cells), kinds in shared.items():
        yield f"| `{key}` | {'all' if len(kinds) == len(options) else ', '.join(kinds)} | {cells} |"


def _cells(section: Schema, key: str, names: list[str]) -> str:
    field, required = section["properties"][key], section.get("else", section).get("required", ())
    default = "required" if key in required else _default(field)
    return f"{_values(field, names)} | {default} | {field['description']}"


def _values(field: Schema, names: list[str]) -> str:
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        if name not in names:
            names.append(name)
        return f"[{name}](#{name.lower()})"
    if options := field.get("anyOf") or field.get("oneOf"):
        if field.get("default", "") is None:  # where null only means "left out"
            options = [option for option in options if option != {"type": "null"}]
        if options[-1].get("items") == options[0]:
            return f"one or a {_values(options[-1], names)}"
        return " or ".join(_values(option, names) for option in options)
    if "const" in field:
        return _typed(field["const"])
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if items := field.get("prefixItems"):
        return f"list of {len(items)}: {_values(items[0], names)}"
    if "items" in field:
        return f"list: {_values(field['items'], names)}"
    if "patternProperties" in field:
        return f"name: {_values(field['patternProperties'][NAME_PATTERN], names)}"
    if field.get("pattern") == NAME_PATTERN:
        return "name"
    bounds = [f"{sign} {field[key]:.10g}" for key, sign in _BOUNDS.items() if key in field]
    return f"{_WORDS[field['type']]} {' and '.join(bounds)}".strip()


def _default(field: Schema) -> str:
    return "" if field.get("default") is None else _typed(field["default"])


def _typed(value: Any) -> str:
    plain = json.loads(json.dumps([value]))
    text = yaml.safe_dump(
        plain, default_flow_style=True, sort_keys=False, allow_unicode=True, width=10_000
    )
    return f"`{text.strip()[1:-1]}`"


if __name__ == "__main__":
    for path, text in generated().items():
        write_text(path, text)
        print(f"Wrote {path.relative_to(ROOT)}")
