"""The files to read when a source is a folder: listed alike for its fingerprint and its store."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import Listing, list_folder, pictures_in, walk
from labels_matter.images.sources.source import image_id, is_hidden, is_picture
from labels_matter.images.sources.things import concepts_by_name, is_flat, only_wanted

TINY_ANNOTATIONS = "val/val_annotations.txt"


def list_tree(kind: str, root: Path, categories: Sequence[str] | None, part: str) -> Listing:
    """Each category's pictures; for ImageNet, its tar where it has not been unpacked."""
    if kind == "tiny_imagenet":
        return _tiny(_inside(root, "tiny-imagenet-200"), categories, part)
    if kind in ("ilsvrc2012", "imagenet_classes"):
        return _imagenet(_inside(root, "train"), categories)
    if kind in ("things", "things_cc0"):
        return _things(kind, _inside(root, "object_images"), categories)
    return list_folder(root, categories)


def tiny_validation_classes(annotations: bytes) -> dict[str, str]:
    """The class of each of Tiny ImageNet's validation files."""
    rows = (line.split() for line in annotations.decode(errors="replace").splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1}


def _inside(root: Path, name: str) -> Path:
    return root / name if (root / name).is_dir() else root


def _things(kind: str, root: Path, categories: Sequence[str] | None) -> Listing:
    names = [PurePosixPath(name) for name in walk(root)]
    if not is_flat(kind, names):
        return list_folder(root, categories)
    listing: Listing = {}
    for name, concept in only_wanted(concepts_by_name(names), categories).items():
        pictures, image = listing.setdefault(concept, {}), image_id(concept, name.name)
        if pictures.setdefault(image, root / name) != root / name:
            raise InputError(f"{root} has two pictures called {name.name!r}.")
    return listing


def _imagenet(root: Path, categories: Sequence[str] | None) -> Listing:
    # The other classes' folders are never opened: they hold a million files.
    listing: Listing = {}
    for wnid in categories or _classes(root):
        if (root / wnid).is_dir():
            listing[wnid] = pictures_in(root / wnid, wnid)
        elif (tar := root / f"{wnid}.tar").is_file():
            listing[wnid] = {tar.name: tar}
    return listing


def _tiny(root: Path, categories: Sequence[str] | None, part: str) -> Listing:
    if part == "train":
        folders = {c: root / "train" / c / "images" for c in categories or _classes(root / "train")}
        return {c: pictures_in(folder, c) for c, folder in folders.items() if folder.is_dir()}
    if not (root / TINY_ANNOTATIONS).is_file():
        raise InputError(f"{root} is not Tiny ImageNet: it lacks {TINY_ANNOTATIONS}.")
    listing: Listing = {}
    for name, wnid in tiny_validation_classes((root / TINY_ANNOTATIONS).read_bytes()).items():
        if is_picture(name) and (categories is None or wnid in categories):
            listing.setdefault(wnid, {})[image_id(wnid, name)] = root / "val" / "images" / name
    return listing


def _classes(root: Path) -> set[str]:
    return {path.name.removesuffix(".tar") for path in root.glob("*") if not is_hidden(path.name)}
