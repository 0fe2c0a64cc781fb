"""The clustering of training and test images. Another rule measures each run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from labels_matter.analysis.measure import FeatureFiles, ImageMeasure, Measure
from labels_matter.analysis.inputs import Benchmark, Categories
from labels_matter.common.runs import Run


if TYPE_CHECKING:
    import numpy as np
    from matplotlib.axes import Axes

    from labels_matter.io.features import Features
    from labels_matter.measures.odd_one_out import Similarity
    from labels_matter.study.inference import Inference
    from labels_matter.study.taxonomy import Taxonomy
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

        for name, images in zip(self.sampled_tables, ("train", "test"), strict=True):
            tabulate_clustering(given, images, layout.table(name), layout.sampling(name))
