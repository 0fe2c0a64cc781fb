"""Training one stage of one condition with one seed, from an image store to a weights file."""

import csv
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from labels_matter.common.runs import Run
from labels_matter.common.version import FIRST_RELEASE
from labels_matter.images.selection import ImageSet, Selection
from labels_matter.io.files import written_aside
from labels_matter.models import hardware
from labels_matter.models.batches import Pictures
from labels_matter.models.encoder import initialise
from labels_matter.models.heads import LabelHead, PixelHead
from labels_matter.models.loop import Examples, History, Lesson, fit
from labels_matter.models.network import Blueprint, Network, load_network, save_network
from labels_matter.models.randomness import generator
from labels_matter.models.targets import describe_head
from labels_matter.study.conditions import Target
from labels_matter.study.digests import digest
from labels_matter.study.network import EncoderSettings, Training
from labels_matter.study.taxonomy import Taxonomy

log = logging.getLogger(__name__)

HISTORY_COLUMNS = (
    *("stage", "epoch", "train_loss", "validation_loss", "validation_accuracy"),
    *("seconds", "best", "capped"),
)


def train_model(
    *,
    run: Run,
    targets: Sequence[tuple[Target, Path | None]],
    start_from: Path | None,
    taxonomy: Taxonomy,
    train: Selection,
    validation: Selection,
    size: int,
    encoder: EncoderSettings,
    training: Training,
    precision_record: Path,
    weights: Path,
    history: Path,
    code: str,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """Train on `targets`, each with its word vectors' file; with none, keep the first weights.

    `start_from` is the stage before, whose encoder goes on under new heads. `code` is the
    digest of the code that trains.
    """
    device = hardware.start(threads, gpu)
    precision = hardware.study_precision(training.precision, device, precision_record)
    training = training.model_copy(update={"precision": precision})
    sets = train.open(), validation.open()
    heads = tuple(describe_head(target, taxonomy, vectors, run.seed) for target, vectors in targets)
    stored_size = sets[0].store.pixels.shape[1]
    network = Network(
        Blueprint(size, stored_size, encoder.widths, encoder.bottleneck, taxonomy.basic, heads)
    )
    examples = [_examples(network, images, device) for images in sets]

    earlier: dict[str, Any] = {"stamp": None, "stages": 0, "history": []}
    if start_from:
        previous, earlier = load_network(start_from)
        network.encoder.load_state_dict(previous.encoder.state_dict())
    else:
        initialise(network.encoder, encoder.initialisation, generator(run.seed, "encoder"))
        mean, spread = examples[0].pictures.statistics()
        network.encoder.mean.copy_(mean)
        network.encoder.spread.copy_(spread)
    for head in network.heads:
        initialise(head, encoder.initialisation, generator(run.seed, type(head).__name__))
    network.to(device)

    loss_weights = [target.weight for target, _ in targets]
    # By content, so that pictures that were only touched, moved or decoded again cost no epoch.
    stamp = digest(
        [code, run.seed, earlier["stamp"], size, encoder.widths, encoder.initialisation, training],
        [[s.store.digest, s.rows.tolist()] for s in sets],
        [one.category.tolist() for one in examples],
        [_wanted(head) for head in network.heads],
        loss_weights,
    )
    title, stage = f"{run.model}, seed {run.seed}", earlier["stages"] + 1
    here = hardware.describe(device)
    log.info("%s: on %s, in %s", title, here["device"], precision)
    epochs = earlier["history"]
    if targets:
        lesson = Lesson(examples[0], examples[1], loss_weights, training, run.seed, title)
        checkpoint = weights.with_name(f"checkpoint-{stamp}.pt")
        epochs = epochs + [{"stage": stage, **row} for row in fit(network, lesson, checkpoint)]

    places = [{"release": FIRST_RELEASE} | row for row in epochs or [here]]
    provenance = {
        "model": run.model,
        "seed": run.seed,
        "stamp": stamp,
        "stages": stage,
        "history": epochs,
        "encoder": encoder.model_dump(mode="json"),
        "training": training.model_dump(mode="json"),
        "training_images": sets[0].store.digest,
        # From the epochs, which may have been trained elsewhere, before an interruption.
        **{key: "; ".join(sorted({row[key] for row in places})) for key in here},
        "code": code,
    }
    save_network(network, provenance, weights)
    _write_history(epochs, history)


def _examples(network: Network, images: ImageSet, device: torch.device) -> Examples:
    pictures = Pictures(images.store.pixels, images.rows, network.blueprint.size, device)
    return Examples(pictures, network.categories(images.basic).to(device))


def _wanted(head: LabelHead | PixelHead) -> Any:
    """What a head is asked for, rounded so that the last bits of arithmetic do not count."""
    if isinstance(head, PixelHead):
        return "pixels"
    return head.kind, head.wanted.cpu().double().round(decimals=3).tolist()


def _write_history(epochs: History, path: Path) -> None:
    with written_aside(path) as aside, aside.open("w", newline="") as file:
        writer = csv.DictWriter(file, HISTORY_COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for row in epochs:
            writer.writerow({**row, **{key: str(row[key]).lower() for key in ("best", "capped")}})
