"""The clustering of training and test images. Another rule measures each run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from labels_matter.analysis.measure import Measure, Sweep
from labels_matter.common.runs import RunFiles

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class Clustering(Measure):
    kind: Literal["clustering"] = "clustering"
    title = "clustering"
    more_sampled = ("clustering_test",)

    def inputs(self, plan: Plan) -> RunFiles:
        return {run: plan.layout.work("clustering.json", run) for run in plan.image_runs}

    def tabulate(self, given: RunFiles, layout: Layout) -> None:
        from labels_matter.analysis.clustering_table import tabulate_clustering

        tabulate_clustering(given, "train", self.writer(layout))
        tabulate_clustering(given, "test", self.writer(layout, "clustering_test"))

    def sweep_inputs(self, plan: Plan) -> Any:
        return plan.taxonomy, plan.group_level

    def sweep(self, given: Any) -> Sweep:
        from labels_matter.analysis.clustering_table import OfClustering

        return OfClustering(*given)
