"""Listing the images in `category/` or `group/category/` folders."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from labels_matter.common.errors import InputError, suggestion
from labels_matter.images.sources.source import image_id, is_hidden, is_image
from labels_matter.study.taxonomy import folded

# category -> image id -> file
Listing = dict[str, dict[str, Path]]


def list_folder(root: Path, categories: Sequence[str] | None) -> Listing:
    """The images of `categories`, each named by its folder or by `group/category`.

    With None, every folder that holds images is a category. If no folder does, each image
    in `root` is its own, named by its file's stem.
    """
    if categories is not None:
        return {c: images_in(folder, c) for c, folder in _matched(root, categories).items()}
    by_name = defaultdict(list)
    for path in class_folders(root):
        by_name[path.rpartition("/")[2]].append(path)
    listing = {}
    for name, paths in by_name.items():
        for path in paths:
            category = unicodedata.normalize("NFC", name if len(paths) == 1 else path)
            listing[category] = images_in(root / path, category)
    return listing or _loose_images(root)


def class_folders(root: Path) -> list[str]:
    """The relative paths, `category` or `group/category`, of the folders that hold images."""
    found = []
    for top in _subfolders(root):
        inner = [root / top / name for name in _subfolders(root / top)]
        if any(is_image(entry.name) and not entry.is_dir() for entry in _visible(root / top)):
            found.append(top)
        else:
            found += [f"{top}/{folder.name}" for folder in inner if next(walk(folder), None)]
    return found


def class_names(root: Path) -> set[str]:
    """The names of the folders and tars in `root`, found without opening any."""
    return {path.name.removesuffix(".tar") for path in root.glob("*") if not is_hidden(path.name)}


def inside(root: Path, name: str) -> Path:
    """The folder `name` in `root`, or else `root`: an archive may be unpacked either way."""
    return root / name if (root / name).is_dir() else root


def images_in(folder: Path, category: str) -> dict[str, Path]:
    """Every image in and below a class's folder, by image id."""
    names = list(walk(folder))
    images = {image_id(category, name): folder / name for name in names}
    if len(images) < len(names):
        raise InputError(f"{folder} has files whose names differ only in their Unicode form.")
    return images


def _matched(root: Path, categories: Sequence[str]) -> dict[str, Path]:
    tops = _subfolders(root)
    paths = tops + [f"{top}/{name}" for top in tops for name in _subfolders(root / top)]
    by_name = defaultdict(set)
    for path in paths:
        for name in (path, path.rpartition("/")[2]):
            by_name[folded(name)].add(path)
    matched, problems = {}, []
    for category in categories:
        alike = by_name.get(folded(category), set())
        # A group may share its name with one of its categories.
        alike = alike - {path.rpartition("/")[0] for path in alike}
        found = {path for path in alike if f"/{path}".endswith(f"/{category}")} or alike
        if len(found) == 1:
            matched[category] = found.pop()
        elif found:
            problems.append(
                f"{category!r} could be {' or '.join(sorted(found))}. Say which in the "
                "taxonomy's `folder` column."
            )
        else:
            names = (path.rpartition("/")[2] for path in paths)
            problems.append(f"{category!r} has no folder.{suggestion(category, names)}")
    owner: dict[str, str] = {}
    for category, path in sorted(matched.items(), key=lambda item: item[1]):
        if other := owner.get(path) or owner.get(path.rpartition("/")[0]):
            problems.append(f"{category!r} and {other!r} would share the pictures in {path}.")
        owner[path] = category
    if problems:
        raise InputError(f"In {root}:\n  " + "\n  ".join(problems))
    return {category: root / path for category, path in matched.items()}


def _loose_images(root: Path) -> Listing:
    listing: Listing = {}
    for name in walk(root):
        stem = unicodedata.normalize("NFC", Path(name).stem)
        if stem in listing:
            raise InputError(f"{root} has two pictures called {stem!r}.")
        listing[stem] = {stem: root / name}
    return listing


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if not is_hidden(entry.name)]
    except OSError as error:
        raise InputError(f"{folder} cannot be listed: {error.strerror}.") from error


def _subfolders(folder: Path) -> list[str]:
    return sorted(entry.name for entry in _visible(folder) if entry.is_dir())


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[str]:
    real = folder.resolve()
    if real in above:
        raise InputError(f"{folder} is a link to a folder that contains it.")
    for entry in _visible(folder):
        if entry.is_dir():
            inner = walk(folder / entry.name, above | {real})
            yield from (f"{entry.name}/{name}" for name in inner)
        elif is_image(entry.name):
            yield entry.name
