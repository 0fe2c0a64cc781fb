"""What the training cases share: a condition's second epoch, with its validation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.photographs import CATEGORIES
from benchmarks.timing import Timed, timed

# Against the quicker peer, which is the expert's loop.
GOAL, PEERS = 1.0, ("plain", "expert")


def scale() -> int:
    """On a GPU a short epoch would time little but the peer's workers filling their queue."""
    import torch

    return 10 if torch.cuda.is_available() else 1


def train(folder: Path, size: int, epochs: int, kind: str = "cnn") -> tuple[Path, list[dict]]:
    """Decode `folder/train` and train on it, on all cores. With no epochs, only initialise.

    `kind` is `cnn` or `resnet`, with basic labels, or the `contrastive` CNN.
    """
    import torch

    from labels_matter.images.build_store import build_store
    from labels_matter.images.selection import select
    from labels_matter.io.assets import Finder
    from labels_matter.models.encoders.cnn import Cnn
    from labels_matter.models.encoders.timm_model import TimmModel
    from labels_matter.models.objectives.contrastive import Contrastive
    from labels_matter.models.objectives.labels import Labels
    from labels_matter.models.recipe import Recipe
    from labels_matter.models.training import train_model
    from labels_matter.study.images import Images
    from labels_matter.study.network import Training
    from labels_matter.study.taxonomy import Taxonomy

    threads, store, weights = torch.get_num_threads(), folder / "store.h5", folder / f"{epochs}.pt"
    taxonomy = Taxonomy(tuple(CATEGORIES), {"basic": tuple(CATEGORIES)}, {})
    own = {"kind": "folder", "location": str(folder / "train")}
    images = Images(size=size, train=own, test="toy")
    source = images.train.plan(taxonomy, Finder(folder, folder))
    if not store.exists():
        build_store(source, size, store, threads)
    parts = {
        part: select(images, part, store, source, taxonomy) for part in ("train", "validation")
    }
    np.save(folder / "validation.npy", parts["validation"].open().rows)
    objective = Contrastive() if kind == "contrastive" else Labels(labels="basic")
    objectives = (objective,) if epochs else ()
    recipe = Recipe(
        seed=0,
        encoder=TimmModel(model="resnet18") if kind == "resnet" else Cnn(),
        objectives=objectives,
        training=Training(max_epochs=epochs or 1),
        size=size,
        basic=taxonomy.basic,
        labels=taxonomy.levels,
        vectors=(None,) * len(objectives),
        **parts,
    )
    train_model(
        model="basic",
        recipe=recipe,
        precision_record=folder / "precision.txt",
        weights=weights,
        history=folder / "history.csv",
        code="",
        threads=threads,
    )
    return weights, torch.load(weights, weights_only=True)["provenance"]["history"]


def ours(folder: Path, size: int, kind: str = "cnn") -> Timed:
    last = train(folder, size, 2, kind)[1][-1]
    return Timed(last["seconds"], last["train_loss"])


def _network(folder: Path, size: int, kind: str) -> tuple:
    """The model, from our first weights if it is the CNN, its loss, and its inputs' scale."""
    import timm
    import torch
    import torch.nn.functional as F
    from torch import nn

    from benchmarks import plain

    def of_labels(output: torch.Tensor, _: torch.Tensor, category: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(output, category)

    def of_views(output: torch.Tensor, *_: torch.Tensor) -> torch.Tensor:
        unit, count = F.normalize(output), len(output)
        logits = (unit @ unit.T / 0.5).masked_fill(torch.eye(count).to(unit).bool(), -torch.inf)
        return F.cross_entropy(logits, torch.arange(count).roll(count // 2).to(plain.DEVICE))

    torch.manual_seed(0)
    if kind == "resnet":
        model = timm.create_model("resnet18", num_classes=len(CATEGORIES)).to(plain.DEVICE)
        return model, of_labels, [0.45] * 3, 0.225
    encoder, *scale = plain.load_encoder(folder / "0.pt", size)
    if kind == "contrastive":
        head = plain.dense(256), nn.ReLU(), plain.glorot(nn.Linear(256, 128))
        return nn.Sequential(encoder, *head), of_views, *scale
    return nn.Sequential(encoder, plain.dense(len(CATEGORIES))), of_labels, *scale


def plain_loop(folder: Path, size: int, kind: str = "cnn") -> Timed:
    """On our split, so that the losses can be compared."""
    import torch
    from torch.utils.data import Subset

    from benchmarks import plain

    model, loss_of, mean, spread = _network(folder, size, kind)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.001)
    files = plain.pictures(folder / "train", size, mean, spread, views=kind == "contrastive")
    held = np.load(folder / "validation.npy")
    training = plain.loader(Subset(files, np.setdiff1d(range(len(files)), held)), shuffle=True)
    validation = plain.loader(Subset(files, held))

    def epoch() -> float:
        loss = plain.epoch(model, training, loss_of, optimiser)
        plain.epoch(model, validation, loss_of, None)
        return loss

    epoch()
    return timed(epoch)


def expert(folder: Path, size: int, kind: str = "cnn") -> Timed:
    """It has our decoded pictures and, for `contrastive`, our augmentations."""
    import torch

    from benchmarks.expert import epochs
    from labels_matter.images.store import open_store
    from labels_matter.models.augmentation import augmented

    model, loss_of, mean, spread = _network(folder, size, kind)
    store, held = open_store(folder / "store.h5"), np.load(folder / "validation.npy")
    category = np.unique(store.category, return_inverse=True)[1]
    parts = np.setdiff1d(range(len(category)), held), held
    sets = [(torch.tensor(store.pixels[rows]), torch.tensor(category[rows])) for rows in parts]
    changes, centre = ("resized_crop", "flip", "colour", "greyscale"), 255 * np.mean(mean)

    def prepare(images: torch.Tensor) -> torch.Tensor:
        if kind == "contrastive":
            images = augmented(images.repeat(2, 1, 1, 1), changes, torch.default_generator)
        return images.permute(0, 3, 1, 2).float().sub_(centre).div_(255 * spread)

    epoch = epochs(model, sets, prepare, loss_of)
    epoch()
    return timed(epoch)


def sides(size: int, kind: str) -> list[Callable[[Path], Timed]]:
    return [partial(side, size=size, kind=kind) for side in (ours, plain_loop, expert)]


def agree(ours_loss: float, peer_loss: float) -> None:
    # The sides draw their own heads and batches, so they differ as two seeds do.
    np.testing.assert_allclose(ours_loss, peer_loss, rtol=0.25)
