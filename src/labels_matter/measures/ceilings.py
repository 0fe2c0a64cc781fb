"""The credit that rules with no model earn on each judgment: 1, 0, or a share where they tie."""

from typing import NamedTuple

import numpy as np

CHANCE = 1 / 3
# A handful of repeats can all agree, which would pass for a ceiling of 1 with no variance.
LEAST_REPEATS = 30
# Bounds that are this near each other pin the ceiling down.
CLOSE = 0.05
# THINGS' noise-ceiling triplets have more answers than this, and those that recur by chance fewer.
MANY_ANSWERS = 10


class Votes(NamedTuple):
    """Judgments gathered by triplet, whatever the order on the screen.

    `items` and `counts` are distinct triplets × 3. Per judgment, `triplet` is its row there and
    `answer` is the column that it chose.
    """

    items: np.ndarray
    counts: np.ndarray
    triplet: np.ndarray
    answer: np.ndarray

    @property
    def repeated(self) -> np.ndarray:
        """Which judgments are of a triplet that was judged more than once."""
        return self.answers > 1

    @property
    def answers(self) -> np.ndarray:
        """How often each judgment's triplet was judged."""
        return self.counts.sum(axis=1, dtype=np.int32)[self.triplet]


def count_votes(triplets_odd_last: np.ndarray) -> Votes:
    ordered = np.sort(triplets_odd_last, axis=1)
    answer = (ordered < triplets_odd_last[:, 2:]).sum(axis=1, dtype=np.int8)
    keys = np.ravel_multi_index(tuple(ordered.T), (int(ordered.max()) + 1,) * 3)
    _, first, triplet = np.unique(keys, return_index=True, return_inverse=True)
    counts = np.bincount(3 * triplet + answer, minlength=3 * len(first)).astype(np.int32)
    return Votes(ordered[first], counts.reshape(-1, 3), triplet.astype(np.int32), answer)


def null_credit(position: np.ndarray) -> np.ndarray:
    """For always picking the screen position (0 to 2) that is chosen most often."""
    return _majority(np.tile(np.bincount(position, minlength=3), (3, 1)), np.arange(3))[position]


def majority_credit(votes: Votes, leave_out: bool = False) -> np.ndarray:
    """For picking each triplet's most frequent answer. NaN where a triplet was judged once.

    With `leave_out`, it is the most frequent of the triplet's other answers.
    """
    rows = np.flatnonzero(votes.repeated)
    counts, answer = votes.counts[votes.triplet[rows]], votes.answer[rows]
    counts[np.arange(len(rows)), answer] -= leave_out
    earned = np.full(len(votes.triplet), np.nan)
    earned[rows] = _majority(counts, answer)
    return earned


def odd_group_credit(groups_odd_last: np.ndarray) -> np.ndarray:
    """For picking the item whose group stands alone, and guessing unless there are two groups."""
    a, b, odd = groups_odd_last.T
    return np.where(count_groups(groups_odd_last) == 2, (a == b) & (a != odd), CHANCE)


def count_groups(groups: np.ndarray) -> np.ndarray:
    """The number of different groups in each row of `groups` (n × 3)."""
    return 1 + np.count_nonzero(np.diff(np.sort(groups, axis=1), axis=1), axis=1)


def _majority(counts: np.ndarray, answer: np.ndarray) -> np.ndarray:
    top = counts == counts.max(axis=1, keepdims=True)
    return top[np.arange(len(top)), answer] / top.sum(axis=1)
