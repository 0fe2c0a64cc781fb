"""The measures of the test images: labels, distortions, and the likeness of models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from labels_matter.analysis.measure import Measure, Sweep
from labels_matter.common.runs import RunFiles

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class Classification(Measure):
    kind: Literal["classification"] = "classification"
    title = "classification"
    more_tables = ("confusion",)

    def inputs(self, plan: Plan) -> RunFiles:
        return plan.features("test")

    def tabulate(self, given: RunFiles, layout: Layout) -> None:
        from labels_matter.analysis.classification import tabulate_classification

        tabulate_classification(given, self.writer(layout))

    def sweep_inputs(self, plan: Plan) -> Any:
        return ()

    def sweep(self, given: Any) -> Sweep:
        from labels_matter.analysis.classification import OfLabels

        return OfLabels(*given)


class Robustness(Measure):
    kind: Literal["robustness"] = "robustness"
    title = "robustness"

    def inputs(self, plan: Plan) -> RunFiles | None:
        files = {run: plan.layout.work("robustness.npz", run) for run in plan.condition_runs}
        return files if plan.study.robustness else None

    def tabulate(self, given: RunFiles, layout: Layout) -> None:
        from labels_matter.analysis.robustness import tabulate_robustness

        tabulate_robustness(given, self.writer(layout))


class ModelSimilarity(Measure):
    kind: Literal["model_similarity"] = "model_similarity"
    title = "the similarity of models"
    sampled = False

    def inputs(self, plan: Plan) -> dict[str, Any]:
        return {"tests": plan.features("test"), "distance": plan.study.rsa_distance}

    def tabulate(self, given: dict[str, Any], layout: Layout) -> None:
        from labels_matter.analysis.model_similarity import tabulate_model_similarity

        tabulate_model_similarity(**given, writer=self.writer(layout))
