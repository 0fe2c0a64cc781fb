"""What a measure is. The kinds are in kinds/, and are registered in study/kinds.py."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from labels_matter.measures.scales import Scale
from labels_matter.study.base import Kind
from labels_matter.study.digests import paths_in

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.axes import Axes

    from labels_matter.analysis.score_sets import ScoreSet
    from labels_matter.analysis.storage import TableWriter
    from labels_matter.common.runs import Run, RunFiles
    from labels_matter.io.features import Features
    from labels_matter.study.taxonomy import Taxonomy
    from labels_matter.workflow.layout import Layout
    from labels_matter.workflow.plan import Plan


Sets = Mapping[str, "Features"]  # One run's features, by their set of images.
Kept = Mapping[str, "np.ndarray"]
Runs = Mapping["Run", Kept]


def of_each(runs: Runs, key: str) -> dict[Run, np.ndarray]:
    return {run: kept[key] for run, kept in runs.items() if key in kept}


class Sweep(Protocol):
    """A measure in two parts, so that the features of layers and epochs need not be stored."""

    def of_run(self, sets: Sets) -> Kept:
        """The little that is kept of one run's features."""

    def across(self, runs: Runs) -> Iterable[ScoreSet]: ...


class Measure(Kind):
    """Something measured on every model. Its rule and its table are named by its kind."""

    title: ClassVar[str]
    # Whether its table comes with sampling errors, and so gets intervals and contrasts.
    sampled: ClassVar[bool] = True
    # Its further tables, with sampling errors and without, and its files of verdicts.
    more_sampled: ClassVar[tuple[str, ...]] = ()
    more_tables: ClassVar[tuple[str, ...]] = ()
    verdict_files: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def inputs(self, plan: Plan) -> Any:
        """All that `tabulate` needs of a study, or None if it cannot be measured there.

        Every path within it becomes an input of the rule, and the rest is in the rule's stamp.
        """

    @abstractmethod
    def tabulate(self, given: Any, layout: Layout) -> None:
        """Write each of its `outputs`."""

    def sweep_inputs(self, plan: Plan) -> Any:
        """What `sweep` needs of a study, or None if it is not taken at layers and epochs."""
        return None

    def sweep(self, given: Any) -> Sweep:
        raise NotImplementedError

    def minutes_a_run(self, given: Any) -> float:
        """What its job asks a cluster for."""
        return 0.25

    @property
    def sampled_tables(self) -> tuple[str, ...]:
        return (self.kind, *self.more_sampled) if self.sampled else ()

    @property
    def tables(self) -> tuple[str, ...]:
        return self.kind, *self.more_sampled, *self.more_tables

    def files(self, given: Any) -> list[Path]:
        return paths_in(given)

    def outputs(self, layout: Layout) -> list[Path]:
        return [
            *map(layout.table, self.tables),
            *map(layout.sampling, self.sampled_tables),
            *map(layout.work, self.verdict_files),
        ]

    def writer(self, layout: Layout, table: str = "") -> TableWriter:
        """For its main table, unless another is named."""
        from labels_matter.analysis.storage import TableWriter

        return TableWriter(layout, table or self.kind)


class FeatureFiles(NamedTuple):
    train: RunFiles
    test: RunFiles
    taxonomy: Taxonomy


class ImageMeasure(Measure):
    """A measure with a value for each test image, which a study names under `measures`.

    A kind gives only its `values` and their `scales`. The rest follows: the table, intervals,
    contrasts, and its place in the report, with a figure.
    """

    scales: ClassVar[Mapping[str, Scale]]

    @abstractmethod
    def values(
        self, train: Features, test: Features, taxonomy: Taxonomy
    ) -> Mapping[str, np.ndarray]:
        """By metric, a value for each row of `test`. Higher is better."""

    def draw(self, axes: Axes, metric: str, taxonomy: Taxonomy) -> None:
        """Add to a metric's panel of the figure, which has a dot for each model."""

    def inputs(self, plan: Plan) -> FeatureFiles:
        return FeatureFiles(plan.features("train"), plan.features("test"), plan.taxonomy)

    def tabulate(self, given: FeatureFiles, layout: Layout) -> None:
        from labels_matter.analysis.image_means import tabulate_image_means

        tabulate_image_means(self, given, self.writer(layout))

    def sweep_inputs(self, plan: Plan) -> Taxonomy:
        return plan.taxonomy

    def sweep(self, given: Taxonomy) -> Sweep:
        from labels_matter.analysis.image_means import OfImages

        return OfImages(self, given)


def take_measure(measure: Measure, given: Any, layout: Layout) -> None:
    measure.tabulate(given, layout)
