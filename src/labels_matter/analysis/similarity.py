"""The paper's Figure 2 as a table: how similar each pair of categories is, for each model."""

from collections import Counter
from contextlib import suppress
from itertools import product

import numpy as np

from labels_matter.analysis.items import blaming
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import RunFiles
from labels_matter.measures.odd_one_out import similarity_matrix

COLUMNS = ("model", "first", "second", "value")


def tabulate_similarity(prototypes: RunFiles, writer: TableWriter) -> None:
    """Write the cosine of training prototypes for every ordered pair, averaged over seeds.

    Seeds do not share a coordinate system, so their cosines are averaged, never their vectors.
    """
    sums: dict[tuple[str, tuple[str, ...]], np.ndarray] = {}
    seeds: Counter[str] = Counter()
    for run, path in prototypes.items():
        # The clustering table lists a run that has no cosines, with the reason.
        with blaming(path, run), suppress(UndefinedError):
            loaded = load_prototypes(path)
            cosines = similarity_matrix(loaded.vectors, names=loaded.basic)
            sums[run.model, loaded.basic] = sums.get((run.model, loaded.basic), 0) + cosines
            seeds[run.model] += 1
    rows = (
        (model, *pair, total / seeds[model])
        for (model, basic), matrix in sums.items()
        for pair, total in zip(product(basic, basic), matrix.ravel().tolist(), strict=True)
    )
    writer.write_rows(rows, COLUMNS)
