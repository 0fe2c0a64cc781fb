"""The trainings behind a study's conditions. Conditions that begin alike share those stages."""

from dataclasses import dataclass

from labels_matter.common.errors import InputError, suggestion
from labels_matter.study.conditions import Target
from labels_matter.study.digests import digest
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy, folded


@dataclass(frozen=True)
class Stage:
    """One training: of `targets`, going on from the model called `after`."""

    targets: tuple[Target, ...]
    after: str | None = None

    def check(self, taxonomy: Taxonomy) -> None:
        """Refuse targets that the taxonomy cannot give."""
        for target in self.targets:
            for level in target.levels:
                if folded(level) not in taxonomy.levels:
                    raise InputError(no_level(level, list(taxonomy.levels)))
                if len(taxonomy.names(level)) < 2:
                    raise InputError(f"The level {level!r} has one label, and two are needed.")
            sizes = {len(taxonomy.names(level)) for level in target.labels}
            if target.shuffled and sizes == {len(taxonomy.basic)}:
                raise InputError("Where each category has its own label, shuffling only renames.")


def no_level(level: str, allowed: list[str]) -> str:
    return (
        f"The taxonomy has no level {level!r}.{suggestion(level, allowed)} "
        f"Allowed: {', '.join(allowed) or 'none'}."
    )


def plan_stages(study: Study) -> dict[str, Stage]:
    """By model name. An early stage that is no condition is called `stage.<digest>`."""
    definitions = study.definitions
    names: dict[tuple[tuple[Target, ...], ...], str] = {}
    for name, condition in definitions.items():
        names.setdefault(condition.stages, name)
    stages: dict[str, Stage] = {}
    for name in study.conditions:
        steps, after = definitions[name].stages, None
        for count in range(1, len(steps)):
            early = names.get(steps[:count])
            if early is None:
                # By what it trains, so that it outlasts the condition that first asked for it.
                early = f"stage.{digest(steps[:count])[:8]}"
                while early in stages:  # alike but for their files of word vectors
                    early += "-other"
                names[steps[:count]] = early
            stages[early], after = Stage(steps[count - 1], after), early
        stages[name] = Stage(steps[-1] if steps else (), after)
    return stages


def built_on(stages: dict[str, Stage], model: str) -> list[str]:
    """`model`, and every model that goes on from it."""
    later = (name for name, stage in stages.items() if stage.after == model)
    return [model, *(heir for name in later for heir in built_on(stages, name))]
