"""The trainings behind a study's conditions. Conditions that begin alike share those stages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.selection import Selection
from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Columns, Objective
from labels_matter.models.recipe import Recipe
from labels_matter.study.base import Location
from labels_matter.study.digests import digest
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy, folded


@dataclass(frozen=True)
class PlannedTraining:
    """One stage: its objectives, and the name of the model that it goes on from."""

    objectives: tuple[Objective, ...]
    after: str | None = None

    @property
    def has_decoder(self) -> bool:
        return any(one.reconstructs for one in self.objectives)

    @property
    def word_vectors(self) -> list[tuple[str, Location | None]]:
        """Each level whose word vectors it needs, with their file if that is not the study's."""
        return [needed for one in self.objectives if (needed := one.needed_vectors())]

    def labels(self, taxonomy: Taxonomy) -> Columns:
        """The columns that it sees, so that edits to the others retrain nothing."""
        levels = sorted({level for one in self.objectives for level in one.levels()})
        if unknown := [level for level in levels if folded(level) not in taxonomy.levels]:
            raise InputError(no_level(unknown[0], list(taxonomy.levels)))
        return {level: taxonomy.column(level) for level in levels}

    def check(self, taxonomy: Taxonomy, encoder: Encoder) -> None:
        for objective in self.objectives:
            objective.check(self.labels(taxonomy), encoder)

    def recipe(
        self,
        study: Study,
        taxonomy: Taxonomy,
        seed: int,
        train: Selection,
        validation: Selection,
        vectors_file: Callable[[str, Location | None], Path],
        start_from: Path | None,
    ) -> Recipe:
        needed = (one.needed_vectors() for one in self.objectives)
        return Recipe(
            seed=seed,
            encoder=study.encoder,
            objectives=self.objectives,
            training=study.training,
            size=study.images.size,
            basic=taxonomy.basic,
            labels=self.labels(taxonomy),
            train=train,
            validation=validation,
            vectors=tuple(vectors_file(*one) if one else None for one in needed),
            start_from=start_from,
        )


def no_level(level: str, allowed: list[str]) -> str:
    return (
        f"The taxonomy has no level {level!r}.{suggestion(level, allowed)} "
        f"Allowed: {', '.join(allowed) or 'none'}."
    )


def plan_stages(study: Study) -> dict[str, PlannedTraining]:
    """By model name. An early stage that is no condition is called `stage.<digest>`."""
    definitions = study.definitions
    names: dict[tuple[tuple[Objective, ...], ...], str] = {}
    for name, condition in definitions.items():
        names.setdefault(condition.stages, name)
    stages: dict[str, PlannedTraining] = {}
    for name in study.conditions:
        steps, after = definitions[name].stages, None
        for count in range(1, len(steps)):
            early = names.get(steps[:count])
            if early is None:
                # It is named by what it trains, so it outlasts the condition that asked for it.
                early = f"stage.{digest(steps[:count])[:8]}"
                while early in stages:  # They differ only in their files of word vectors.
                    early += "-other"
                names[steps[:count]] = early
            stages[early], after = PlannedTraining(steps[count - 1], after), early
        stages[name] = PlannedTraining(steps[-1] if steps else (), after)
    return stages


def built_on(stages: dict[str, PlannedTraining], model: str) -> list[str]:
    """`model`, and every model that goes on from it."""
    later = (name for name, stage in stages.items() if stage.after == model)
    return [model, *(heir for name in later for heir in built_on(stages, name))]
