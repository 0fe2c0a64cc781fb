"""Training one stage of one condition with one seed, from an image store to a weights file."""

import csv
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import h5py
import torch
from pydantic import BaseModel

from labels_matter.io.files import written_aside
from labels_matter.models import hardware
from labels_matter.models.batch_loss import Examples
from labels_matter.models.batches import ImageBatches
from labels_matter.models.loop import History, Loop
from labels_matter.models.network import Blueprint, Network
from labels_matter.models.objectives.objective import Pictures
from labels_matter.models.randomness import generator, seed_torch
from labels_matter.models.recipe import Recipe, as_json
from labels_matter.models.weights import load_tensors, open_weights, save_weights, tensors_digest
from labels_matter.study.digests import digest
from labels_matter.study.network import KEEPS_CHECKPOINT

log = logging.getLogger(__name__)

HISTORY_COLUMNS = (
    *("stage", "epoch", "train_loss", "validation_loss", "validation_accuracy"),
    *("seconds", "best", "capped"),
)


def train_model(
    *,
    model: str,
    recipe: Recipe,
    code: str,
    precision_record: Path,
    weights: Path,
    history: Path,
    snapshots: Sequence[int] = (),
    cap: int | None = None,
    chosen_on: Mapping[str, Any] | None = None,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """`model` is the name of the result, and `code` the digest of the code that trains.

    The weights file also gets the network after each epoch in `snapshots`. With `cap`, it stops
    short of `max_epochs`, and a later call goes on from there. `chosen_on` records the judgments
    by which a search picked these labels.
    """
    device = hardware.start(threads, gpu)
    precision = hardware.study_precision(recipe.training.precision, device, precision_record)
    training = recipe.training.model_copy(update={"precision": precision})
    recipe = replace(recipe, training=training)
    seed, encoder, objectives = recipe.seed, recipe.encoder, recipe.objectives
    sets = {"train": recipe.train.open(), "validation": recipe.validation.open()}
    store = sets["train"].store
    vectors = [_read_vectors(path) if path else {} for path in recipe.vectors]
    targets = [o.targets(recipe.labels, v, seed) for o, v in zip(objectives, vectors, strict=True)]
    seed_torch(seed, "modules")
    network = Network(
        Blueprint(
            recipe.size, store.pixels.shape[1], recipe.basic, encoder, objectives, (*targets,)
        )
    )

    def examples(part: str) -> Examples:
        images, category = sets[part], network.categories(sets[part].basic)
        rows = torch.from_numpy(images.rows)
        taught = (
            one.taught(Pictures(rows, category, table), own, generator(seed, "taught", part))
            for one, table, own in zip(objectives, vectors, targets, strict=True)
        )
        batches = ImageBatches(store.pixels, images.rows, recipe.size, device)
        return Examples(batches, category.to(device), tuple(one.to(device) for one in taught))

    train, validation = map(examples, sets)
    earlier = _start(network, recipe, train.images)
    # Files count by content, so one that was touched, moved or made again costs no epoch.
    is_given = recipe.start_from or recipe.first_weights
    contents = {
        **{k: (one.store.digest, one.rows.tolist(), one.basic.tolist()) for k, one in sets.items()},
        "vectors": [tensors_digest(table) for table in vectors],
        "start_from": is_given and tensors_digest(network.encoder.state_dict()),
        "first_weights": None,
        # These settings usually keep the checkpoint, but here they may shape an epoch.
        "horizon": training.horizon,
        "features": any(one.reads_features for one in objectives) and as_json(encoder),
    }
    stamp = digest(code, _shaping(vars(recipe) | contents), paths=_uncounted)

    title, here = f"{model}, seed {seed}", hardware.describe(device)
    log.info("%s: on %s, in %s", title, here["device"], precision)
    epochs, stages = earlier["history"], earlier["stages_trained"]
    states = dict.fromkeys(snapshots, network.state_dict())
    if objectives:
        stages.append([as_json(one) for one in objectives])
        loop = Loop(network.to(device), train, validation, training, seed, title)
        checkpoint = weights.with_name(f"checkpoint-{stamp}.pt")
        trained, states = loop.fit(checkpoint, cap or training.max_epochs, snapshots)
        epochs += [{"stage": len(stages), **row} for row in trained]
    labels = {k: dict(zip(recipe.basic, one, strict=True)) for k, one in recipe.labels.items()}
    provenance = {
        "model": model,
        "seed": seed,
        "stamp": stamp,
        "stages_trained": stages,
        "labels": earlier["labels"] | labels,
        "history": epochs,
        "encoder": as_json(encoder),
        "training": as_json(training),
        "training_images": store.digest,
        # Some epochs may have been trained elsewhere, before an interruption.
        **{key: "; ".join(sorted({row[key] for row in epochs or [here]})) for key in here},
        "code": code,
        **({"chosen_on": dict(chosen_on)} if chosen_on else {}),
    }
    save_weights(network, provenance, weights, states)
    _write_history(epochs, history)


def _start(network: Network, recipe: Recipe, images: ImageBatches) -> dict[str, Any]:
    """Set the first weights, and return the provenance of the stage before."""
    earlier: dict[str, Any] = {"history": [], "labels": {}, "stages_trained": []}
    encoder, module = recipe.encoder, network.encoder
    if recipe.start_from:
        previous = open_weights(recipe.start_from)
        earlier = previous["provenance"]
        module.load_state_dict({k: previous["state"][f"encoder.{k}"] for k in module.state_dict()})
    elif recipe.first_weights:
        encoder.load(module, recipe.size, load_tensors(recipe.first_weights))
    else:
        encoder.start(module, images, generator(recipe.seed, "encoder"))
    for head in network.outputs:
        encoder.start_head(head.module, generator(recipe.seed, head.objective.stream))
    return earlier


def _shaping(value: Any) -> Any:
    """`value` without the settings that are marked KEEPS_CHECKPOINT."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        value = {key: one for key, one in value if KEEPS_CHECKPOINT not in fields[key].metadata}
    if isinstance(value, dict):
        return {key: _shaping(one) for key, one in value.items()}
    return [_shaping(one) for one in value] if isinstance(value, tuple) else value


def _uncounted(path: object) -> NoReturn:
    raise TypeError(f"The recipe names {path}, and train_model must count its content.")


def _read_vectors(path: Path) -> dict[str, torch.Tensor]:
    with h5py.File(path, "r", locking=False) as file:
        return dict(zip(file["image"].asstr(), torch.tensor(file["features"][()]), strict=True))


def _write_history(epochs: History, path: Path) -> None:
    with written_aside(path) as aside, aside.open("w", newline="") as file:
        writer = csv.DictWriter(file, HISTORY_COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for row in epochs:
            writer.writerow({**row, **{key: str(row[key]).lower() for key in ("best", "capped")}})
