"""Training one candidate: for a round of the race, or in full as its winner."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from labels_matter.analysis.choices import earned_sixths
from labels_matter.analysis.inputs import Choices
from labels_matter.common.errors import UndefinedError
from labels_matter.common.representations import PLAIN
from labels_matter.images.selection import Selection
from labels_matter.io.files import written_aside
from labels_matter.io.tables import read_table
from labels_matter.models.extraction import features_of
from labels_matter.models.reader import Reader
from labels_matter.models.training import train_model
from labels_matter.search.entrants import Entrants, Stage
from labels_matter.search.rankings import going_on
from labels_matter.study.search import WINNER

log = logging.getLogger(__name__)


def race(
    *,
    entrants: Entrants,
    place: int,
    ranking: Path | None,
    epochs: int,
    folder: Path,
    precision_record: Path,
    choices: Choices,
    images: Selection,
    leaks: Path | None,
    output: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """Train the candidate at `place` in `ranking` on to `epochs` a stage, and score it."""
    name = going_on(ranking)[place] if ranking else next(iter(entrants.stages))
    weights, history = folder / name / "weights.pt", folder / name / "history.csv"
    for old in (folder / name).rglob("weights.pt"):
        old.unlink()  # Its checkpoint has it.
    options: dict[str, Any] = {
        "cap": epochs,
        "threads": threads,
        "gpu": gpu,
        "precision_record": precision_record,
    }
    try:
        _train(name, entrants.stages[name], weights, history, **options)
        features = features_of(Reader(weights, threads, gpu), images.open(), choices.images, leaks)
        sixths, trained = earned_sixths(choices, features, PLAIN), len(read_table(history))
    except UndefinedError as error:
        log.info("%s drops out: %s", name, error)  # It has diverged or collapsed.
        sixths, trained = np.empty(0, np.uint8), 0
    with written_aside(output) as aside:
        np.savez_compressed(aside, candidate=name, epochs=trained, sixths=sixths)


def train_winner(
    *,
    entrants: Entrants,
    ranking: Path,
    chosen_on: Mapping[str, Any],
    seed: int,
    snapshots: Sequence[int],
    precision_record: Path,
    weights: Path,
    history: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """From new first weights, so that none of its luck in the race carries over."""
    stages = entrants.stages[going_on(ranking)[0]]
    seeded = [Stage(replace(recipe, seed=seed), code) for recipe, code in stages]
    options = {"threads": threads, "gpu": gpu, "precision_record": precision_record}
    _train(WINNER, seeded, weights, history, snapshots, chosen_on=chosen_on, **options)


def _train(
    model: str,
    stages: Sequence[Stage],
    weights: Path,
    history: Path,
    snapshots: Sequence[int] = (),
    **options: Any,
) -> None:
    before = None
    for number, (recipe, code) in enumerate(stages, 1):
        is_last, early = number == len(stages), weights.parent / f"stage{number}"
        train_model(
            model=model,
            recipe=replace(recipe, start_from=before, first_weights=None) if before else recipe,
            code=code,
            weights=weights if is_last else early / weights.name,
            history=history if is_last else early / history.name,
            snapshots=snapshots if is_last else (),
            **options,
        )
        before = early / weights.name
