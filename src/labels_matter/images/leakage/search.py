"""Listing the images that nearly duplicate one that training has seen, or may."""

from pathlib import Path

import pandas as pd

from labels_matter.common.errors import InputError
from labels_matter.images.leakage.crops import recropped
from labels_matter.images.leakage.table import BY_NAME
from labels_matter.images.leakage.thumbnails import Thumbnails
from labels_matter.images.leakage.whole import near_duplicates
from labels_matter.images.selection import ImageSet, Selection
from labels_matter.images.things_names import FROM_IMAGENET, has_letter
from labels_matter.io.tables import write_table

_COLUMNS = ["set", "image", "basic", "duplicate_of", "duplicate_basic", "distance", "match"]


def find_leaks(
    train: Selection,
    validation: Selection,
    test: Selection,
    output: Path,
    on_imagenet: bool = False,
) -> None:
    """Write a row per duplicate. Validation images count as seen: they chose the weights.

    Set "test" is left out of scores. Set "train" has the repeats among the seen images.
    `on_imagenet` also lists the photographs that THINGS took from ImageNet, by their names.
    """
    seen_sets, tested = [train.open(), validation.open()], test.open()
    seen, unseen = _thumbnails(*seen_sets), _thumbnails(tested)
    seen_ids, test_ids = _ids(*seen_sets), _ids(tested)
    copies = {row: (copy, "crop") for row, copy in recropped(unseen, seen)}
    copies |= {row: (copy, "whole") for row, copy in near_duplicates(unseen, seen)}

    def distance(images: Thumbnails, row: int, copy: int) -> int:
        return int(seen.distances(copy, images.hashes[row]))

    rows: list[tuple[object, ...]] = []
    remaining = set()
    for row, (image, basic) in enumerate(test_ids):
        if row in copies:
            copy, match = copies[row]
            rows.append(("test", image, basic, *seen_ids[copy], distance(unseen, row, copy), match))
        elif on_imagenet and has_letter(image, FROM_IMAGENET):
            rows.append(("test", image, basic, "", "", "", BY_NAME))
        else:
            remaining.add(basic)
    if spent := [basic for basic in (test.basic_of or {}).values() if basic not in remaining]:
        raise InputError(
            f"Every test image of {', '.join(spent)} is a near-duplicate of a training image or "
            "comes from ImageNet, so none is left to test on."
        )
    rows += [
        ("train", *seen_ids[row], *seen_ids[copy], distance(seen, row, copy), "whole")
        for row, copy in near_duplicates(seen)
    ]
    write_table(pd.DataFrame(rows, columns=_COLUMNS), output)


def _thumbnails(*parts: ImageSet) -> Thumbnails:
    return Thumbnails(part.store.pixels[row] for part in parts for row in part.rows)


def _ids(*parts: ImageSet) -> list[tuple[str, str]]:
    return [ids for part in parts for ids in zip(part.image, part.basic, strict=True)]
