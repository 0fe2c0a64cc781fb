"""The robustness table: accuracy and stability of features at each grade of each distortion."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from labels_matter.analysis.blocks import Block, write_blocks
from labels_matter.analysis.items import check_same_images
from labels_matter.common.runs import Run
from labels_matter.measures.uncertainty import mean_covariance

COLUMNS = ("model", "seed", "distortion", "strength", "n", "metric", "value")


def tabulate_robustness(measured: Mapping[Run, Path], table: Path, sampling: Path) -> None:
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
    blocks = []
    for (distortion, strength, metric), runs in cells.items():
        values = np.array(list(runs.values()), np.float64)
        n = values.shape[1]
        rows = pd.DataFrame(list(runs)).assign(
            distortion=distortion, strength=strength, n=n, metric=metric, value=values.mean(axis=1)
        )
        blocks.append(Block(rows, mean_covariance(values), n - 1))
    write_blocks(blocks, table, sampling, COLUMNS)
