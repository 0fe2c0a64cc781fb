"""The question of Lupyan (2005), on the study's own images."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from labels_matter.analysis.measure import FeatureFiles, Measure

if TYPE_CHECKING:
    from labels_matter.study.inference import Inference
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan

WITHOUT, WITH = "autoencoder", "autoencoder_with_labels"
CATEGORIES, VERDICTS = "bridge_categories", "bridge_verdicts.csv"


class Bridge(Measure):
    kind: Literal["bridge"] = "bridge"
    title = "the bridge to Lupyan (2005)"
    more_tables = (CATEGORIES,)
    verdict_files = (VERDICTS,)

    def inputs(self, plan: Plan) -> tuple[FeatureFiles, Inference] | None:
        if not {WITHOUT, WITH} <= set(plan.study.conditions):
            return None
        runs = plan.runs_of((WITHOUT, WITH))
        train, test = plan.features("train", runs), plan.features("test", runs)
        return FeatureFiles(train, test, plan.taxonomy), plan.study.inference

    def tabulate(self, given: tuple[FeatureFiles, Inference], layout: Layout) -> None:
        from labels_matter.analysis.bridge import tabulate_bridge

        tabulate_bridge(*given, self.writer(layout))
