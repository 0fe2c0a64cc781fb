"""Listing the pictures of any source."""

from collections import Counter
from functools import partial

from labels_matter.common.errors import InputError
from labels_matter.images.sources.images_92 import entries_92
from labels_matter.images.sources.source import Entry, Source, check_classes, read_bytes
from labels_matter.images.sources.tars import class_entries, nested_entries
from labels_matter.images.sources.toy import toy_entries
from labels_matter.images.sources.trees import list_tree
from labels_matter.images.sources.zips import things_entries, tiny_entries


def list_entries(source: Source) -> list[Entry]:
    """The source's pictures, sorted by category and id, without reading any."""
    entries = sorted(_entries(source), key=lambda entry: (entry.category, entry.image))
    check_classes(source.place, source.categories, {entry.category for entry in entries})
    repeated = [image for image, count in Counter(e.image for e in entries).items() if count > 1]
    if repeated:
        raise InputError(f"{source.place} holds more than one {repeated[0]}.")
    return entries


def _entries(source: Source) -> list[Entry]:
    if source.kind == "toy":
        return toy_entries(source.categories or (), source.part, source.per_class)
    path = source.assets[0].path
    wanted = None if source.categories is None else set(source.categories)
    if path.is_dir():
        return _tree_entries(source)
    match source.kind:
        case "imagenet_classes":
            tars = zip(source.assets, source.categories or (), strict=True)
            return [entry for tar, wnid in tars for entry in class_entries(tar.path, wnid)]
        case "ilsvrc2012":
            return nested_entries(path, wanted)
        case "tiny_imagenet":
            return tiny_entries(path, wanted, source.part)
        case "things" | "things_cc0":
            return things_entries(source.kind, path, wanted)
        case _:
            return entries_92(path)


def _tree_entries(source: Source) -> list[Entry]:
    listing = list_tree(source.kind, source.assets[0].path, source.categories, source.part)
    entries = []
    for category, files in listing.items():
        for image, file in files.items():
            if file.suffix == ".tar":
                entries += class_entries(file, category)
            else:
                entries.append(Entry(image, category, partial(read_bytes, file)))
    return entries
