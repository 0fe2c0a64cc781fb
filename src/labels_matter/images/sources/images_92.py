"""The image source `images_92`, from the MATLAB file of Kriegeskorte et al. (2008)."""

from functools import partial
from typing import Literal

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Entry, Source
from labels_matter.images.sources.stored import Checksum, Stored
from labels_matter.io.assets import Finder
from labels_matter.study.addresses import FILES_92, Published
from labels_matter.study.base import Location
from labels_matter.study.taxonomy import Taxonomy

_FILE = "Kriegeskorte_Neuron2008_supplementalData.mat"


class Images92(Stored):
    """The MATLAB file of the 92-image set. It has no classes, and serves for `rsa` only."""

    title = "the 92-image set"
    address = Location(FILES_92 + _FILE)
    published = Published(
        (_FILE,), "sha256:06f21214399a5d43dc264eed19a7f4b8daf11c8622a59eec3e106064ce5e3504"
    )

    kind: Literal["images_92"] = "images_92"
    checksum: Checksum = None

    def plan(self, taxonomy: Taxonomy | None, finder: Finder) -> Source:
        if taxonomy is not None:
            raise InputError("The kind images_92 has no classes. It serves for `rsa` only.")
        return Source(self, (self.find(finder, self.checksum),), None, (1,) * 92)

    def entries(self, source: Source) -> list[Entry]:
        from labels_matter.images.decoding import encode
        from labels_matter.io.matlab import item_ids, read_variables

        images = read_variables(source.assets[0].path).get("stimuli_92objs.image")
        if images is None:
            raise InputError(f"{source.place} is not the expected MATLAB file: it has no pictures.")
        return [
            Entry(item, item, partial(encode, pixels, "PNG"))
            for item, pixels in zip(item_ids(len(images)), images, strict=True)
        ]
