"""Joining feature files to a taxonomy and to each other by id, and saying which is at fault."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError, UndefinedError, suggestion
from labels_matter.common.runs import Run
from labels_matter.io.features import Features
from labels_matter.measures.vectors import name_rows
from labels_matter.study.taxonomy import Taxonomy


@contextmanager
def blaming(path: Path, run: Run | None = None) -> Iterator[None]:
    """Say which file, and which model, an InputError raised inside is about."""
    try:
        yield
    except InputError as error:
        place = f"{run.model}, seed {run.seed} ({path})" if run else path
        raise type(error)(f"{place}: {error}") from error


class Undefined:
    """The runs for which a measure has no value. `rows` has each one's model, seed and reason."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, int, str]] = []

    @contextmanager
    def noting(self, path: Path, run: Run) -> Iterator[None]:
        """Skip the rest of the block if the run's vectors are degenerate. Other errors go on."""
        with blaming(path, run):
            try:
                yield
            except UndefinedError as error:
                self.rows.append((*run, str(error)))


def category_codes(features: Features, taxonomy: Taxonomy) -> np.ndarray:
    """Each row's index in the taxonomy. The file must hold its categories and no others."""
    labels, label_of_row = np.unique(features.basic, return_inverse=True)
    index = {name: code for code, name in enumerate(taxonomy.basic)}
    codes = []
    for label in map(str, labels):
        name = taxonomy.match(label)
        if name is None:
            raise InputError(
                f"The category {label!r} is not in the taxonomy.{suggestion(label, index)}"
            )
        codes.append(index[name])
    missing = np.setdiff1d(np.arange(len(index)), codes)
    if missing.size:
        raise InputError(f"There is no row for the category {name_rows(missing, taxonomy.basic)}.")
    return np.array(codes)[label_of_row]


def fresh_codes(features: Features, taxonomy: Taxonomy) -> np.ndarray:
    """`category_codes` of the rows that may be scored. Every category must have one."""
    codes = category_codes(features, taxonomy)
    if (spent := np.setdiff1d(codes, codes[features.fresh])).size:
        raise InputError(
            f"Every image of {name_rows(spent, taxonomy.basic)} is a near-duplicate of a "
            "training image or comes from ImageNet, so none is left to test on."
        )
    return codes[features.fresh]


def id_order(features: Features) -> np.ndarray:
    """The rows sorted by category and image, so that files line up whatever their own order."""
    order = np.lexsort((features.image, features.basic))
    image, basic = features.image[order], features.basic[order]
    repeats = np.flatnonzero((image[1:] == image[:-1]) & (basic[1:] == basic[:-1]))
    if repeats.size:
        raise InputError(f"The image {name_rows(repeats, image)} has more than one row.")
    return order


def seeded_numbers(image: np.ndarray, count: int, purpose: str) -> np.ndarray:
    """Random numbers, images × `count`, that depend on each image's id alone.

    Sorting by a column shuffles the images in the same way for every run, whatever the row order.
    """
    digests = (hashlib.shake_128(f"{purpose}\0{name}".encode()).digest(8 * count) for name in image)
    return np.frombuffer(b"".join(digests), "<u8").reshape(len(image), count)


def sample_digest(features: Features, rows: np.ndarray) -> str:
    """Equal for two files whose `rows` are the same images of the same categories, in order."""
    ids = [features.basic[rows].tolist(), features.image[rows].tolist()]
    return hashlib.sha256(json.dumps(ids).encode()).hexdigest()


def check_same_images(digests: Mapping[Run, str], kind: str) -> None:
    """Runs are compared image by image, which is only fair if they all have the same images."""
    for one, other in pairwise(digests):
        if digests[one] != digests[other]:
            raise InputError(
                f"{one.model} (seed {one.seed}) and {other.model} (seed {other.seed}) do not have "
                f"the same {kind} images, so they cannot be compared. Their feature files must "
                "agree in `image`, `basic` and `leaked`."
            )


def fresh_order(features: Features) -> np.ndarray:
    """`id_order` without the near-duplicates of training images."""
    order = id_order(features)
    return order[features.fresh[order]]
