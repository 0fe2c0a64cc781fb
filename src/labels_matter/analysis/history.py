"""Every training's epochs, in one table."""

from pathlib import Path

import pandas as pd

from labels_matter.common.runs import Run, RunFiles
from labels_matter.io.tables import read_table, write_table


def tabulate_history(*, histories: RunFiles, table: Path) -> None:
    joined = pd.concat(
        {run: read_table(path) for run, path in histories.items()}, names=Run._fields
    )
    write_table(joined.reset_index(list(Run._fields)), table)
