"""The trainings behind a study's conditions. Conditions that begin alike share those stages."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from labels_matter.common.errors import InputError, suggestion
from labels_matter.models.objectives.objective import Columns, Objective
from labels_matter.models.recipe import Recipe
from labels_matter.study.digests import digest
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy, folded
from labels_matter.workflow.image_sets import PlannedImages
from labels_matter.workflow.input_files import InputFiles


@dataclass(frozen=True)
class PlannedTraining:
    """One stage: its objectives, and the name of the model that it goes on from."""

    objectives: tuple[Objective, ...]
    after: str | None = None

    @property
    def has_decoder(self) -> bool:
        return any(one.reconstructs for one in self.objectives)

    def labels(self, taxonomy: Taxonomy) -> Columns:
        """The columns that it sees, so that edits to the others retrain nothing."""
        levels = sorted({level for one in self.objectives for level in one.levels()})
        if unknown := [level for level in levels if folded(level) not in taxonomy.levels]:
            raise InputError(no_level(unknown[0], list(taxonomy.levels)))
        return {level: taxonomy.column(level) for level in levels}

    def check(self, study: Study, files: InputFiles) -> None:
        """Refuse what cannot work, and ask for the files that it needs."""
        for one in self.objectives:
            one.check(self.labels(files.taxonomy), study.encoder)
            if one.compares_images and study.training.batch_size < 3:
                raise InputError(f"`{one.kind}` compares a batch's images, so it needs three.")
            one.table_file(files)

    def recipe(
        self,
        study: Study,
        files: InputFiles,
        images: Mapping[str, PlannedImages],
        seed: int,
        start_from: Path | None = None,
    ) -> Recipe:
        size = study.images.size
        return Recipe(
            seed=seed,
            encoder=study.encoder,
            objectives=self.objectives,
            training=study.training,
            size=size,
            basic=files.taxonomy.basic,
            labels=self.labels(files.taxonomy),
            train=images["train"].selection,
            validation=images["validation"].selection,
            vectors=tuple(one.table_file(files) for one in self.objectives),
            start_from=start_from,
            first_weights=None if start_from else study.encoder.first_weights(files, size),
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
    for name in filter(definitions.__contains__, study.conditions):
        steps, after = definitions[name].stages, None
        for count in range(1, len(steps)):
            early = names.get(steps[:count])
            if early is None:
                # It is named by what it trains, so it outlasts the condition that asked for it.
                early = f"stage.{digest(steps[:count])[:8]}"
                while early in stages:  # They differ only in their files.
                    early += "-other"
                names[steps[:count]] = early
            stages[early], after = PlannedTraining(steps[count - 1], after), early
        stages[name] = PlannedTraining(steps[-1] if steps else (), after)
    return stages


def built_on(stages: dict[str, PlannedTraining], model: str) -> list[str]:
    """`model`, and every model that goes on from it."""
    later = (name for name, stage in stages.items() if stage.after == model)
    return [model, *(heir for name in later for heir in built_on(stages, name))]
