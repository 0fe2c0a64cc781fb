"""The tidy CSV tables that the pipeline writes, and reads back."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from labels_matter.io.files import written_aside

# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe leads it.
_FORMULA = r"(?='*[=+\-@\t\r])"
_NUMERIC = {
    *("seed", "seeds", "n", "value", "estimate", "low", "high", "p", "p_adjusted", "df"),
    *("epoch", "stage", "count", "classes", "outputs", "network", "corpus", "x", "y", "pairs"),
}


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write `table` as CSV whose text cells stay text in a spreadsheet."""
    write_parts([table], list(table), path)


def write_parts(parts: Iterable[pd.DataFrame], columns: Sequence[str], path: str | Path) -> None:
    """The same, for a table that is too long to hold at once."""
    with written_aside(path) as aside, aside.open("w", encoding="utf-8", newline="") as file:
        pd.DataFrame(columns=columns).to_csv(file, index=False, lineterminator="\n")
        for part in parts:
            guarded = part.replace(f"^{_FORMULA}", "'", regex=True)
            guarded.to_csv(
                file, header=False, index=False, float_format="%.8g", lineterminator="\n"
            )


def read_table(path: str | Path, numeric: tuple[str, ...] = ()) -> pd.DataFrame:
    """Read a table of ours. Only the usual numeric columns, and `numeric`, become numbers.

    Every other column is text, so that a category called `NA` or `007` comes back as it went.
    """
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    is_tidy = Path(path).stem != "groupings"  # whose columns are the user's own levels
    for column in table:
        if is_tidy and (column in _NUMERIC or column in numeric):
            table[column] = pd.to_numeric(table[column])
        else:
            table[column] = table[column].str.replace(f"^'{_FORMULA}", "", regex=True)
    return table
