"""Which of today's categories an export's items are. Labels can change, so pictures decide."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.exemplars import names_image
from labels_matter.study.taxonomy import Taxonomy, folded


class Shown:
    """`pictures` holds the image id that one export showed for each of its labels."""

    def __init__(self, pictures: Mapping[str, str], taxonomy: Taxonomy) -> None:
        self._pictures = {folded(label): picture for label, picture in pictures.items()}
        self._taxonomy = taxonomy
        self._exemplars = taxonomy.ids.get("exemplar")
        self._by_class = _rows_by_class(pictures, taxonomy)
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
        taxonomy, picture = self._taxonomy, self._pictures.get(folded(label), "")
        row = self._by_class.get(_class(picture, self._by_class))
        if row is None and (name := taxonomy.match(label)):
            row = taxonomy.basic.index(name)
        if row is None:
            row = self._by_file_name(picture)
        if row is None:
            raise InputError(
                f"{label!r} is not a known item.{suggestion(label, taxonomy.basic)} If you renamed "
                "it, keep its folder's name, and give that in the taxonomy's column 'folder'."
            )
        # Models are scored on the taxonomy's exemplars, as the pictures that participants saw.
        if picture and self._exemplars and not names_image(self._exemplars[row], picture):
            raise InputError(
                f"It is from an export that showed {picture!r} for {label!r}, and the taxonomy's "
                f"exemplar is {self._exemplars[row]!r}. Leave out those answers, or restore the "
                "exemplar. To pool answers about different pictures, remove the column."
            )
        return row

    def _by_file_name(self, picture: str) -> int | None:
        """For a folder that was renamed too. The file's name must be its alone, then and now."""
        name = PurePosixPath(picture).name
        then = [seen for seen in self._pictures.values() if names_image(name, seen)]
        now = [row for row, one in enumerate(self._exemplars or ()) if names_image(one, picture)]
        return now[0] if len(then) == len(now) == 1 else None


def _rows_by_class(pictures: Mapping[str, str], taxonomy: Taxonomy) -> dict[str, int]:
    """By the column of ids that the pictures' folders are named for, unless that is `basic`."""
    columns = [ids for name, ids in taxonomy.ids.items() if name != "exemplar"]
    tables = [{folded(id_): row for row, id_ in enumerate(ids) if id_} for ids in columns]
    by_name = {folded(name): row for row, name in enumerate(taxonomy.basic)}
    best = max(
        (*tables, by_name),
        key=lambda table: sum(bool(_class(seen, table)) for seen in pictures.values()),
    )
    return {} if best is by_name else best


def _class(picture: str, known: Mapping[str, int]) -> str:
    """The innermost of the picture's folders that is `known`, or else an empty name."""
    folders = (folded(str(folder)) for folder in PurePosixPath(picture).parents)
    return next((folder for folder in folders if folder in known), "")
