"""The table of a study's search. Other rules run the race."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from labels_matter.analysis.measure import Measure
from labels_matter.io.files import write_text

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


class SearchTable(Measure):
    kind: Literal["search"] = "search"
    title = "the search"
    sampled = False

    def inputs(self, plan: Plan) -> Path | None:
        return plan.race.result if plan.race else None

    def tabulate(self, given: Path, layout: Layout) -> None:
        write_text(layout.table(self.kind), given.read_text(encoding="utf-8"))
