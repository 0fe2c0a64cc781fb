"""The image source `imagenet_classes`: a later release, of which single classes are downloaded."""

from typing import Literal
from urllib.parse import quote

from labels_matter.common.errors import InputError
from labels_matter.images.sources.imagenet import ImageNet, imagenet_terms
from labels_matter.images.sources.source import Categories, Entry, Source
from labels_matter.images.sources.tars import class_entries
from labels_matter.io.assets import Asset, Finder
from labels_matter.study.addresses import Published
from labels_matter.study.base import Location


class ImageNetClasses(ImageNet):
    """A folder or an address that holds a `<wnid>.tar` for each class. By `wnid`."""

    title = "a later release of ImageNet"
    address = Location("https://image-net.org/data/winter21_whole/")
    terms = imagenet_terms(address)
    needs_taxonomy = True
    images_per_class = 1500

    kind: Literal["imagenet_classes"] = "imagenet_classes"

    def archives(self, categories: Categories, finder: Finder) -> tuple[Asset, ...]:
        if self.local(finder):
            return super().archives(categories, finder)
        if categories is None:
            raise InputError(f"The kind {self.kind} needs a taxonomy or a local folder.")
        return tuple(self._class_tar(wnid, finder) for wnid in sorted(categories))

    def entries(self, source: Source) -> list[Entry]:
        if source.assets[0].path.is_dir():
            return super().entries(source)
        tars = zip(source.assets, sorted(source.categories or ()), strict=True)
        return [entry for tar, wnid in tars for entry in class_entries(tar.path, wnid)]

    def _class_tar(self, wnid: str, finder: Finder) -> Asset:
        name = f"{quote(wnid, safe='')}.tar"
        tar = Location(f"{(self.location or self.address).rstrip('/')}/{name}")
        known = Published((name,)) if tar == self.address + name else None
        return self.with_terms(finder.find(tar, known=known))
