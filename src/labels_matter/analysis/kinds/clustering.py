"""The clustering of training and test images. Another rule measures each run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from labels_matter.analysis.measure import Measure
from labels_matter.common.runs import Run

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class Clustering(Measure):
    kind: Literal["clustering"] = "clustering"
    title = "clustering"
    more_sampled = ("clustering_test",)

    def inputs(self, plan: Plan) -> Mapping[Run, Path]:
        return {run: plan.layout.work("clustering.json", run) for run in plan.image_runs}

    def tabulate(self, given: Mapping[Run, Path], layout: Layout) -> None:
        from labels_matter.analysis.clustering_table import tabulate_clustering

        table, test_table, sampling, test_sampling = self.outputs(layout)
        tabulate_clustering(given, table, sampling, test_table, test_sampling)
