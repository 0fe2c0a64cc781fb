"""Random changes to a whole batch of images at once, each image with draws of its own.

The strengths are those that SimCLR (Chen et al. 2020) uses for small images, but a crop keeps at
least a fifth of the area.
"""

import math
from collections.abc import Collection

import torch
import torch.nn.functional as F
from torch import Generator, Tensor

_LEAST_AREA, _WIDEST = 0.2, 4 / 3
_JITTERED, _JITTER, _HUE_TURNS, _GREYED = 0.8, 0.4, 0.1, 0.2
# From red, green and blue to luma and two axes of colour, about which a hue turns.
_YIQ = torch.tensor([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])


def augmented(images: Tensor, names: Collection[str], draws: Generator) -> Tensor:
    """uint8 images of n × side × side × RGB, changed in each of the ways in `names`."""
    if not names:
        return images
    changed = images.float()
    if "resized_crop" in names or "flip" in names:
        changed = _cropped(changed, names, draws)
    if "colour" in names or "greyscale" in names:
        changed = _recoloured(changed, names, draws)
    return changed.round_().clamp_(0, 255).byte()


def _between(low: float, high: float, count: int, draws: Generator) -> Tensor:
    return low + (high - low) * torch.rand(count, generator=draws)


def _cropped(images: Tensor, names: Collection[str], draws: Generator) -> Tensor:
    count = len(images)
    sides = torch.ones(count, 2)
    if "resized_crop" in names:
        area = _between(_LEAST_AREA, 1, count, draws)
        ratio = _WIDEST ** _between(-1, 1, count, draws)
        sides = torch.stack((area * ratio, area / ratio), 1).sqrt().clamp(max=1)
    centres = (1 - sides) * _between(-1, 1, 2 * count, draws).view(count, 2)
    if "flip" in names:
        sides[:, 0] *= torch.where(_between(0, 1, count, draws) < 0.5, -1, 1)
    affine = torch.cat((sides.diag_embed(), centres[:, :, None]), 2).to(images.device)
    planes = images.permute(0, 3, 1, 2)
    grid = F.affine_grid(affine, list(planes.shape), align_corners=False)
    return F.grid_sample(planes, grid, "bilinear", "border", False).permute(0, 2, 3, 1)


def _recoloured(images: Tensor, names: Collection[str], draws: Generator) -> Tensor:
    """Brightness, contrast, saturation, hue and greying are together one affine map of a pixel."""
    count = len(images)
    jittered = (_between(0, 1, count, draws) < _JITTERED) & ("colour" in names)
    brightness, contrast, saturation = (
        1 + jittered * _between(-_JITTER, _JITTER, count, draws) for _ in range(3)
    )
    angle = jittered * math.tau * _between(-_HUE_TURNS, _HUE_TURNS, count, draws)
    if "greyscale" in names:
        saturation *= _between(0, 1, count, draws) >= _GREYED
    cos, sin = saturation * angle.cos(), saturation * angle.sin()
    turn = torch.eye(3).repeat(count, 1, 1)
    turn[:, 1:, 1:] = torch.stack((cos, -sin, sin, cos), 1).view(count, 2, 2)
    matrix = (brightness * contrast)[:, None, None] * (_YIQ.inverse() @ turn @ _YIQ)

    pixels, device = images.reshape(count, -1, 3), images.device
    grey = pixels.mean(1) @ _YIQ[0].to(device) * (brightness * (1 - contrast)).to(device)
    return torch.baddbmm(grey[:, None, None], pixels, matrix.mT.to(device)).view(images.shape)
