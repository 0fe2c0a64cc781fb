"""The JSON schema of a study's YAML file, with the shorthands that its validators spell out."""

from inspect import getdoc
from typing import Any

from pydantic import ValidationError
from pydantic.json_schema import CoreRef, GenerateJsonSchema

from labels_matter.study.base import Kind, OneOf, OneOrMore, Settings
from labels_matter.study.judgments import JudgmentsFile, SimulatedJudgments
from labels_matter.study.rsa import RsaSet, RsaTarget
from labels_matter.study.study import Study, Switch

Schema = dict[str, Any]

# The text that may stand for a whole section.
_BARE: dict[type, Schema] = {
    JudgmentsFile: {"type": "string", "not": {"const": "simulated"}},
    SimulatedJudgments: {"enum": ["simulated"]},
    RsaSet: {"enum": ["images_92"]},
    RsaTarget: {"enum": [target.name for target in RsaSet.model_validate("images_92").targets]},
}


class _AsTyped(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value

    def function_before_schema(self, schema: Any) -> Schema:
        inner = super().function_before_schema(schema)
        function = schema["function"]["function"]
        if function is OneOrMore.func:
            return {"anyOf": [inner["items"], inner]}
        if function is Switch.func:
            return {"anyOf": [{"type": "boolean"}, inner]}
        if isinstance(function, OneOf):
            return self._union(function, inner.get("oneOf", [inner]))
        return inner

    def _union(self, union: OneOf, references: list[Schema]) -> Schema:
        """A section named after the kinds' interface: their bare names, and then each kind."""
        interface = next(base for base in union.kinds[0].__mro__ if Kind in base.__bases__)
        bare = [kind.kind_name() for kind in union.kinds if _needs_no_settings(kind)]
        options = [
            reference | _naming(kind, union)
            for kind, reference in zip(union.kinds, references, strict=True)
        ]
        name, reference = self.get_cache_defs_ref_schema(CoreRef(interface.__name__))
        self.definitions[name] = {
            "title": interface.__name__,
            "description": _summary(interface),
            "oneOf": [{"enum": bare}, *options],
        }
        return reference

    def model_schema(self, schema: Any) -> Schema:
        section, model = super().model_schema(schema), schema["cls"]
        if issubclass(model, Kind):
            section["description"] = _summary(model)
            section["properties"]["kind"]["description"] = Kind.model_fields["kind"].description
        if model not in _BARE:
            return section
        if model in (RsaSet, RsaTarget):  # a built-in name brings the rest with it
            built_in = {"properties": {"name": _BARE[model]}}
            section |= {
                "required": ["name"],
                "if": built_in,
                "else": {"required": section["required"]},
            }
        if model is RsaTarget:
            files = section["properties"]["files"]
            described = {"description": files.pop("description")}
            section["properties"]["files"] = {"anyOf": [files["items"], files], **described}
        about = {key: section.pop(key) for key in ("title", "description")}
        return {**about, "anyOf": [_BARE[model], section]}


def _needs_no_settings(kind: type[Kind]) -> bool:
    try:
        kind()
    except ValidationError:
        return False
    return True


def _naming(kind: type[Kind], union: OneOf) -> Schema:
    """What settings must hold to be taken for `kind`."""
    if kind is union.default:
        return {}
    if (key := kind.implied_by or kind.kind_name()) in kind.model_fields:
        return {"anyOf": [{"required": ["kind"]}, {"required": [key]}]}
    return {"required": ["kind"]}


def _summary(model: type) -> str:
    """The first paragraph of a docstring. The rest is for those who add a kind."""
    return " ".join((getdoc(model) or "").partition("\n\n")[0].split())


def study_schema(model: type[Settings] = Study) -> Schema:
    schema = model.model_json_schema(schema_generator=_AsTyped)
    return {"$schema": _AsTyped.schema_dialect, **schema}
