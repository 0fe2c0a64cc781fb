"""Representational similarity with measured dissimilarities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from labels_matter.analysis.measure import Measure, Sweep

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class Rsa(Measure):
    kind: Literal["rsa"] = "rsa"
    title = "RSA"

    def inputs(self, plan: Plan) -> dict[str, Any] | None:
        prototypes = {run: plan.layout.prototypes(run) for run in plan.runs}
        targets = {
            name: (
                target.source,
                plan.layout.dissimilarities(name),
                plan.features(images) if images else prototypes,
            )
            for name, (images, target) in plan.rsa_targets.items()
        }
        method = {
            "distance": plan.study.rsa_distance,
            "comparison": plan.study.rsa_comparison,
            "of_categories": [name for name, (images, _) in plan.rsa_targets.items() if not images],
        }
        return {"targets": targets, **method} if targets else None

    def tabulate(self, given: dict[str, Any], layout: Layout) -> None:
        from labels_matter.analysis.rsa import tabulate_rsa

        tabulate_rsa(**given, writer=self.writer(layout))

    def sweep_inputs(self, plan: Plan) -> Any:
        targets = {
            name: (target.source, plan.layout.dissimilarities(name), images)
            for name, (images, target) in plan.rsa_targets.items()
        }
        method = {"distance": plan.study.rsa_distance, "comparison": plan.study.rsa_comparison}
        return (targets, method, plan.taxonomy) if targets else None

    def sweep(self, given: Any) -> Sweep:
        from labels_matter.analysis.rsa import OfDissimilarities

        return OfDissimilarities(*given)
