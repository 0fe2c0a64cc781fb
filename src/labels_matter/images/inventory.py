"""How many images each category has in each set."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from labels_matter.common.errors import InputError
from labels_matter.images.exemplars import find_exemplars
from labels_matter.images.selection import Selection
from labels_matter.io.tables import write_table
from labels_matter.study.taxonomy import Taxonomy

_LEAST_TEST_IMAGES = 3


def count_images(*, sets: Mapping[str, Selection], taxonomy: Taxonomy, output: Path) -> None:
    """Write `set, basic, n`. A class too small to split, or a missing exemplar, is refused here."""
    rows = []
    for name, selection in sets.items():
        images = selection.open()
        counts = Counter(images.basic)
        rows += [(name, basic, counts[basic]) for basic in taxonomy.basic]
        if name == "test" and len(images.rows) < _LEAST_TEST_IMAGES:
            raise InputError(f"Comparing models needs at least {_LEAST_TEST_IMAGES} test images.")
        if name == "test" and "exemplar" in taxonomy.ids:
            find_exemplars(taxonomy, images.image.tolist(), images.basic.tolist())
    write_table(pd.DataFrame(rows, columns=["set", "basic", "n"]), output)
