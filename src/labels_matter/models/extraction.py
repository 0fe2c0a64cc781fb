"""The steps that write a trained network's features and reconstructions of a study's pictures."""

from pathlib import Path

import numpy as np
import torch

from labels_matter.images.leakage.table import leaked
from labels_matter.images.selection import ImageSet, Selection
from labels_matter.io.features import write_features
from labels_matter.io.files import written_aside
from labels_matter.models.reader import Reader

RECONSTRUCTIONS = 10


def extract_study_sets(
    *,
    weights: Path,
    train_images: Selection,
    test_images: Selection,
    leaks: Path,
    train: Path,
    test: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    reader = Reader(weights, threads, gpu)
    write_set(reader, train_images.open(), train)
    write_set(reader, test_images.open(), test, leaks, heads=True)


def extract_set(
    *,
    weights: Path,
    images: Selection,
    leaks: Path | None,
    output: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """Features of pictures outside the taxonomy, such as a benchmark's."""
    write_set(Reader(weights, threads, gpu), images.open(), output, leaks)


def reconstruct(*, weights: Path, images: Selection, leaks: Path, output: Path) -> None:
    """The first test picture of categories spread over the taxonomy, before and after."""
    reader, test = Reader(weights), images.open()
    network, decoder = reader.network, reader.network.pixel_head
    assert decoder, "only a model with a decoder reconstructs"
    fresh = ~leaked(leaks, test.image)
    names = network.blueprint.basic
    spread = np.unique(np.linspace(0, len(names) - 1, RECONSTRUCTIONS).round().astype(int))
    chosen = np.concatenate([np.flatnonzero(fresh & (test.basic == names[k]))[:1] for k in spread])
    batches = reader.pictures(test.store.pixels, test.rows[chosen]).in_order()
    original = torch.cat([batch for _, batch in batches])
    _, code = reader.encode(network.encoder.inputs(original))
    with written_aside(output) as aside:
        np.savez_compressed(
            aside,
            original=original.cpu().numpy(),
            reconstruction=network.encoder.pictures(decoder(code)).cpu().numpy(),
            basic=test.basic[chosen],
        )


def write_set(
    reader: Reader, images: ImageSet, output: Path, leaks: Path | None = None, heads: bool = False
) -> None:
    extras = {"leaked": leaked(leaks, images.image)} if leaks else {}
    provenance = {**reader.provenance, "images": images.store.digest}
    if heads and (labels := reader.network.label_head):
        extras["truth"] = labels.truth.cpu()[reader.network.categories(images.basic)].numpy()
        extras["classes"] = np.array(labels.classes)
        provenance["outputs"] = labels.dense.out_features
    blocks = reader.blocks(reader.pictures(images.store.pixels, images.rows), heads)
    write_features(output, blocks, images.image, images.basic, provenance, extras)
