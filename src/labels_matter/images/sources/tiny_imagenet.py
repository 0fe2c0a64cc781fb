"""The image source `tiny_imagenet`: 200 of ImageNet's classes, at 64 px."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import Listing, class_names, images_in, inside
from labels_matter.images.sources.source import Categories, Entry, image_id, is_image
from labels_matter.images.sources.stored import Archive
from labels_matter.images.sources.zips import Zip
from labels_matter.study.addresses import Published
from labels_matter.study.base import Location

_ANNOTATIONS = "val/val_annotations.txt"


class TinyImageNet(Archive):
    """Tiny ImageNet's zip, or its folder. By `wnid`."""

    title = "Tiny ImageNet"
    address = Location("http://cs231n.stanford.edu/tiny-imagenet-200.zip")
    published = Published(
        ("tiny-imagenet-200.zip", "tiny-imagenet-200"), "md5:90528d7ca1a48142e341f4ef8d21d0de"
    )
    is_imagenet = True
    usual_column = "wnid"
    classes = 200
    images_per_class = 500

    kind: Literal["tiny_imagenet"] = "tiny_imagenet"
    part: Literal["train", "val"] = Field("train", description="Which of its two sets to take.")

    def list_archive(self, path: Path, categories: Categories) -> list[Entry]:
        archive = Zip(path)
        names = archive.members
        if self.part == "train":
            wnids = {n: n.parts[-3] for n in names if n.parts[-4::2] == ("train", "images")}
            return archive.entries(wnids, categories)
        annotations = next((name for name in names if name.match(_ANNOTATIONS)), None)
        wnid_of = _validation_classes(path, archive.read(annotations) if annotations else None)
        wnids = {n: wnid_of[n.name] for n in names if n.name in wnid_of and "val" in n.parts}
        return archive.entries(wnids, categories)

    def list_folder(self, root: Path, categories: Categories) -> Listing:
        root = inside(root, "tiny-imagenet-200")
        if self.part == "train":
            wnids = categories or class_names(root / "train")
            folders = {wnid: root / "train" / wnid / "images" for wnid in wnids}
            return {c: images_in(folder, c) for c, folder in folders.items() if folder.is_dir()}
        file = root / _ANNOTATIONS
        wnid_of = _validation_classes(root, file.read_bytes() if file.is_file() else None)
        listing: Listing = {}
        for name, wnid in wnid_of.items():
            if is_image(name) and (categories is None or wnid in categories):
                listing.setdefault(wnid, {})[image_id(wnid, name)] = root / "val" / "images" / name
        return listing


def _validation_classes(place: Path, annotations: bytes | None) -> dict[str, str]:
    """The class of each validation file."""
    if annotations is None:
        raise InputError(f"{place} is not Tiny ImageNet: it lacks {_ANNOTATIONS}.")
    rows = (line.split() for line in annotations.decode(errors="replace").splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1}
