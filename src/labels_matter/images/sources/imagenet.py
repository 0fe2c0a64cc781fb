"""What ImageNet's releases share: their terms, and a folder or a tar for each class."""

from pathlib import Path

from labels_matter.images.sources.folders import Listing, class_names, images_in, inside
from labels_matter.images.sources.source import Categories
from labels_matter.images.sources.stored import Labelled


def imagenet_terms(address: str) -> str:
    return (
        "Accept ImageNet's terms at https://image-net.org/download. Then set the source's "
        "`location` to a copy (clusters often have one, unpacked as train/<wnid>/), or to "
        f"{address} to have it downloaded."
    )


class ImageNet(Labelled):
    is_imagenet = True
    usual_column = "wnid"
    classes = 1000

    def list_folder(self, root: Path, categories: Categories) -> Listing:
        # The other classes' folders are never opened: they hold a million files.
        root = inside(root, "train")
        listing: Listing = {}
        for wnid in categories or class_names(root):
            if (root / wnid).is_dir():
                listing[wnid] = images_in(root / wnid, wnid)
            elif (tar := root / f"{wnid}.tar").is_file():
                listing[wnid] = {tar.name: tar}
        return listing
