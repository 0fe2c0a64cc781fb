"""Any of timm's architectures as the network that is trained."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.study.base import Location
from labels_matter.study.network import TimmName

if TYPE_CHECKING:
    from torch import Tensor, nn

    from labels_matter.workflow.input_files import InputFiles


class TimmModel(Encoder):
    """A model of timm without its classifier. Its features are those that the classifier read."""

    kind: Literal["timm"] = Field("timm", description="It can be left out, given `model`.")
    model: TimmName = Field(
        description="Its name in timm, such as `resnet18` or `vit_tiny_patch16_224`."
    )
    pretrained: bool = Field(False, description="Start from its published weights.")
    weights: Location | None = Field(
        None, description="Start from this `.safetensors` or PyTorch file of its weights."
    )
    frozen: str | None = Field(
        None, min_length=1, description="This layer, and all before it, keep their first weights."
    )

    implied_by = "model"

    def module(self, size: int) -> nn.Module:
        return self._module(size, None)

    def _module(self, size: int, state: dict[str, Tensor] | None) -> nn.Module:
        import torch

        from labels_matter.models.timm_models import check_layers, create

        model = create(self.model, size, state)
        model.reset_classifier(0)
        for name in ("mean", "std"):
            scale = 255 * torch.tensor(model.pretrained_cfg[name])
            model.register_buffer(f"input_{name}", scale[:, None, None])
        if self.frozen:
            check_layers(self.model, model, [self.frozen])
            _freeze(model, self.frozen, torch.zeros(1, 3, size, size))
        return model

    def width(self) -> int:
        return _outline(self.model)[0]

    def layers(self) -> dict[str, str]:
        return {name: name for name in _outline(self.model)[1]}

    def first_weights(self, files: InputFiles, size: int) -> Path | None:
        return files.timm_weights(self.model, self.weights, size) if self.is_pretrained else None

    @property
    def is_pretrained(self) -> bool:
        return self.pretrained or self.weights is not None

    @property
    def published(self) -> str | None:
        return self.model if self.pretrained and not self.weights else None

    def load(self, module: nn.Module, size: int, state: dict[str, Tensor]) -> None:
        module.load_state_dict(self._module(size, state).state_dict())

    def prepare(self, module: Any, images: Tensor) -> Tensor:
        return (images.permute(0, 3, 1, 2).float() - module.input_mean) / module.input_std

    def cost(self) -> tuple[float, float]:
        return 8, 16

    @property
    def title(self) -> str:
        start = "pretrained" if self.is_pretrained else "from scratch"
        return f"{self.model}, {start}" + (f", frozen up to {self.frozen}" if self.frozen else "")


@cache
def _outline(name: str) -> tuple[int, list[str]]:
    """The width of a model's features, and its stages. It uses up no random numbers."""
    import torch

    from labels_matter.models.timm_models import create

    with torch.random.fork_rng([]), torch.no_grad():
        model = create(name).eval()
        model.reset_classifier(0)
        width = model(torch.zeros(1, *model.pretrained_cfg["input_size"]))[0].numel()
    stages = [stage["module"] for stage in getattr(model, "feature_info", [])]
    known = dict(model.named_modules())
    return width, [stage for stage in dict.fromkeys(stages) if stage and stage in known]


def _freeze(model: nn.Module, last: str, blank: Tensor) -> None:
    """Fix all that the layer's output depends on, and the statistics of its normalisations."""
    import torch

    from labels_matter.models.layers import read_layers

    passed: list[nn.Module] = []
    hooks = [
        one.register_forward_hook(lambda ran, *_: passed.append(ran)) for one in model.modules()
    ]
    with torch.enable_grad():
        read_layers(model.eval(), [last], blank, None)[0].sum().backward()
    for hook in hooks:
        hook.remove()
    for parameter in model.parameters():
        parameter.requires_grad_(parameter.grad is None)
    model.zero_grad()

    def hold(*_: object) -> None:
        for one in passed:
            one.training = False

    model.train().register_forward_pre_hook(hold)
