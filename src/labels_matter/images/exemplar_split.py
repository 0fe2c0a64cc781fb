"""A split that holds the taxonomy's exemplars out of training, wherever their hashes put them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from labels_matter.images.exemplars import find_named, images_named
from labels_matter.images.selection import ImageSet, Selection
from labels_matter.study.taxonomy import Taxonomy


@dataclass(frozen=True)
class ExemplarSplit(Selection):
    """An exemplar outside the test set changes places with its category's last test image.

    Every other image stays in its part. `exemplars` is by basic category.
    """

    exemplars: Mapping[str, str] = field(default_factory=dict)

    def open(self) -> ImageSet:
        # Imported here because the Snakefile makes selections at every parse.
        import numpy as np

        whole, test = (Selection.open(replace(self, part=part)) for part in ("all", "test"))
        tested = {name: test.rows[test.basic == name] for name in self.exemplars}
        # Where an exemplar's name fits several images, those already in the test set are preferred.
        candidates = []
        for name, exemplar in self.exemplars.items():
            rows = whole.rows[whole.basic == name]
            named = rows[images_named(exemplar, whole.image[rows].tolist())]
            candidates += np.intersect1d(named, tested[name]).tolist() or rows.tolist()
        images, basic = whole.image[candidates].tolist(), whole.basic[candidates].tolist()
        found = find_named(self.exemplars, images, basic, "images")
        in_place_of = whole.rows.copy()
        for rows, row in zip(tested.values(), (candidates[index] for index in found), strict=True):
            if row not in rows:
                in_place_of[[row, rows[-1]]] = rows[-1], row
        rows = np.sort(in_place_of[super().open().rows])
        return ImageSet(whole.store, rows, whole.image[rows], whole.basic[rows])


def holding_out_exemplars(selection: Selection, taxonomy: Taxonomy) -> Selection:
    """`selection` itself, unless its test set is a share of the source and there are exemplars."""
    if not selection.test_share or "exemplar" not in taxonomy.ids:
        return selection
    exemplars = dict(sorted(zip(taxonomy.basic, taxonomy.ids["exemplar"], strict=True)))
    return ExemplarSplit(**vars(selection), exemplars=exemplars)
