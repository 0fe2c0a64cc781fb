"""Deciding which files hold a source's pictures. It needs no download, password or network."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import class_folders
from labels_matter.images.sources.source import Source, check_classes
from labels_matter.images.sources.toy_classes import toy_classes
from labels_matter.images.sources.trees import list_tree
from labels_matter.io.assets import Asset, Finder
from labels_matter.io.spreadsheets import without_point
from labels_matter.study import addresses
from labels_matter.study.base import Location
from labels_matter.study.digests import digest
from labels_matter.study.images import ImageSource
from labels_matter.study.taxonomy import Taxonomy

# The official address, the taxonomy's column of ids, and about how many classes of what size.
_KINDS = {
    "ilsvrc2012": (addresses.ILSVRC2012, "wnid", 1000, 1300),
    "imagenet_classes": (addresses.IMAGENET_CLASSES, "wnid", 1000, 1500),
    "tiny_imagenet": (addresses.TINY_IMAGENET, "wnid", 200, 500),
    "things": (addresses.THINGS_IMAGES, "things_id", 1854, 15),
    "things_cc0": (addresses.THINGS_CC0, "things_id", 1854, 1),
    "images_92": (addresses.IMAGES_92, "", 92, 1),
    "folder": (Location(""), "folder", 0, 0),
}


def plan_source(settings: ImageSource, taxonomy: Taxonomy | None, finder: Finder) -> Source:
    """The pictures of the taxonomy's categories; with None, of every class that the source has."""
    kind, part = settings.kind, settings.part
    if kind == "toy":
        return _toy(settings, taxonomy)
    official, _, classes, per_class = _KINDS[kind]
    location = settings.location or official
    categories = None if taxonomy is None else _class_ids(settings, taxonomy)
    expected = (len(categories) if categories else classes) * per_class
    path = finder.local(location)
    if path and path.is_dir() and kind != "images_92":
        if kind == "folder" and categories:
            categories = _as_folders(categories, path)
        files = _files(settings, path, categories)
        assets = [Asset(path, finder.fingerprint(files))]
        if not any(file.suffix == ".tar" for file in files.values()):
            expected = len(files)
    elif kind == "folder" or (kind == "imagenet_classes" and path):
        raise InputError(f"{path} is a file, and the kind {kind} needs a folder.")
    elif kind == "imagenet_classes":
        if categories is None:
            raise InputError("The kind imagenet_classes needs a taxonomy or a local folder.")
        tars = (Location(f"{location.rstrip('/')}/{quote(wnid)}.tar") for wnid in categories)
        assets = [_with_terms(settings, finder.find(tar)) for tar in tars]
    else:
        assets = [_with_terms(settings, finder.find(location, settings.checksum))]
    contents = [asset.fingerprint for asset in assets]
    if len(assets) > 1:
        contents = [content for _, content in sorted(zip(categories or (), contents, strict=True))]
    fingerprint = digest(kind, part, categories and sorted(categories), contents)
    return Source(kind, tuple(assets), categories, fingerprint, expected, part)


def _toy(settings: ImageSource, taxonomy: Taxonomy | None) -> Source:
    if taxonomy is None:
        raise InputError("The kind toy draws a taxonomy's categories, so it cannot be used here.")
    ids = tuple(toy.id for toy in toy_classes(taxonomy.levels))
    part, per_class = settings.part, settings.per_class
    fingerprint = digest("toy", part, sorted(ids), per_class)
    return Source("toy", (), ids, fingerprint, len(ids) * per_class, part, per_class)


def _class_ids(settings: ImageSource, taxonomy: Taxonomy) -> tuple[str, ...]:
    if settings.kind == "images_92":
        raise InputError("The kind images_92 has no classes. It serves for `rsa` only.")
    usual = _KINDS[settings.kind][1]
    column = settings.column or (
        "basic" if usual == "folder" and usual not in taxonomy.ids else usual
    )
    ids = taxonomy.column(column)
    uses = Counter(ids)
    faulty = [b for b, id_ in zip(taxonomy.basic, ids, strict=True) if not id_ or uses[id_] > 1]
    if faulty:
        raise InputError(
            f"Each category needs its own id in the taxonomy's column {column!r}. It is empty or "
            f"shared for {', '.join(faulty)}."
        )
    return ids


def _as_folders(ids: tuple[str, ...], root: Path) -> tuple[str, ...]:
    """A folder called 1.0 is found by the id 1, and the reverse: spreadsheets mix them up."""
    if not any(without_point(id_).isdecimal() for id_ in ids):
        return ids
    names = sorted(path.rpartition("/")[2] for path in class_folders(root))
    pointless = {without_point(name): name for name in names}
    return tuple(id_ if id_ in names else pointless.get(without_point(id_), id_) for id_ in ids)


def _files(settings: ImageSource, root: Path, ids: tuple[str, ...] | None) -> dict[str, Path]:
    listing = list_tree(settings.kind, root, ids, settings.part)
    check_classes(str(root), ids, {category for category, files in listing.items() if files})
    return {image: file for files in listing.values() for image, file in files.items()}


def _with_terms(settings: ImageSource, asset: Asset) -> Asset:
    """Hold back a download with terms, unless the study itself names the address."""
    if settings.location or not asset.url:
        return asset
    if settings.kind == "things":
        variable = addresses.THINGS_PASSWORD_VARIABLE
        terms = (
            f"Read THINGS' terms at {addresses.THINGS_TERMS}. If you accept them, put the password "
            f"given there in the environment variable {variable}, and run again to download 5 GB."
        )
        return replace(asset, terms=terms, unlocked_by=variable)
    if settings.kind in ("ilsvrc2012", "imagenet_classes"):
        terms = (
            f"Accept ImageNet's terms at {addresses.IMAGENET_TERMS}. Then set the source's "
            "`location` to a copy (clusters often have one, unpacked as train/<wnid>/), or to "
            f"{_KINDS[settings.kind][0]} to have it downloaded."
        )
        return replace(asset, terms=terms)
    return asset
