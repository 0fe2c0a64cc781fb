"""How alike the runs' representations of the test images are: Spearman RSA and linear CKA."""

from contextlib import suppress
from itertools import permutations
from tempfile import TemporaryFile

import h5py
import numpy as np

from labels_matter.analysis import items
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.errors import UndefinedError
from labels_matter.common.runs import RunFiles
from labels_matter.io.features import read_features
from labels_matter.measures import rsa

COLUMNS = ("model", "seed", "other", "other_seed", "n", "metric", "value")
# A run's summary grows with the square of this. It gives two million pairs.
MAX_IMAGES = 2000


def tabulate_model_similarity(
    tests: RunFiles, writer: TableWriter, distance: rsa.Distance = "cosine"
) -> None:
    """Write both measures for every ordered pair of different runs."""
    chosen, digests = {}, {}
    for run, path in tests.items():
        file = read_features(path, vectors=False)
        with items.blaming(path, run):
            rows = items.fresh_order(file)
        digests[run] = items.sample_digest(file, rows)
        numbers = items.seeded_numbers(file.image[rows], 1, "model similarity")[:, 0]
        chosen[run] = rows[numbers.argsort(kind="stable")[:MAX_IMAGES]]
    items.check_same_images(digests, "test")

    def ranked(vectors: np.ndarray, names: np.ndarray) -> np.ndarray:
        return rsa.standardised(rsa.dissimilarities(vectors, distance, names))

    pairs = []
    for metric, summarise in (("spearman", ranked), ("cka", rsa.centred_kernel)):
        # Hundreds of runs' summaries take gigabytes, so they wait on disk.
        with TemporaryFile(dir=writer.layout.root) as scratch, h5py.File(scratch, "w") as held:
            summaries = {}
            for number, (run, path) in enumerate(tests.items() if len(tests) > 1 else ()):
                file = read_features(path)
                # The clustering of the test images lists such a run, with the reason.
                with items.blaming(path, run), suppress(UndefinedError):
                    summary = summarise(file.features[chosen[run]], file.image[chosen[run]])
                    summaries[run] = held.create_dataset(str(number), data=summary.astype("f4"))
            if summaries:
                values = rsa.mean_products(list(summaries.values())).clip(-1, 1)
                pairs += [
                    (*run, *other, len(chosen[run]), metric, values[i, j])
                    for (i, run), (j, other) in permutations(enumerate(summaries), 2)
                ]
    writer.write_rows(pairs, COLUMNS)
