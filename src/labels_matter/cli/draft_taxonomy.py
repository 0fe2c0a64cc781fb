"""Drafting a taxonomy from `category/` or `group/category/` folders."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from labels_matter.common.errors import InputError
from labels_matter.images.sources.folders import class_folders, walk
from labels_matter.io.spreadsheets import tidy, without_point
from labels_matter.study.taxonomy import BASIC, folded

_SETS = {"train", "training", "val", "valid", "validation", "test", "testing"}
# What a spreadsheet takes for a formula, or for the mark of one that failed.
_NOT_TEXT = tuple("=+-@#")


def draft_taxonomy(root: Path) -> dict[str, list[str]]:
    """The columns basic and folder, and superordinate if the folders group the categories."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    folders = class_folders(root)
    for folder in folders:
        inner = sorted({name.partition("/")[0] for name in walk(root / folder) if "/" in name})
        if "/" not in folder and inner[1:]:
            raise InputError(
                f"{root / folder} holds pictures, and also folders of them ({', '.join(inner)}), "
                "so it could be a category or a group. Move the loose pictures elsewhere."
            )
    tops = [folder.partition("/")[0] for folder in folders]
    if sets := sorted({top for top in tops if top.lower() in _SETS and top not in folders}):
        raise InputError(
            f"{root} seems to hold sets of pictures ({', '.join(sets)}), and not groups of "
            "categories. Give the training set's folder, and name another in the study's "
            "images.test. If these are groups, rename them."
        )
    if len(folders) < 2:
        raise InputError(
            f"{root} needs pictures in at least two folders, as category/ or group/category/. "
            f"It has them in {folders[0] if folders else 'none'}."
        )
    groups = list(dict.fromkeys(tops))
    if len(groups) == len(folders):  # as in cat/images/, where the outer folder is the category
        return {BASIC: _told_apart([_label(top) for top in tops]), "folder": folders}
    label = dict(zip(groups, _told_apart([_label(group) for group in groups]), strict=True))
    names = [_label(folder.rpartition("/")[2]) for folder in folders]
    uses = Counter(map(_letters, names))
    basic = [
        name if uses[_letters(name)] == 1 else f"{name} ({label[top]})"
        for name, top in zip(names, tops, strict=True)
    ]
    higher = {"superordinate": [label[top] for top in tops]} if groups[1:] else {}
    return {**higher, BASIC: _told_apart(basic), "folder": folders}


def as_csv(columns: dict[str, list[str]]) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    for row in (tuple(columns), *zip(*columns.values(), strict=True)):
        # After a space a formula is text, and the taxonomy's reader drops the space.
        csv.writer(text, quoting=csv.QUOTE_ALL).writerow(
            f" {cell}" if cell.startswith(_NOT_TEXT) else cell for cell in row
        )
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _label(folder: str) -> str:
    name = tidy(folder)
    return f"[{name}]" if name.startswith(_NOT_TEXT) or folded(name) in ("", BASIC) else name


def _letters(label: str) -> str:
    """Without what the taxonomy's reader takes for a slip of the keyboard."""
    return re.sub(r"[\s_.,;:-]", "", without_point(folded(unicodedata.normalize("NFKC", label))))


def _told_apart(labels: Sequence[str]) -> list[str]:
    taken: dict[str, str] = {}
    for label in labels:
        unique, number = label, 1
        while _letters(unique) in taken:
            number += 1
            unique = f"{label} ({number})"
        taken[_letters(unique)] = unique
    return list(taken.values())
