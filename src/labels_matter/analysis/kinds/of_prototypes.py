"""The measures of prototypes: odd-one-out choices, and the similarity of categories."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from labels_matter.analysis.inputs import Judged
from labels_matter.analysis.measure import Measure, Sweep
from labels_matter.common.representations import PLAIN
from labels_matter.common.runs import RunFiles

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class _OfChoices(Measure):
    def readouts(self, plan: Plan) -> tuple[str, ...]:
        return (PLAIN,)

    def sweep_inputs(self, plan: Plan) -> Any:
        sets = [plan.scoring.choices(name) for name in plan.study.judged]
        return sets, self.readouts(plan), plan.scoring.circular

    def sweep(self, given: Any) -> Sweep:
        from labels_matter.analysis.choices import OfChoices

        return OfChoices(*given)


class Triplets(_OfChoices):
    kind: Literal["triplets"] = "triplets"
    title = "odd one out"
    more_tables = ("disagreements", "exclusions", "photographs")

    def inputs(self, plan: Plan) -> Judged:
        return plan.scoring.judged

    def tabulate(self, given: Judged, layout: Layout) -> None:
        from labels_matter.analysis.triplets import tabulate_triplets

        tabulate_triplets(given, self.writer(layout))


class Readouts(_OfChoices):
    kind: Literal["readouts"] = "readouts"
    title = "the other readouts"

    def inputs(self, plan: Plan) -> tuple[Judged, tuple[str, ...]] | None:
        return (plan.scoring.judged, plan.study.readouts) if plan.study.readouts else None

    def readouts(self, plan: Plan) -> tuple[str, ...]:
        return plan.study.readouts

    def minutes_a_run(self, given: tuple[Judged, tuple[str, ...]]) -> float:
        return 5 if "learned" in given[1] else 1

    def tabulate(self, given: tuple[Judged, tuple[str, ...]], layout: Layout) -> None:
        from labels_matter.analysis.triplets import tabulate_readouts

        tabulate_readouts(*given, self.writer(layout))


class CategorySimilarity(Measure):
    kind: Literal["similarity"] = "similarity"
    title = "the similarity of categories"
    sampled = False

    def inputs(self, plan: Plan) -> RunFiles:
        return {run: plan.layout.prototypes(run) for run in plan.runs}

    def tabulate(self, given: RunFiles, layout: Layout) -> None:
        from labels_matter.analysis.similarity import tabulate_similarity

        tabulate_similarity(given, self.writer(layout))
