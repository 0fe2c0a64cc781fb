"""Setting some judgments aside for a search to choose by, so that the rest can judge its choice."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from labels_matter.behaviour.judgments import Judgments, load_judgments, save_judgments
from labels_matter.common.errors import InputError


def decides(judgments: Judgments, share: float) -> np.ndarray:
    """A mask that depends on the three items' names alone, so a triplet's repeats stay together."""
    digests = b"".join(hashlib.sha256(item.encode()).digest()[:8] for item in judgments.items)
    # The sum wraps around, and so is uniform, and independent between any two triplets.
    sums = np.frombuffer(digests, "<u8")[judgments.triplets].sum(axis=1, dtype=np.uint64)
    mixed = (sums ^ sums >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed / 2.0**64 < share


def split_judgments(*, whole: Path, share: float, deciding: bool, output: Path) -> None:
    judgments = load_judgments(whole)
    chosen = decides(judgments, share)
    if chosen.all() or (deciding and not chosen.any()):
        raise InputError("There are too few distinct triplets to set some aside for the search.")
    part = judgments.only(chosen if deciding else ~chosen)
    exclusions = {**part.exclusions, "used by the search": int(chosen.sum())}
    save_judgments(part if deciding else replace(part, exclusions=exclusions), output)
