"""The paper's network and its training, as a competent researcher writes them in plain PyTorch."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torchvision import datasets, transforms

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WIDTH = 32
Loss = Callable[[Tensor, Tensor, Tensor], Tensor]


def glorot(model: nn.Module) -> nn.Module:
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return model.to(DEVICE)


def encoder(size: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for block in range(5):
        layers += [nn.Conv2d(WIDTH if block else 3, WIDTH, 3, padding=1), nn.ReLU(inplace=True)]
        layers += [nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.ReLU(inplace=True)]
        layers += [nn.MaxPool2d(2) if size >> block > 7 else nn.Identity(), nn.BatchNorm2d(WIDTH)]
    return glorot(nn.Sequential(*layers))


def decoder(size: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for block in reversed(range(5)):
        layers += [nn.Upsample(scale_factor=2) if size >> block > 7 else nn.Identity()]
        layers += [nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.ReLU(inplace=True)]
        layers += [nn.Conv2d(WIDTH, WIDTH if block else 3, 3, padding=1)]
        layers += [nn.ReLU(inplace=True), nn.BatchNorm2d(WIDTH)] if block else []
    return glorot(nn.Sequential(*layers))


def dense(outputs: int) -> nn.Sequential:
    return glorot(nn.Sequential(nn.Flatten(), nn.Linear(7 * 7 * WIDTH, outputs)))


def _to_bgr(picture: Tensor) -> Tensor:
    return picture.flip(0)


def pictures(
    folder: Path, size: int, mean: list[float], spread: float, views: bool = False
) -> datasets.ImageFolder:
    """`mean` (blue, green, red) and `spread` are on the scale of 0 to 1."""
    steps = [
        transforms.Resize(size, transforms.InterpolationMode.BICUBIC),
        transforms.CenterCrop(size),
        transforms.ToTensor(),
        _to_bgr,
        transforms.Normalize(mean, [spread] * 3),
    ]
    if not views:
        return datasets.ImageFolder(folder, transforms.Compose(steps))
    steps[:2] = [
        transforms.RandomResizedCrop(size, (0.2, 1)),
        transforms.RandomHorizontalFlip(),
        transforms.RandomApply([transforms.ColorJitter(0.4, 0.4, 0.4, 0.1)], 0.8),
        transforms.RandomGrayscale(0.2),
    ]
    view = transforms.Compose(steps)
    return datasets.ImageFolder(folder, lambda image: torch.stack([view(image), view(image)]))


def loader(data: Dataset, shuffle: bool = False) -> DataLoader:
    return DataLoader(
        data,
        batch_size=64,
        shuffle=shuffle,
        num_workers=min(os.cpu_count() or 1, 8),
        persistent_workers=True,
        pin_memory=DEVICE.type == "cuda",
    )


def batches(data: DataLoader) -> Iterator[tuple[Tensor, Tensor]]:
    for inputs, category in data:
        inputs = inputs.transpose(0, 1).flatten(0, 1) if inputs.ndim == 5 else inputs  # two views
        yield inputs.to(DEVICE, non_blocking=True), category.to(DEVICE, non_blocking=True)


def epoch(
    model: nn.Module, data: DataLoader, loss_of: Loss, optimiser: torch.optim.Optimizer | None
) -> float:
    """The mean loss of one pass, which trains if there is an optimiser."""
    model.train(optimiser is not None)
    total = torch.zeros((), device=DEVICE)
    with torch.set_grad_enabled(optimiser is not None):
        for inputs, category in batches(data):
            loss = loss_of(model(inputs), inputs, category)
            if optimiser:
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            total += loss.detach() * len(category)
    return total.item() / len(data.dataset)


@torch.no_grad()
def outputs(model: nn.Module, data: DataLoader) -> Tensor:
    model.eval()
    return torch.cat([model(inputs).cpu() for inputs, _ in batches(data)])


def load_encoder(weights: Path, size: int) -> tuple[nn.Sequential, list[float], float]:
    """The encoder in one of our weights files, with its inputs' mean and spread."""
    state = torch.load(weights, weights_only=True)["state"]
    model = encoder(size)
    kept = [value for key, value in state.items() if key.startswith(("encoder.l", "encoder.n"))]
    model.load_state_dict(dict(zip(model.state_dict(), kept, strict=True)))
    return model, (state["encoder.mean"] / 255).tolist(), state["encoder.spread"].item() / 255
