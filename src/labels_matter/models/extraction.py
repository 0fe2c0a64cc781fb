"""The steps that write a trained network's features and reconstructions of a study's images."""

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
    write_set(reader, train_images.open(), "train", train)
    write_set(reader, test_images.open(), "test", test, leaks)


def extract_set(
    *,
    weights: Path,
    images: Selection,
    set_name: str,
    leaks: Path | None,
    output: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """Features of images outside the taxonomy, such as a benchmark's."""
    write_set(Reader(weights, threads, gpu), images.open(), set_name, output, leaks)


def reconstruct(*, weights: Path, images: Selection, leaks: Path, output: Path) -> None:
    """The first test image of categories spread over the taxonomy, before and after."""
    reader, test = Reader(weights), images.open()
    network, decoder = reader.network, reader.network.decoder
    assert decoder, "only a model with a decoder reconstructs"
    fresh = ~leaked(leaks, test.image)
    names = network.blueprint.basic
    spread = np.unique(np.linspace(0, len(names) - 1, RECONSTRUCTIONS).round().astype(int))
    chosen = np.concatenate([np.flatnonzero(fresh & (test.basic == names[k]))[:1] for k in spread])
    batches = reader.batches(test.store.pixels, test.rows[chosen]).in_order()
    original = torch.cat([batch for _, batch in batches])
    _, code = reader.encode(network.prepare(original))
    restored = network.blueprint.encoder.restore(network.encoder, decoder(code))
    with written_aside(output) as aside:
        np.savez_compressed(
            aside,
            original=original.cpu().numpy(),
            reconstruction=restored.cpu().numpy(),
            basic=test.basic[chosen],
        )


def write_set(
    reader: Reader, images: ImageSet, name: str, output: Path, leaks: Path | None = None
) -> None:
    """The test set also gets what the heads make of each image."""
    heads, classifier = name == "test", reader.network.classifier
    extras = {"leaked": leaked(leaks, images.image)} if leaks else {}
    provenance = {**reader.provenance, "set": name, "images": images.store.digest}
    if heads and classifier:
        truth = classifier.module.truth.cpu()
        extras["truth"] = truth[reader.network.categories(images.basic)].numpy()
        extras["classes"] = np.array(classifier.module.classes)
        _, first = next(reader.batches(images.store.pixels, images.rows[:1]).in_order())
        provenance["outputs"] = classifier(reader.encode(reader.network.prepare(first))[1]).shape[1]
    blocks = reader.blocks(reader.batches(images.store.pixels, images.rows), heads)
    write_features(output, blocks, images.image, images.basic, provenance, extras)
