"""What the training cases share: the second epoch of the `basic` condition, with its validation."""

from pathlib import Path

import numpy as np

from benchmarks.photographs import CATEGORIES
from benchmarks.timing import Timed, timed


def goal() -> float:
    import torch

    from labels_matter.models.hardware import has_bfloat16

    if torch.cuda.is_available():
        return 5.0
    return 3.0 if has_bfloat16(torch.device("cpu")) else 2.0


def scale() -> int:
    """On a GPU a short epoch would time little but the peer's workers filling their queue."""
    import torch

    return 10 if torch.cuda.is_available() else 1


def train(folder: Path, size: int, epochs: int) -> tuple[Path, list[dict]]:
    """Decode `folder/train` and train on it, on all cores. With no epochs, only initialise."""
    import torch

    from labels_matter.images.build_store import build_store
    from labels_matter.images.selection import select
    from labels_matter.io.assets import Finder
    from labels_matter.models.encoders.cnn import Cnn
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
    objectives = (Labels(labels="basic"),) if epochs else ()
    recipe = Recipe(
        seed=0,
        encoder=Cnn(),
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


def ours(folder: Path, size: int) -> Timed:
    last = train(folder, size, epochs=2)[1][-1]
    return Timed(last["seconds"], last["train_loss"])


def peer(folder: Path, size: int) -> Timed:
    """From our first weights and on our split, so that the losses can be compared."""
    import torch
    from torch.utils.data import Subset

    from benchmarks import plain

    torch.manual_seed(0)
    encoder, mean, spread = plain.load_encoder(folder / "0.pt", size)
    model = torch.nn.Sequential(encoder, plain.dense(len(CATEGORIES)))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.001)
    files, held = (
        plain.pictures(folder / "train", size, mean, spread),
        np.load(folder / "validation.npy"),
    )
    training = plain.loader(Subset(files, np.setdiff1d(range(len(files)), held)), shuffle=True)
    validation = plain.loader(Subset(files, held))

    def loss_of(output: torch.Tensor, _: torch.Tensor, category: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(output, category)

    def epoch() -> float:
        loss = plain.epoch(model, training, loss_of, optimiser)
        plain.epoch(model, validation, loss_of, None)
        return loss

    epoch()
    return timed(epoch)


def agree(ours_loss: float, peer_loss: float) -> None:
    # The sides draw their own heads and batches, so they differ as two seeds do.
    np.testing.assert_allclose(ours_loss, peer_loss, rtol=0.25)
