"""How alike the runs' representations of the test images are: Spearman RSA and linear CKA."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from labels_matter.analysis.items import (
    blaming,
    check_same_images,
    fresh_order,
    sample_digest,
    seeded_numbers,
)
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import Run
from labels_matter.io.features import read_features
from labels_matter.io.tables import write_table
from labels_matter.measures import rsa

COLUMNS = ("model", "seed", "other", "other_seed", "n", "metric", "value")
# Memory grows with the square of this, for each run. It gives two million pairs.
MAX_IMAGES = 2000


def tabulate_model_similarity(
    tests: Mapping[Run, Path], table: Path, distance: rsa.Distance = "cosine"
) -> None:
    """Write both measures for every ordered pair of different runs."""
    chosen, digests = {}, {}
    for run, path in tests.items():
        file = read_features(path, vectors=False)
        with blaming(path, run):
            rows = fresh_order(file)
        digests[run] = sample_digest(file, rows)
        shuffled = seeded_numbers(file.image[rows], 1, "model similarity")[:, 0].argsort(
            kind="stable"
        )
        chosen[run] = rows[shuffled[:MAX_IMAGES]]
    check_same_images(digests, "test")

    def ranked(vectors: np.ndarray, names: np.ndarray) -> np.ndarray:
        return rsa.standardised(rsa.dissimilarities(vectors, distance, names))

    pairs = []
    for metric, summarise in (("spearman", ranked), ("cka", rsa.centred_kernel)):
        summaries = {}
        for run, path in tests.items() if len(tests) > 1 else ():
            file = read_features(path)
            # The clustering of the test images lists such a run, with the reason.
            with blaming(path, run), suppress(UndefinedError):
                summary = summarise(file.features[chosen[run]], file.image[chosen[run]])
                summaries[run] = summary.astype(np.float32)
        if summaries:
            values = rsa.mean_products(list(summaries.values())).clip(-1, 1)
            pairs += [
                (*run, *other, len(chosen[run]), metric, values[i, j])
                for (i, run), (j, other) in permutations(enumerate(summaries), 2)
            ]
    write_table(pd.DataFrame(pairs, columns=COLUMNS), table)
