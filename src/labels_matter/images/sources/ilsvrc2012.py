"""The image source `ilsvrc2012`: the training images of the paper."""

from pathlib import Path
from typing import Literal

from labels_matter.images.sources.imagenet import ImageNet, imagenet_terms
from labels_matter.images.sources.source import Categories, Entry
from labels_matter.images.sources.stored import Archive
from labels_matter.images.sources.tars import nested_entries
from labels_matter.study.addresses import Published
from labels_matter.study.base import Location


class Ilsvrc2012(ImageNet, Archive):
    """ImageNet's tar of class tars, an unpacked tree, or a folder of class tars. By `wnid`."""

    title = "ILSVRC2012"
    address = Location("https://image-net.org/data/ILSVRC/2012/ILSVRC2012_img_train.tar")
    published = Published(
        ("ILSVRC2012_img_train.tar", "ILSVRC2012_img_train", "ILSVRC2012"),
        "md5:1d675b47d978889d74fa0da5fadfb00e",
    )
    terms = imagenet_terms(address)
    images_per_class = 1300

    kind: Literal["ilsvrc2012"] = "ilsvrc2012"

    def list_archive(self, path: Path, categories: Categories) -> list[Entry]:
        return nested_entries(path, categories)
