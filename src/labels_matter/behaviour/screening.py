"""Turning recorded responses into judgments: what is dropped, in which order, and the counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from labels_matter.behaviour.judgments import Judgments
from labels_matter.common.errors import InputError
from labels_matter.study.judgments import Reading

MIN_RESPONSE_MS = 500
UNKNOWN = -1


@dataclass(frozen=True)
class Responses:
    """Everything that a file records, in the order of the trials.

    `triplets` holds UNKNOWN for a THINGS concept that is none of the items, and `choice` for a
    trial with no response. A triplet that holds one item twice is a catch trial. A participant's
    `submission` with the lowest code is the one that counts.
    """

    triplets: np.ndarray
    choice: np.ndarray
    positions_known: bool
    participant: np.ndarray | None = None
    submission: np.ndarray | None = None
    response_ms: np.ndarray | None = None
    cleaned: bool = False  # by its authors, so that by default nothing is dropped
    skipped: Mapping[str, int] = field(default_factory=dict)  # rows that are no trials, by reason
    origin: str = ""  # what was read, where that is more than one table


def min_response_ms(settings: Reading, cleaned: bool) -> float:
    if settings.min_response_ms is not None:
        return settings.min_response_ms
    return 0 if cleaned else MIN_RESPONSE_MS


def repeats_an_item(triplets: np.ndarray) -> np.ndarray:
    first, second, third = triplets.T
    return (first == second) | (first == third) | (second == third)


def triplet_keys(triplets: np.ndarray) -> np.ndarray:
    """A number for each triplet that does not depend on the order of its items."""
    shifted = np.sort(triplets, axis=1) - UNKNOWN
    return np.ravel_multi_index(tuple(shifted.T), (int(shifted.max()) + 1,) * 3)


def screen(
    responses: Responses, items: tuple[str, ...], settings: Reading, path: Path
) -> Judgments:
    """Drop what cannot be scored. A response counts under the first reason that applies."""
    triplets, choice, who = responses.triplets, responses.choice, responses.participant
    keep = np.ones(len(choice), bool)
    exclusions = dict(responses.skipped)

    def drop(reason: str, wrong: np.ndarray, always_listed: bool = True) -> None:
        dropped = int(np.count_nonzero(keep & wrong))
        if dropped or always_listed:
            exclusions[reason] = dropped
        keep[wrong] = False

    drop("outside the categories", (triplets == UNKNOWN).any(axis=1), always_listed=False)
    catch = keep & repeats_an_item(triplets)
    once = not responses.cleaned if settings.drop_repeats is None else settings.drop_repeats
    if once and who is not None and responses.submission is not None:
        drop("repeated submission", _later_submissions(who, responses.submission))
    if catch.any() and settings.min_catch_accuracy:
        if who is None:
            raise InputError(
                f"{path} has catch trials, but no column of participants to hold them against. "
                "Set participant_column, or min_catch_accuracy to 0 to keep everyone."
            )
        accuracy = _catch_accuracy(responses, who, keep & catch)
        drop("failed catch trials", accuracy[who] < settings.min_catch_accuracy)
    drop("catch trial", catch, always_listed=False)
    drop("no response", choice == UNKNOWN, always_listed=False)
    if once and who is not None and responses.submission is None and keep.any():
        drop("repeated response", _later_responses(who, triplets, keep))
    fastest = min_response_ms(settings, responses.cleaned)
    if fastest and responses.response_ms is not None:
        drop(f"under {fastest:g} ms", responses.response_ms < fastest)

    if not keep.any():
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in exclusions.items() if n)
        advice = (
            " THINGS' triplets almost never fall within a few categories: score them with the "
            "THINGS benchmark, which takes every concept."
        )
        raise InputError(
            f"{path} leaves no judgments to score: {reasons or 'it holds no responses'}."
            + (advice if "outside the categories" in exclusions else "")
        )
    choice = choice[keep].astype(np.int8)
    times = responses.response_ms
    return Judgments(
        items,
        triplets[keep].astype(np.int32, copy=False),
        choice,
        None if who is None else _renumbered(who[keep]),
        None if times is None else times[keep].astype(np.float32),
        settings.source,
        # A file whose choice is always in one column has been sorted by it.
        responses.positions_known and bool((choice != choice[0]).any()),
        exclusions,
        responses.origin,
    )


def _later_submissions(who: np.ndarray, submission: np.ndarray) -> np.ndarray:
    first = np.full(who.max() + 1, submission.max())
    np.minimum.at(first, who, submission)
    return submission != first[who]


def _later_responses(who: np.ndarray, triplets: np.ndarray, keep: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(keep)
    _, triplet = np.unique(triplet_keys(triplets[rows]), return_inverse=True)
    _, first = np.unique(who[rows].astype(np.int64) * len(rows) + triplet, return_index=True)
    later = keep.copy()
    later[rows[first]] = False
    return later


def _catch_accuracy(responses: Responses, who: np.ndarray, catch: np.ndarray) -> np.ndarray:
    """Each participant's share of catch trials passed; 1 for those who saw none."""
    shown, choice = responses.triplets[catch], responses.choice[catch]
    chosen = shown[np.arange(len(shown)), choice]
    passed = (choice != UNKNOWN) & ((shown == chosen[:, None]).sum(axis=1) == 1)
    seen = np.bincount(who[catch], minlength=who.max() + 1)
    right = np.bincount(who[catch][passed], minlength=len(seen))
    return np.divide(right, seen, out=np.ones(len(seen)), where=seen > 0)


def _renumbered(codes: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(codes) > 0, dtype=np.int32) - 1)[codes]
