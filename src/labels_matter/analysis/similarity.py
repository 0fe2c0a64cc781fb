"""The paper's Figure 2 as a table: how similar each pair of categories is, for each model."""

from collections import defaultdict
from contextlib import suppress
from statistics import fmean

from labels_matter.analysis.items import blaming
from labels_matter.analysis.prototypes import load_prototypes
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.errors import UndefinedError
from labels_matter.common.representations import TRAINING_PROTOTYPES
from labels_matter.common.runs import RunFiles
from labels_matter.measures.odd_one_out import similarity_matrix

COLUMNS = ("model", "first", "second", "value")


def tabulate_similarity(prototypes: RunFiles, writer: TableWriter) -> None:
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
    writer.write_rows([(*pair, fmean(seeds)) for pair, seeds in cosines.items()], COLUMNS)
