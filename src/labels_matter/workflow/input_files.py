"""The files other than pictures that a study reads: word vectors, SPoSE and people's data."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import is_hidden
from labels_matter.io.assets import Asset, Finder
from labels_matter.study.addresses import THINGS_CONCEPTS, TOY, published
from labels_matter.study.base import Location
from labels_matter.study.digests import digest
from labels_matter.study.judgments import JudgmentsFile
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy
from labels_matter.workflow.layout import Layout


@dataclass(frozen=True)
class LabelVectors:
    """The word vectors of some labels: where they come from, and where they are kept."""

    asset: Asset
    labels: tuple[str, ...]
    path: Path


@dataclass
class InputFiles:
    """Finds each file once, and remembers in `found` all that were asked for."""

    study: Study
    taxonomy: Taxonomy
    finder: Finder
    layout: Layout
    found: dict[Location, Asset] = field(default_factory=dict)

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

    def vectors(self, level: str, location: Location | None = None) -> LabelVectors:
        location = location or self.study.word_vectors
        if location == TOY:
            asset = Asset(self.toy_vectors, digest(self.taxonomy.levels))
        else:
            asset = self.find(location)
        labels = self.taxonomy.by_name().names(level)
        return LabelVectors(
            asset, labels, self.layout.prepared(f"vectors/{digest(asset, labels)}.h5")
        )

    def awaited(self, *assets: Asset) -> list[Path]:
        """The paths of those that a rule must make first. The rest count by their fingerprints."""
        return [asset.path for asset in assets if asset.url or asset.path == self.toy_vectors]
