"""Conditions as data: stages of objectives, with the paper's eight and some more as presets."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from labels_matter.study.base import OneOrMore, Settings
from labels_matter.study.kinds import AnyObjective

# Release 0.1 let every objective spell out these defaults, and its reports printed them.
_UNSET = {"pixels": False, "labels": [], "vectors": None, "word_vectors": None, "shuffled": False}


def _without_unset(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: one for key, one in value.items() if (key, one) not in _UNSET.items()}


Objectives = Annotated[
    tuple[Annotated[AnyObjective, BeforeValidator(_without_unset)], ...],
    Field(min_length=1),
    OneOrMore,
]


class Condition(Settings):
    """How one model is trained."""

    title: str | None = Field(None, description="Its name in tables and figures.")
    stages: tuple[Objectives, ...] = Field(
        description="Trained in order, each from the last one's encoder. A stage is an objective, "
        "or a list of objectives that are trained together. The last stage's first labels are the "
        "ones scored."
    )

    @property
    def objectives(self) -> list[AnyObjective]:
        return [one for stage in self.stages for one in stage]


def _preset(title: str, *stages: Any) -> dict[str, Any]:
    return {"title": title, "stages": stages}


_BASIC, _SUPERORDINATE = {"labels": "basic"}, {"labels": "superordinate"}

PAPER_CONDITIONS = {
    "autoencoder": _preset("Autoencoder", "pixels"),
    "basic": _preset("Basic", _BASIC),
    "superordinate": _preset("Superordinate", _SUPERORDINATE),
    "basic_and_superordinate": _preset(
        "Basic + superordinate", {"labels": ["basic", "superordinate"]}
    ),
    "basic_then_superordinate": _preset("Basic then superordinate", _BASIC, _SUPERORDINATE),
    "superordinate_then_basic": _preset("Superordinate then basic", _SUPERORDINATE, _BASIC),
    "basic_vectors": _preset("Basic vectors", {"vectors": "basic"}),
    "superordinate_vectors": _preset("Superordinate vectors", {"vectors": "superordinate"}),
}
USUAL_CONDITIONS = {
    **PAPER_CONDITIONS,
    "untrained": _preset("Untrained"),
    "shuffled_superordinate": _preset(
        "Shuffled superordinate", {**_SUPERORDINATE, "shuffled": True}
    ),
    # At chance the pixels' loss is 1 and the labels' about 3, so this weight makes them equal.
    "autoencoder_with_labels": _preset(
        "Autoencoder with labels", ["pixels", {**_BASIC, "weight": 0.3}]
    ),
}
# A study has these only if it names them, and may define its own under their names.
PRESETS = {
    **USUAL_CONDITIONS,
    "contrastive": _preset("Contrastive", "contrastive"),
    "spose_vectors": _preset("SPoSE vectors", {"vectors": "basic", "table": "spose"}),
}
