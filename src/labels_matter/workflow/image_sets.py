"""The sets of images that a study uses, and the stores that hold them."""

from dataclasses import dataclass
from pathlib import Path

from labels_matter.images.exemplar_split import holding_out_exemplars
from labels_matter.images.selection import Part, Selection, select
from labels_matter.images.sources.source import Source
from labels_matter.io.assets import Finder
from labels_matter.study.digests import digest
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy
from labels_matter.workflow.code import code_digest
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.problems import Problems

THINGS = "things"
PARTS = ("train", "validation", "test")


@dataclass(frozen=True)
class PlannedImages:
    """`leaks` is the table of near-duplicates of training images, where the set needs one."""

    source: Source
    selection: Selection
    side: int
    leaks: Path | None = None

    @property
    def files(self) -> list[Path]:
        return [self.selection.store, *filter(None, [self.leaks])]


def plan_images(
    study: Study,
    taxonomy: Taxonomy,
    finder: Finder,
    layout: Layout,
    problems: Problems,
    scratch: Path | None,
) -> dict[str, PlannedImages]:
    """By name: train, validation, test, and the benchmark's and each RSA set's images.

    Given `scratch`, a store that is not in the cache yet is planned there.
    """
    images = study.images
    sets: dict[str, PlannedImages] = {}

    def store(source: Source) -> Path:
        code = code_digest("labels_matter.images.build_store", source.settings)
        path = finder.cache_dir / "images" / f"{digest(source.fingerprint, images.side, code)}.h5"
        return scratch / path.name if scratch and not path.exists() else path

    def add_part(part: Part, source: Source, leaks: Path | None = None) -> None:
        selection = select(images, part, store(source), source, taxonomy)
        sets[part] = PlannedImages(
            source, holding_out_exemplars(selection, taxonomy), images.side, leaks
        )

    def add_whole(name: str, source: Source, leaks: Path | None = None) -> None:
        sets[name] = PlannedImages(
            source, Selection(store(source), content=source.fingerprint), images.side, leaks
        )

    with problems.under("images.train"):
        source = images.train.plan(taxonomy, finder)
        if not images.test:
            source = source.sparing_exemplars(taxonomy)
        add_part("train", source)
        add_part("validation", source)
        if not images.test:
            add_part("test", source, layout.table("leakage"))
    if images.test:
        with problems.under("images.test"):
            source = images.test.plan(taxonomy, finder).sparing_exemplars(taxonomy)
            add_part("test", source, layout.table("leakage"))
    if study.things_benchmark:
        with problems.under("things_benchmark.images"):
            source = study.things_benchmark.photographs.plan(None, finder)
            add_whole(THINGS, source, layout.table("leakage_things"))
    for one in study.rsa:
        if one.images:
            with problems.under(f"rsa.{one.name}.images"):
                add_whole(one.name, one.images.plan(None, finder))
    return sets
