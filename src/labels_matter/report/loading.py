"""A finished study's results, for a notebook."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.features import Features, read_features
from labels_matter.io.tables import read_table
from labels_matter.report.figure_index import MODELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Beside those that every table has. The other columns are names, even where they look like numbers.
_NUMERIC = (
    *("strength", "people_share", "train_loss", "validation_loss", "validation_accuracy"),
    *("seconds", "distance", "other_seed", "concepts", "left_out", "pairs", "room", "sd"),
    *("round", "epochs", "groups", "difference", "explained_x", "explained_y", "flips"),
    *("prototype_distance", "df1", "df2", "statistic"),
)
_FLAGS = {"history": ("best", "capped"), "search": ("random",)}


@dataclass(frozen=True)
class StudyResults:
    folder: Path

    @property
    def tables(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("tables/[!.]*.csv"))

    def table(self, name: str) -> pd.DataFrame:
        """One of `tables`, such as `summary`. A cell that does not apply is empty text, or NaN."""
        name = name.removesuffix(".csv")
        if name not in self.tables:
            outdated = (self.folder / "outdated" / "tables" / f"{name}.csv").exists()
            raise InputError(
                f"The table {name!r} is out of date. Run the study again."
                if outdated
                else f"There is no table {name!r}.{suggestion(name, self.tables)} The study has "
                f"{', '.join(self.tables) or 'none yet'}."
            )
        path = self.folder / "tables" / f"{name}.csv"
        table = read_table(path, (*_NUMERIC, *["variability"] * name.startswith("bridge")))
        flags = _FLAGS.get(name, ())
        return table.assign(**{flag: table[flag] == "true" for flag in flags})

    def features(self, model: str, seed: int = 0, set: str = "test") -> Features:
        """`.features` has a row for each of `.image`, and `.basic` is their categories.

        `.fresh` marks the rows that the tables score. A reference's seed is 0.
        """
        path = self.folder / "features" / model / f"seed{seed}" / f"{set}.h5"
        if not path.is_file():
            near = path.parent if path.parent.is_dir() else path.parents[1]
            near = near if near.is_dir() else self.folder / "features"
            found = ", ".join(sorted(one.stem for one in near.glob("[!.]*"))) or "nothing"
            raise InputError(f"There is no {path}. {near} has {found}.")
        return read_features(path)

    def figure(self, name: str = "answer", models: Sequence[str] | None = None) -> "Figure":
        """Draw a figure of scores again, with only these conditions and references.

        Its intervals and tests stay those of the whole study.
        """
        import matplotlib

        if not (self.folder / "figures" / MODELS).is_file():
            raise InputError(f"{self.folder} has no figures yet. Run the study.")
        with matplotlib.rc_context():  # so that the notebook's own style is left as it is
            from labels_matter.report.figures import redraw

            tables = {one: self.folder / "tables" / f"{one}.csv" for one in self.tables}
            every = json.loads((self.folder / "figures" / MODELS).read_bytes())
            return redraw(name, tables, every, models)


def load_results(folder: str | PathLike[str]) -> StudyResults:
    """Open `results/<study>`."""
    path = Path(folder).expanduser()
    if not any((path / part).is_dir() for part in ("tables", "features")):
        raise InputError(f"{path} holds no study's results. Those are in results/<study>.")
    return StudyResults(path)
