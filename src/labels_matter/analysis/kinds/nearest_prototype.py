"""How often a test image lies nearest its own category's training prototype."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Literal

from labels_matter.analysis.measure import ImageMeasure
from labels_matter.measures.scales import Scale

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.axes import Axes

    from labels_matter.io.features import Features
    from labels_matter.study.taxonomy import Taxonomy


class NearestPrototype(ImageMeasure):
    """Accuracy at the basic level by the nearest training prototype, which needs no labels."""

    kind: Literal["nearest_prototype"] = "nearest_prototype"
    title = "nearest-prototype accuracy"
    scales: ClassVar = {"accuracy": Scale("proportion", 0, 1)}

    def values(self, train: Features, test: Features, taxonomy: Taxonomy) -> dict[str, np.ndarray]:
        from labels_matter.analysis.items import category_codes
        from labels_matter.measures.category_gains import prototype_credit
        from labels_matter.measures.vectors import group_sums

        sums = group_sums(train.features, category_codes(train, taxonomy), len(taxonomy.basic))
        return {"accuracy": prototype_credit(test.features, category_codes(test, taxonomy), sums)}

    def draw(self, axes: Axes, metric: str, taxonomy: Taxonomy) -> None:
        axes.axvline(1 / len(taxonomy.basic), color="grey", linestyle=":", linewidth=0.7)
