"""Building timm's architectures at a picture size, and giving them weights with none left out."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import timm
from torch import Tensor

from labels_matter.common.errors import InputError, suggestion

_SHOWN = 400  # characters of PyTorch's list of the weights that do not fit


def create(name: str, size: int | None = None, state: Mapping[str, Tensor] | None = None) -> Any:
    """A transformer is built for one size, and timm resamples its weights to another."""
    model = _built(name)
    published = model.pretrained_cfg
    is_resized = published.get("fixed_input_size") and size not in (
        None,
        published["input_size"][1],
    )
    sized = {"img_size": size} if is_resized else {}
    if state is None:
        return _built(name, **sized) if sized else model

    # Someone's own weights may have another number of classes, or none, and be for this size.
    heads = published.get("classifier") or ""
    classes = len(state.get(f"{heads if isinstance(heads, str) else heads[0]}.weight", ()))
    named = {} if classes == model.num_classes else {"num_classes": classes}
    model = _built(name, **named) if named else model
    if not (misfit := _load(model, state)):
        resampled = {"pretrained": True, "pretrained_cfg_overlay": {"state_dict": dict(state)}}
        if sized and named:
            resampled["pretrained_cfg_overlay"]["num_classes"] = classes  # type: ignore[index]
        return _built(name, **resampled, **named, **sized) if sized else model
    if sized and not _load(model := _built(name, **named, **sized), state):
        return model
    raise InputError(f"These are not weights of {name}. {' '.join(misfit.split())[:_SHOWN]}")


def read_state(path: Path) -> dict[str, Tensor]:
    """From safetensors or a PyTorch checkpoint, with no code in it run."""
    try:
        return dict(timm.models.load_state_dict(str(path), weights_only=True))
    except Exception as error:  # Each reader raises whatever the bytes lead it to.
        raise InputError(
            f"{path.name} cannot be read as weights ({type(error).__name__}). Save the model's "
            "`state_dict()` alone, with torch.save or as .safetensors."
        ) from error


def check_layers(name: str, model: Any, layers: Iterable[str], more: Iterable[str] = ()) -> None:
    known = list(dict.fromkeys([*more, *(layer for layer, _ in model.named_modules() if layer)]))
    for layer in layers:
        if layer not in known:
            raise InputError(
                f"{name} has no layer {layer!r}.{suggestion(layer, known)} Its layers are:\n  "
                + ", ".join(known)
            )


def _load(model: Any, state: Mapping[str, Tensor]) -> str:
    """What does not fit, if anything."""
    try:
        model.load_state_dict(state)
    except RuntimeError as error:
        return str(error)
    return ""


def _built(name: str, **options: Any) -> Any:
    """On the CPU, since which models can be built on the `meta` device varies with timm."""
    try:
        return timm.create_model(name, **options)
    except (AssertionError, RuntimeError, TypeError) as error:
        if "img_size" in options:
            raise InputError(
                f"{name} cannot take the size {options['img_size']}: {error}"
            ) from error
        near = suggestion(name, timm.list_pretrained())
        raise InputError(f"timm cannot build {name!r}: {error}.{near}") from error
