"""A trained network's accuracy and features under graded distortions of the test images."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from labels_matter.images.leakage.table import leaked
from labels_matter.images.selection import Selection
from labels_matter.io.files import written_aside
from labels_matter.models.randomness import generator
from labels_matter.models.reader import Reader
from labels_matter.study.network import Robustness


def _warp(images: Tensor, magnification: float, offsets: Tensor) -> Tensor:
    """Resample about the centre. What comes into view is each image's mean colour."""
    zoom = (torch.eye(2) / magnification).expand(len(images), 2, 2)
    affine = torch.cat((zoom, offsets[:, :, None]), 2).to(images.device)
    grid = F.affine_grid(affine, list(images.shape), align_corners=False)
    mean = images.mean((2, 3), keepdim=True)
    return F.grid_sample(images - mean, grid, align_corners=False) + mean


def shift(images: Tensor, strength: float, draws: list[torch.Generator]) -> Tensor:
    side = images.shape[-1]
    angle = torch.stack([torch.rand((), generator=one) for one in draws]) * math.tau
    # By whole pixels, since interpolating would blur as well.
    pixels = (strength * side * torch.stack((angle.cos(), angle.sin()), 1)).round()
    return _warp(images, 1, 2 * pixels / side)


def scale(images: Tensor, strength: float, draws: list[torch.Generator]) -> Tensor:
    return _warp(images, strength, torch.zeros(len(images), 2))


def illumination(images: Tensor, strength: float, draws: list[torch.Generator]) -> Tensor:
    return images * strength


def noise(images: Tensor, strength: float, draws: list[torch.Generator]) -> Tensor:
    grain = torch.stack([torch.randn(images.shape[1:], generator=one) for one in draws])
    return images + 255 * strength * grain.to(images.device)


def blur(images: Tensor, strength: float, draws: list[torch.Generator]) -> Tensor:
    from torchvision.transforms.v2.functional import gaussian_blur

    sigma = strength * images.shape[-1]
    return gaussian_blur(images, 2 * math.ceil(3 * sigma) + 1, sigma) if sigma else images


DISTORTIONS: dict[str, Callable[[Tensor, float, list[torch.Generator]], Tensor]] = {
    one.__name__: one for one in (shift, scale, illumination, noise, blur)
}


def distort(batch: Tensor, distortion: str, strength: float, image: list[str]) -> Tensor:
    """Distort uint8 images. Each one's random part follows its id, so all models see the same."""
    draws = [generator(0, distortion, name) for name in image]
    changed = DISTORTIONS[distortion](batch.permute(0, 3, 1, 2).float(), strength, draws)
    return changed.round().clamp(0, 255).to(torch.uint8).permute(0, 2, 3, 1)


def measure_robustness(
    *,
    weights: Path,
    images: Selection,
    leaks: Path,
    settings: Robustness,
    output: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    reader, test = Reader(weights, threads, gpu), images.open()
    network, labels = reader.network, reader.network.classifier
    fresh = ~leaked(leaks, test.image)
    image, category = test.image[fresh], network.categories(test.basic[fresh]).to(reader.device)
    grades = [(name, strength) for name, strengths in settings for strength in strengths]
    stability, exact = torch.zeros(2, len(grades), len(image), device=reader.device)
    batches = reader.batches(test.store.pixels, test.rows[fresh])
    plain = torch.cat([reader.encode(network.prepare(b))[0] for _, b in batches.in_order()])
    # Uncentred, a model that gives every image nearly one vector would seem the most stable.
    centre = plain.mean(0)
    for part, batch in batches.in_order():
        for row, (name, strength) in enumerate(grades):
            distorted = distort(batch, name, strength, image[part].tolist())
            features, code = reader.encode(network.prepare(distorted))
            stability[row, part] = F.cosine_similarity(features - centre, plain[part] - centre)
            if labels:
                exact[row, part] = labels.exact(labels(code), category[part])
    measured = {
        "image": image,
        "distortion": np.array([name for name, _ in grades]),
        "strength": np.array([strength for _, strength in grades], float),
        "stability": stability.cpu().numpy(),
    } | ({"exact": exact.cpu().numpy()} if labels else {})
    with written_aside(output) as aside:
        np.savez(aside, allow_pickle=False, **measured)
