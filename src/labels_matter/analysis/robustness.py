"""The robustness table: accuracy and stability of features at each grade of each distortion."""

from collections import defaultdict

import numpy as np

from labels_matter.analysis.items import check_same_images
from labels_matter.analysis.score_sets import image_means
from labels_matter.analysis.storage import TableWriter
from labels_matter.common.runs import Run, RunFiles

COLUMNS = ("model", "seed", "distortion", "strength", "n", "metric", "value")


def tabulate_robustness(measured: RunFiles, writer: TableWriter) -> None:
    """Each file has `image`, and per grade `distortion`, `strength`, `stability` and `exact`.

    Only models with labels have `exact`.
    """
    cells: dict[tuple[str, float, str], dict[Run, np.ndarray]] = defaultdict(dict)
    images = {}
    for run, path in measured.items():
        with np.load(path) as file:
            order = file["image"].argsort()
            images[run] = "\0".join(file["image"][order])
            grades = list(zip(file["distortion"].tolist(), file["strength"].tolist(), strict=True))
            for metric in sorted({"exact", "stability"} & set(file)):
                for grade, per_image in zip(grades, file[metric], strict=True):
                    cells[*grade, metric][run] = per_image[order]
    check_same_images(images, "test")
    score_sets = [
        image_means(runs, metric, distortion=distortion, strength=strength)
        for (distortion, strength, metric), runs in cells.items()
    ]
    writer.write_scores(score_sets, COLUMNS)
