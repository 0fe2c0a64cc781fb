"""The steps that write a trained network's features and reconstructions of a study's images."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from labels_matter.images.leakage.table import leaked
from labels_matter.images.selection import ImageSet, Selection
from labels_matter.io.features import Features, write_features
from labels_matter.io.files import written_aside
from labels_matter.models.layers import read_layers
from labels_matter.models.reader import Reader
from labels_matter.study.network import Layers

RECONSTRUCTIONS = 10

Blocks = Iterator[dict[str, np.ndarray]]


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
    blocks, provenance, extras = _read(reader, images, name, leaks)
    write_features(output, blocks, images.image, images.basic, provenance, extras)


def features_of(reader: Reader, images: ImageSet, name: str, leaks: Path | None) -> Features:
    """What `write_set` would write."""
    blocks, provenance, extras = _read(reader, images, name, leaks)
    whole = _joined(blocks, len(images.image))
    return Features(whole.pop("features"), images.image, images.basic, extras | whole, provenance)


def layers_of(
    reader: Reader, images: ImageSet, leaks: Path | None, layers: Layers
) -> dict[str, Features]:
    """The features at each layer, from one pass."""
    network, encoder = reader.network, reader.network.blueprint.encoder
    chosen, grid = encoder.chosen_layers(layers.names), layers.grid or encoder.grid

    def blocks() -> Blocks:
        for _, batch in reader.batches(images.store.pixels, images.rows).in_order():
            found = read_layers(network.encoder, [*chosen.values()], network.prepare(batch), grid)
            yield {name: one.cpu().numpy() for name, one in zip(chosen, found, strict=True)}

    extras, whole = _leaked(images, leaks), _joined(blocks(), len(images.image))
    return {name: Features(one, images.image, images.basic, extras) for name, one in whole.items()}


def _read(
    reader: Reader, images: ImageSet, name: str, leaks: Path | None
) -> tuple[Blocks, dict[str, Any], dict[str, np.ndarray]]:
    """The test set also gets what the heads make of each image."""
    heads, classifier, extras = name == "test", reader.network.classifier, _leaked(images, leaks)
    provenance = {**reader.provenance, "set": name, "images": images.store.digest}
    if heads and classifier:
        truth = classifier.module.truth.cpu()
        extras["truth"] = truth[reader.network.categories(images.basic)].numpy()
        extras["classes"] = np.array(classifier.module.classes)
        _, first = next(reader.batches(images.store.pixels, images.rows[:1]).in_order())
        provenance["outputs"] = classifier(reader.encode(reader.network.prepare(first))[1]).shape[1]
    return (
        reader.blocks(reader.batches(images.store.pixels, images.rows), heads),
        provenance,
        extras,
    )


def _leaked(images: ImageSet, leaks: Path | None) -> dict[str, np.ndarray]:
    return {"leaked": leaked(leaks, images.image)} if leaks else {}


def _joined(blocks: Blocks, count: int) -> dict[str, np.ndarray]:
    whole, start = dict[str, np.ndarray](), 0
    for block in blocks:
        for name, rows in block.items():
            if name not in whole:
                whole[name] = np.empty((count, *rows.shape[1:]), rows.dtype)
            whole[name][start : start + len(rows)] = rows
        start += len(rows)
    return whole
