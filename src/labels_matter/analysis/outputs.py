"""Writing a measure's tables."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from labels_matter.analysis.items import Undefined
from labels_matter.analysis.score_sets import MEAN_COLUMNS, ScoreSet, write_score_sets
from labels_matter.io.tables import write_table

if TYPE_CHECKING:
    from labels_matter.workflow.layout import Layout


class Outputs:
    """`name` is the main table's. The runs that are noted in `undefined` are stored with it."""

    def __init__(self, layout: "Layout", name: str) -> None:
        self.layout, self._name, self.undefined = layout, name, Undefined()

    def write_scores(self, sets: Iterable[ScoreSet], columns: Sequence[str] = MEAN_COLUMNS) -> None:
        files = self.layout.table(self._name), self.layout.sampling(self._name)
        write_score_sets(list(sets), *files, columns, self.undefined.rows)

    def write_rows(self, rows: Iterable[Any], columns: Sequence[str], name: str = "") -> None:
        """A table without sampling errors: the main one, unless another is named."""
        write_table(pd.DataFrame(rows, columns=columns), self.layout.table(name or self._name))
