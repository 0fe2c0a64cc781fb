"""Which images a leakage table bars from being scored."""

from pathlib import Path

import numpy as np

from labels_matter.io.tables import read_table

# The `match` of a THINGS photograph that is left out because its name marks it as ImageNet's.
BY_NAME = "name"


def leaked(table: Path, image: np.ndarray) -> np.ndarray:
    """For each id in `image`, whether it is a near-duplicate of a training image."""
    leaks = read_table(table)
    return np.isin(image, leaks.loc[leaks["set"] == "test", "image"].to_numpy(str))
