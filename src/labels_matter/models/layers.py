"""Reading several layers of a network in one forward pass."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial

import torch.nn.functional as F
from torch import Tensor, nn

from labels_matter.common.errors import InputError


class _AllRead(Exception):
    """Leaves the model, so that the layers above the last one wanted are not run."""


def read_layers(
    model: nn.Module, layers: Sequence[str], batch: Tensor, grid: int | None
) -> list[Tensor]:
    """Each layer's output for a prepared batch, averaged to `grid` cells a side and flattened."""
    found: dict[str, Tensor] = {}

    def keep(layer: str, _: nn.Module, __: object, output: object) -> None:
        if layer not in found and isinstance(output, Tensor) and len(output) == len(batch):
            # It is copied, because the next layer may overwrite it.
            found[layer] = _pooled(output, grid, model).flatten(1).clone()
        if found.keys() == {*layers}:
            raise _AllRead

    with ExitStack() as hooks, suppress(_AllRead):
        for layer in layers:
            hook = partial(keep, layer)
            hooks.enter_context(model.get_submodule(layer).register_forward_hook(hook))
        model(batch)
    for layer in layers:
        if layer not in found:
            raise InputError(
                f"The layer {layer!r} gives no output for each picture. Name a whole block."
            )
    return [found[layer] for layer in layers]


def _pooled(output: Tensor, grid: int | None, model: nn.Module) -> Tensor:
    if grid and output.ndim == 3:
        return output.mean(1)
    if grid and output.ndim == 4:
        _, first, second, third = output.shape  # the input is square, so two of these are equal
        if second != third or (first == second and getattr(model, "output_fmt", "") == "NHWC"):
            output = output.permute(0, 3, 1, 2)
        return F.adaptive_avg_pool2d(output, min(grid, output.shape[-1]))
    return output
