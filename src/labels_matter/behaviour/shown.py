"""Matching an export's items to the taxonomy by their images, as labels may have changed since."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.exemplars import names_image
from labels_matter.study.taxonomy import Taxonomy, folded


class Shown:
    """`images` holds the image id that one export showed for each of its labels."""

    def __init__(self, images: Mapping[str, str], taxonomy: Taxonomy) -> None:
        self._images = {folded(label): image for label, image in images.items()}
        self._taxonomy = taxonomy
        self._exemplars = taxonomy.ids.get("exemplar")
        self._by_class = _rows_by_class(images, taxonomy)
        self._rows: dict[str, int] = {}
        self._labels: dict[int, str] = {}

    def row(self, label: str) -> int:
        """The taxonomy's row for one of the export's labels."""
        if label not in self._rows:
            row = self._find(label)
            other = self._labels.setdefault(row, label)
            if folded(other) != folded(label):
                raise InputError(
                    f"{other!r} and {label!r} were two items, and both would now be "
                    f"{self._taxonomy.basic[row]!r}. Restore the taxonomy's names and folders."
                )
            self._rows[label] = row
        return self._rows[label]

    def _find(self, label: str) -> int:
        taxonomy, image = self._taxonomy, self._images.get(folded(label), "")
        row = self._by_class.get(_class(image, self._by_class))
        if row is None and (name := taxonomy.match(label)):
            row = taxonomy.basic.index(name)
        if row is None:
            row = self._by_file_name(image)
        if row is None:
            raise InputError(
                f"{label!r} is not a known item.{suggestion(label, taxonomy.basic)} If you renamed "
                "it, keep its folder's name, and give that in the taxonomy's column 'folder'."
            )
        # Models are scored on the taxonomy's exemplars, as the images that participants saw.
        if image and self._exemplars and not names_image(self._exemplars[row], image):
            raise InputError(
                f"It is from an export that showed {image!r} for {label!r}, and the taxonomy's "
                f"exemplar is {self._exemplars[row]!r}. Leave out those answers, or restore the "
                "exemplar. To pool answers about different pictures, remove the column."
            )
        return row

    def _by_file_name(self, image: str) -> int | None:
        """The row whose exemplar has this file name, if it is unique in export and taxonomy."""
        name = PurePosixPath(image).name
        then = [seen for seen in self._images.values() if names_image(name, seen)]
        now = [row for row, one in enumerate(self._exemplars or ()) if names_image(one, image)]
        return now[0] if len(then) == len(now) == 1 else None


def _rows_by_class(images: Mapping[str, str], taxonomy: Taxonomy) -> dict[str, int]:
    """Each class id's row, from the column that names the images' folders. Empty for `basic`."""
    columns = [ids for name, ids in taxonomy.ids.items() if name != "exemplar"]
    tables = [{folded(id_): row for row, id_ in enumerate(ids) if id_} for ids in columns]
    by_name = {folded(name): row for row, name in enumerate(taxonomy.basic)}
    best = max(
        (*tables, by_name),
        key=lambda table: sum(bool(_class(seen, table)) for seen in images.values()),
    )
    return {} if best is by_name else best


def _class(image: str, known: Mapping[str, int]) -> str:
    """The innermost of the image's folders that is `known`, or else an empty name."""
    folders = (folded(str(folder)) for folder in PurePosixPath(image).parents)
    return next((folder for folder in folders if folder in known), "")
