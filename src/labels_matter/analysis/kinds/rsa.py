"""Representational similarity with measured dissimilarities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from labels_matter.analysis.measure import Measure

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class Rsa(Measure):
    kind: Literal["rsa"] = "rsa"
    title = "RSA"

    def inputs(self, plan: Plan) -> dict[str, Any] | None:
        targets, study = plan.rsa_targets.items(), plan.study
        files = {n: (plan.layout.dissimilarities(n), plan.features(on)) for n, (on, _) in targets}
        sources = {name: target.source for name, (_, target) in targets}
        method = study.rsa_distance, study.rsa_comparison
        return {"files": files, "sources": sources, "method": method} if files else None

    def tabulate(self, given: dict[str, Any], layout: Layout) -> None:
        from labels_matter.analysis.rsa import tabulate_rsa

        table, sampling = layout.table(self.kind), layout.sampling(self.kind)
        tabulate_rsa(given["files"], given["sources"], table, sampling, *given["method"])
