"""Finding the images that the taxonomy's `exemplar` column names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from labels_matter.common.errors import InputError, suggestion
from labels_matter.study.taxonomy import Taxonomy, folded


def find_exemplars(taxonomy: Taxonomy, images: Sequence[str], basic: Sequence[str]) -> list[int]:
    """For each category, the index of its exemplar among the test `images`.

    `basic` gives each image's category.
    """
    exemplars = dict(zip(taxonomy.basic, taxonomy.column("exemplar"), strict=True))
    return find_named(exemplars, images, basic, "test images")


def find_named(
    exemplars: Mapping[str, str], images: Sequence[str], basic: Sequence[str], among: str
) -> list[int]:
    """Each category's exemplar as an index into `images`, which messages call `among`."""
    rows = defaultdict(list)
    for row, category in enumerate(basic):
        rows[category].append(row)
    found, problems = [], []
    for category, exemplar in exemplars.items():
        own = [images[row] for row in rows[category]]
        matches = [rows[category][index] for index in images_named(exemplar, own)]
        if len(matches) == 1:
            found.append(matches[0])
            continue
        if matches:
            problem = f"could be any of {', '.join(images[row] for row in matches)}."
        else:
            names = [PurePosixPath(image).name for image in own]
            problem = f"is not among its {among}." + suggestion(exemplar, names)
        problems.append(f"The exemplar of {category!r}, {exemplar!r}, {problem}")
    if problems:
        raise InputError("\n".join(problems))
    return found


def images_named(exemplar: str, images: Sequence[str]) -> list[int]:
    """The indices of the images that `exemplar` names. An exact spelling outranks the others."""
    exact = [i for i, image in enumerate(images) if exemplar in (image, PurePosixPath(image).name)]
    return exact or [i for i, image in enumerate(images) if names_image(exemplar, image)]


def names_image(exemplar: str, image: str) -> bool:
    """Whether `exemplar` is the image's id or file name, with or without the suffix."""
    path = PurePosixPath(image)
    return folded(exemplar.replace("\\", "/")) in map(folded, (image, path.name, path.stem))
