"""The generated reference and schema, and the examples in the docs."""

from contextlib import nullcontext
from typing import Annotated, Literal

import pytest
import yaml
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt
from pydantic import Field, ValidationError

from labels_matter.common.errors import InputError
from labels_matter.study.base import Kind, OneOrMore, Settings, one_of
from labels_matter.study.loading import load_study
from labels_matter.workflow.shipped import ROOT, STUDIES
from scripts.settings import generated, manual
from scripts.study_schema import study_schema

SCHEMA = study_schema()
SMALLEST = {"name": "a", "taxonomy": "a.csv", "images": {"train": "toy"}}
PROFILE_KEYS = {"executor", "jobs", "default-resources", "set-resources", "set-threads"}


def examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
            if block.info == "yaml" and not PROFILE_KEYS & set(yaml.safe_load(block.content)):
                yield pytest.param(block.content, id=f"{page.name}:{block.map[0] + 1}")


def faults(settings):
    return [error.message for error in Draft202012Validator(SCHEMA).iter_errors(settings)]


def test_the_generated_files_are_up_to_date():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "run `python -m scripts.settings`"


def test_every_setting_and_section_is_described():
    Draft202012Validator.check_schema(SCHEMA)
    for name, model in {"Study": SCHEMA, **SCHEMA["$defs"]}.items():
        fields = model.get("anyOf", [model])[-1].get("properties", {})  # a union has none
        assert model["description"]
        assert not [f"{name}.{key}" for key, one in fields.items() if not one.get("description")]


@pytest.mark.parametrize("file", [STUDIES["paper"], *sorted(ROOT.glob("studies/*.yaml"))], ids=str)
def test_the_schema_accepts_the_shipped_studies(file):
    assert not faults(yaml.safe_load(file.read_text("utf-8")))


@pytest.mark.parametrize(
    ("text", "sound"),
    [
        ("{seeds: 3, conditions: basic, robustness: false, judgments: a.csv}", True),
        ("judgments: [simulated, {name: cold, temperature: 0.5}, {file: a.csv}]", True),
        ("rsa: {name: images_92, targets: [behaviour_92, {name: it_92, files: a.mat}]}", True),
        ("custom_conditions: {a: {stages: [pixels, [pixels, {labels: [a, b]}]]}}", True),
        ("images: {train: {kind: toy, part: val}, test: {kind: folder, location: a}}", True),
        ("images: {train: folder}", False),
        ("images: {train: {part: val}}", False),
        ("images: {train: {kind: things, part: val}}", False),
        ("seed: 3", False),
        ("seeds: []", False),
        ("name: a/b", False),
        ("rsa: {name: mine}", False),
        ("images: {train: photos}", False),
        ("custom_conditions: {a: {stages: [basic]}}", False),
        ("custom_conditions: {a: {stages: [[]]}}", False),
    ],
)
def test_the_schema_agrees_with_the_loader(text, sound):
    settings = SMALLEST | yaml.safe_load(text)
    assert sound == (not faults(settings))
    if sound:
        load_study([], settings)
    else:
        with pytest.raises(InputError):
            load_study([], settings)


class Shape(Kind):
    """A shape.

    Not for the manual.
    """

    size: int = Field(1, description="Its size.")


class Dot(Shape):
    """Round."""

    kind: Literal["dot"] = "dot"


class Line(Shape):
    """Straight."""

    kind: Literal["line"] = "line"


class Star(Shape):
    """Pointed."""

    kind: Literal["star"] = "star"
    star: int = Field(description="Its points.")


class Drawing(Settings):
    """A drawing."""

    shapes: Annotated[tuple[one_of(Dot, Line, Star, default=Dot), ...], OneOrMore] = Field(
        description="What is drawn."
    )


@pytest.mark.parametrize(
    ("shapes", "sound"),
    [
        *[(one, True) for one in ("line", {"size": 2}, {"star": 5}, ["dot", {"kind": "line"}])],
        *[(one, False) for one in ("star", "blob", {"kind": "line", "star": 5}, {"side": 2})],
    ],
)
def test_the_schema_of_any_union_agrees_with_its_model(shapes, sound):
    assert Draft202012Validator(study_schema(Drawing)).is_valid({"shapes": shapes}) == sound
    with nullcontext() if sound else pytest.raises(ValidationError):
        Drawing(shapes=shapes)


def test_the_manual_lists_a_unions_kinds_and_each_shared_key_once():
    text = "\n".join(manual(study_schema(Drawing)))
    assert "## Shape\n\nA shape.\n\nIn short, with the kind's defaults: `dot`, `line`." in text
    assert "| `dot` (default) | Round. |" in text
    assert "| `star` | Pointed. The key `star` alone chooses it. |" in text
    assert "| `size` | all | whole number | `1` | Its size. |" in text
    assert text.count("Its size.") == 1


@pytest.mark.parametrize("text", list(examples()))
def test_each_example_in_the_docs_loads(tmp_path, text):
    (tmp_path / "smallest.yaml").write_text(yaml.safe_dump(SMALLEST))
    (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
    load_study([tmp_path / "smallest.yaml", tmp_path / "example.yaml"])
    assert not faults(SMALLEST | yaml.safe_load(text))
