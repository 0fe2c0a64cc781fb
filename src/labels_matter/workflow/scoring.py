"""Which of a study's runs are scored on which odd-one-out judgments, and from which files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from labels_matter.analysis.inputs import Benchmark, Categories, Choices, Circular, Judged
from labels_matter.study.search import WINNER
from labels_matter.study.taxonomy import BASIC, Taxonomy
from labels_matter.workflow.image_sets import THINGS

if TYPE_CHECKING:
    from labels_matter.workflow.plan import Plan


@dataclass(frozen=True)
class Scoring:
    plan: "Plan"

    @property
    def judged(self) -> Judged:
        """What odd-one-out judgments are scored from."""
        plan, benchmark = self.plan, None
        layout, study = plan.layout, plan.study
        # With no judgments of the categories, no model need see the training or test images.
        runs = plan.runs if plan.judgments else []
        categories = Categories(
            {name: layout.judgments(name) for name in plan.judgments},
            {run: layout.prototypes(run) for run in runs},
            {run: plan.prototype_inputs(run) for run in runs},
            study.draws,
            plan.taxonomy,
            plan.group_level,
            {name: layout.held_out(name) for name in plan.judgments if study.fit_spose},
        )
        if things := study.things_benchmark:
            benchmark = Benchmark(
                things.judgments.name,
                layout.judgments(things.judgments.name),
                plan.taxonomy.ids["things_id"],
                plan.features(THINGS),
                plan.features(THINGS, plan.concept_runs),
                layout.judgments(plan.repeats.name) if plan.repeats else None,
                things.collection if plan.trains else "the pictures that were sent",
            )
        return Judged(categories, benchmark, study.similarity, self.circular)

    def choices(self, name: str, file: Path | None = None) -> Choices:
        """Its taxonomy has no level but that of the groups, so no other makes it out of date."""
        of_concepts = name not in self.plan.judgments
        level = None if of_concepts else self.plan.group_level
        levels = {key: self.plan.taxonomy.column(key) for key in (BASIC, level) if key}
        taxonomy = Taxonomy(self.plan.taxonomy.basic, levels, self.plan.taxonomy.ids)
        file = file or self.plan.layout.judgments(name)
        return Choices(name, file, of_concepts, taxonomy, level, self.plan.study.similarity)

    @property
    def circular(self) -> Circular:
        study = self.plan.study
        models = [name for name, one in self.plan.defined.items() if study.uses_spose(one)]
        if any(map(study.uses_spose, study.raced.values())):
            models.append(WINNER)
        return Circular(tuple(models), self.from_things) if models else Circular()

    @property
    def from_things(self) -> tuple[str, ...]:
        """The judgments of the categories that are THINGS' own, or are simulated from SPoSE."""
        files = (name for name, assets in self.plan.judgment_assets.items() if assets[1:])
        own = (name for name in files if name in self.plan.judgments)
        return *self.plan.simulated, *(
            name for name in own if self.plan.judgment_files[name].needs_concepts
        )
