"""The files other than pictures that a study reads: vectors, weights and people's data."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labels_matter.common.errors import InputError
from labels_matter.common.runs import SPOSE
from labels_matter.images.sources.source import is_hidden
from labels_matter.io.assets import Asset, Finder
from labels_matter.study.addresses import STUDYS_SPOSE, THINGS_CONCEPTS, TOY, published
from labels_matter.study.base import Location
from labels_matter.study.digests import digest
from labels_matter.study.judgments import JudgmentsFile
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import BASIC, Taxonomy
from labels_matter.workflow.image_sets import PlannedImages
from labels_matter.workflow.layout import Layout


@dataclass(frozen=True)
class Preparation:
    """A job that reads and checks an input.

    `rule` is also its script's name, and `setting` is the key that its mistakes are told under.
    It reads `assets`, and the files that other jobs make and that are listed in `after`.
    """

    rule: str
    setting: str
    output: Path
    arguments: dict[str, Any]
    assets: Sequence[Asset] = ()
    after: Sequence[Path] = ()
    needs_torch: bool = False


@dataclass
class InputFiles:
    """Finds each file once, and remembers in `found` all that were asked for.

    Encoders and objectives ask it for what they need, and `prepared` lists the jobs that make it.
    `written` is the taxonomy as its file has it, and `taxonomy` has the generated levels too.
    """

    study: Study
    written: Taxonomy
    taxonomy: Taxonomy
    finder: Finder
    layout: Layout
    images: Mapping[str, PlannedImages] = field(default_factory=dict)
    found: dict[Location, Asset] = field(default_factory=dict)
    prepared: dict[Path, Preparation] = field(default_factory=dict)

    @property
    def toy_vectors(self) -> Path:
        return self.layout.prepared("toy_vectors.bin")

    def find(self, location: Location) -> Asset:
        if location not in self.found:
            self.found[location] = self.finder.find(location)
        return self.found[location]

    def judgments(self, settings: JudgmentsFile) -> Asset:
        """A file of judgments, or the folder of an experiment's files."""
        if settings.file not in self.found:
            folder = self.finder.local(settings.file)
            if folder and folder.is_dir():
                within = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
                files = {str(p): folder / p for p in within if not any(map(is_hidden, p.parts))}
                self.found[settings.file] = Asset(folder, self.finder.fingerprint(files))
        return self.find(settings.file)

    def judgment_assets(self, settings: JudgmentsFile) -> list[Asset]:
        """The judgments and, if they may name THINGS' concepts, the list of those."""
        listed = [self.study.things_concepts] if self._may_be_things(settings) else []
        return [self.judgments(settings), *map(self.find, listed)]

    def _may_be_things(self, settings: JudgmentsFile) -> bool:
        if settings not in self.study.judgments:  # so they are the benchmark's
            return True
        if settings.format:
            return settings.needs_concepts
        asset, concepts = self.judgments(settings), self.study.things_concepts
        if asset.url:
            # Its content is not known yet. A list that is here, or that the study names, is free.
            is_free = concepts != THINGS_CONCEPTS or self.finder.local(concepts) is not None
            return settings.needs_concepts or is_free
        if not settings.needs_concepts:
            return False
        from labels_matter.behaviour.read import is_things  # slow to import, and seldom needed

        with suppress(InputError):  # which reading the file reports
            return is_things(asset.path, settings)
        return False

    def changeable(self) -> list[Asset]:
        """The downloads from addresses of the user's own, whose content nothing fixes."""
        return [a for address, a in self.found.items() if a.url and not published(address)]

    def word_table(self, location: Location | None = None) -> Asset:
        location = location or self.study.word_vectors
        if location == TOY:
            return Asset(self.toy_vectors, digest(self.written.levels))
        return self.find(location)

    def word_vectors(
        self, level: str, location: Location | None, output: Path | None = None
    ) -> Path:
        """A feature file of the level's labels' word vectors."""
        asset, labels = self.word_table(location), self.taxonomy.names(level)
        output = output or self.layout.prepared(f"vectors/{digest(asset, labels)}.h5")
        given = {"asset": asset, "labels": labels}
        return self._add(Preparation("label_vectors", "word_vectors", output, given, [asset]))

    def category_vectors(self, table: Location, level: str) -> Path:
        """A feature file of the level's labels' vectors, from a table of the categories'."""
        assets = [] if table == STUDYS_SPOSE else [self.find(table)]
        after = [] if assets else [self.layout.features(SPOSE, "categories")]
        levels = {name: self.taxonomy.column(name) for name in (BASIC, level)}
        taxonomy = Taxonomy(self.taxonomy.basic, levels, self.taxonomy.ids if assets else {})
        output = self.layout.prepared(f"vectors/{digest(assets, level, levels)}.h5")
        given = {
            "path": after[0] if after else assets[0].path,
            "taxonomy": taxonomy,
            "level": level,
        }
        return self._add(Preparation("category_vectors", "table", output, given, assets, after))

    def picture_labels(self, table: Location, level: str | None) -> Path:
        """A feature file of each label's probability for every training and validation image."""
        asset, classes = self.find(table), self.taxonomy.names(level) if level else None
        output = self.layout.prepared(f"labels/{digest(asset, classes)}.h5")
        if sets := [self.images[k].selection for k in ("train", "validation") if k in self.images]:
            given = {"path": asset.path, "sets": sets, "classes": classes}
            after = [sets[0].store]
            self._add(
                Preparation("picture_labels", "picture_labels", output, given, [asset], after)
            )
        return output

    def timm_weights(self, model: str, own: Location | None, size: int | None) -> Path:
        """The published weights, which are downloaded, or else a checked copy of the user's."""
        if own is None:
            return self.study.cache_dir / "pretrained" / f"{model}.pt"
        asset = self.find(own)
        output = self.layout.prepared(f"weights/{digest(asset, model, size)}.pt")
        given = {"model": model, "size": size, "path": asset.path}
        job = Preparation("import_weights", "weights", output, given, [asset], needs_torch=True)
        return self._add(job)

    def features(self, folder: Location, images: str) -> Asset:
        """The one file in someone's folder of features that is named after a set of images."""
        path = self.finder.local(folder)
        if not (path and path.is_dir()):
            raise InputError(f"{folder.file_name} should be a folder on this machine.")
        named = [file for file in path.iterdir() if file.stem.lower() == images.lower()]
        if len(named) != 1:
            raise InputError(
                f"{path} needs one file called {images}.h5 or {images}.csv, with a vector for each "
                f"of the study's {images} pictures. It has {len(named)}."
            )
        return self.find(Location(named[0].absolute()))

    def _add(self, job: Preparation) -> Path:
        self.prepared.setdefault(job.output, job)
        return job.output

    def awaited(self, *assets: Asset) -> list[Path]:
        """The paths of those that a rule must make first. The rest count by their fingerprints."""
        return [asset.path for asset in assets if asset.url or asset.path == self.toy_vectors]
