"""The other measures, at each layer and at chosen epochs. Another rule measures each run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from labels_matter.analysis.measure import Measure

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class _Along(Measure):
    column: ClassVar[str]

    def inputs(self, plan: Plan) -> dict[str, Any] | None:
        files = {run: plan.layout.sweep(self.kind, run) for run in plan.swept_runs[self.kind]}
        return {"files": files, "swept": plan.swept} if files else None

    def minutes_a_run(self, given: Any) -> float:
        return 2

    def tabulate(self, given: dict[str, Any], layout: Layout) -> None:
        from labels_matter.analysis.sweeps import tabulate_sweep

        tabulate_sweep(**given, column=self.column, writer=self.writer(layout))


class AtLayers(_Along):
    kind: Literal["layers"] = "layers"
    title = "the layers"
    column = "layer"


class AtEpochs(_Along):
    kind: Literal["epochs"] = "epochs"
    title = "the epochs"
    column = "epoch"
