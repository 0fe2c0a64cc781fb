"""The paper's Figure 2 as a table: how similar each pair of categories is, for each model."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import pandas as pd

from labels_matter.analysis.items import blaming
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.representations import TRAINING_PROTOTYPES
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import Run
from labels_matter.io.tables import write_table
from labels_matter.measures.odd_one_out import similarity_matrix

COLUMNS = ("model", "first", "second", "value")


def tabulate_similarity(prototypes: Mapping[Run, Path], table: Path) -> None:
    """Write the cosine of training prototypes for every ordered pair, averaged over seeds.

    Seeds do not share a coordinate system, so their cosines are averaged, never their vectors.
    """
    cosines: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for run, path in prototypes.items():
        # The clustering table lists a run that has no cosines, with the reason.
        with blaming(path, run), suppress(UndefinedError):
            loaded = load_prototypes(path)
            for vectors in loaded.vectors.get(TRAINING_PROTOTYPES, ()):
                matrix = similarity_matrix(vectors, names=loaded.basic)
                for first, row in zip(loaded.basic, matrix.tolist(), strict=True):
                    for second, cosine in zip(loaded.basic, row, strict=True):
                        cosines[run.model, first, second].append(cosine)
    rows = [(*pair, fmean(seeds)) for pair, seeds in cosines.items()]
    write_table(pd.DataFrame(rows, columns=COLUMNS), table)
