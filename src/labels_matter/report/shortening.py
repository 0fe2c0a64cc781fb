"""Shortening labels so that those which differ still do."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile

LONGEST = 34


def shortened(labels: Iterable[str], longest: int = LONGEST) -> list[str]:
    """Each label in at most `longest` characters. Pass together all that a figure shows.

    A label loses its middle, unless that is where it differs from another. If that still leaves
    two alike, they are numbered in their order.
    """
    labels = list(labels)
    short = {label: _ends(label, longest) for label in labels}
    for alike in _clashes(short):
        for label in alike:
            if len(label) > longest:
                shared = max(_shared(label, one) for one in alike if one != label)
                short[label] = _around(label, shared, longest)
    taken = Counter(short.values())
    for alike in _clashes(short):
        number = 0
        for label in alike:
            while len(label) > longest and taken[short[label]]:
                number += 1
                short[label] = f"{_ends(label, longest - len(str(number)) - 1)}#{number}"
            taken[short[label]] += 1
    return [short[label] for label in labels]


def _clashes(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label, shown in short.items():
        groups[shown].append(label)
    return [alike for alike in groups.values() if len(alike) > 1]


def _shared(first: str, second: str) -> int:
    """The length of their common start."""
    return len(list(takewhile(bool, map(str.__eq__, first, second))))


def _ends(label: str, longest: int) -> str:
    if len(label) <= longest:
        return label
    tail = longest // 2
    return f"{label[: max(0, longest - tail - 1)]}…{label[len(label) - tail :]}"


def _around(label: str, place: int, longest: int) -> str:
    """The label's start, and as much as fits from the word at `place` on."""
    head = longest // 3
    earliest = max(0, place - longest // 4)
    start = max(earliest, *(label.rfind(mark, earliest, place) + 1 for mark in " _-"))
    text = label if start <= head else f"{label[:head]}…{label[start:]}"
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
