"""The question of Lupyan (2005), on the study's own images."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from labels_matter.analysis.measure import FeatureFiles, Measure

if TYPE_CHECKING:
    from labels_matter.study.inference import Inference
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


WITHOUT, WITH = "autoencoder", "autoencoder_with_labels"


class Bridge(Measure):
    kind: Literal["bridge"] = "bridge"
    title = "the bridge to Lupyan (2005)"
    more_tables = ("bridge_categories",)
    verdict_files = ("bridge_verdicts.csv",)

    def inputs(self, plan: Plan) -> tuple[FeatureFiles, Inference] | None:
        if not {WITHOUT, WITH} <= set(plan.study.conditions):
            return None
        runs = plan.runs_of((WITHOUT, WITH))
        train, test = plan.features("train", runs), plan.features("test", runs)
        return FeatureFiles(train, test, plan.taxonomy), plan.study.inference

    def tabulate(self, given: tuple[FeatureFiles, Inference], layout: Layout) -> None:
        from labels_matter.analysis.bridge import tabulate_bridge

        table, categories, sampling, verdicts = self.outputs(layout)
        (train, test, taxonomy), settings = given
        tabulate_bridge(
            train=train,
            test=test,
            taxonomy=taxonomy,
            settings=settings,
            table=table,
            sampling=sampling,
            categories=categories,
            verdicts=verdicts,
        )
