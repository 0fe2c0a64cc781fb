"""A table with a row per response: three items, the one chosen, and perhaps who and how fast."""

from dataclasses import replace

import numpy as np

from labels_matter.behaviour.columns import Column, read_columns
from labels_matter.behaviour.headers import find_column, item_columns, time_column
from labels_matter.behaviour.screening import UNKNOWN, Responses, min_response_ms, repeats_an_item
from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.spreadsheets import Sheet, is_missing, parse_numbers, without_point
from labels_matter.study.judgments import Reading
from labels_matter.study.taxonomy import Taxonomy, folded

_YES, _NO = ("1", "true", "yes"), ("0", "false", "no")
_SIDES = {"left": 0, "middle": 1, "center": 1, "centre": 1, "right": 2}
_SLOWEST_MEDIAN_MS = 200_000


def read_responses(
    sheet: Sheet, settings: Reading, items: Taxonomy, cleaned: bool = False
) -> Responses:
    shown, *rivals = item_columns(sheet.header, settings)
    if rivals:
        raise InputError(
            f"{sheet.path}: the items could be in {shown} or in {rivals[0]}. Set item_columns."
        )
    chosen = find_column(sheet, "choice", settings.choice_column)
    if not chosen:
        raise InputError(
            f"{sheet.path} does not say which item was the odd one out. Set choice_column to one "
            f"of {', '.join(sheet.header)}."
        )
    person = find_column(sheet, "participant", settings.participant_column)
    submission = None if cleaned else find_column(sheet, "submission", None)
    catch, practice = find_column(sheet, "catch", None), find_column(sheet, "practice", None)
    needs_times = min_response_ms(settings, cleaned) > 0
    time, unit = time_column(sheet, settings, needs_times)
    names = [name for name in (*shown, chosen, person, submission, catch, practice) if name]
    columns, times = read_columns(sheet, names, time)

    filled = np.any([columns[name].each(bool, bool) for name in (*shown, chosen)], axis=0)
    # A table with `trial_type` is from jsPsych, whose consent and instruction rows have a choice
    # but no items. In any other table such a row is a fault, as from merged cells.
    telling = shown if "trial_type" in sheet.header else (*shown, chosen)
    trial = ~np.all([columns[name].each(is_missing, bool) for name in telling], axis=0)
    skipped = {"no triplet": int((filled & ~trial).sum())}
    if practice:
        rehearsed = np.zeros_like(trial)
        rehearsed[trial] = flags(columns[practice].where(trial))
        skipped["practice trial"] = int(rehearsed.sum())
        trial &= ~rehearsed
    if not trial.any():
        raise InputError(f"{sheet.path} holds no responses.")
    columns = {name: column.where(trial) for name, column in columns.items()}
    triplets = np.stack([_known_items(columns[name], settings, items) for name in shown], axis=1)
    _check_catch_trials(triplets, columns[shown[0]], columns.get(catch or ""))
    choice = _choice(columns[chosen], shown, triplets, settings, items)
    if time and times is not None:
        times = times[trial] * (1000 if unit == "s" else 1)
        if needs_times:
            _check_times(times, choice != UNKNOWN, replace(columns[chosen], name=time), unit)
    return Responses(
        triplets,
        choice,
        settings.screen_order,
        person_codes(columns[person], cleaned) if person else None,
        person_codes(columns[submission], cleaned) if submission else None,
        times,
        cleaned,
        {reason: count for reason, count in skipped.items() if count},
    )


def _known_items(column: Column, settings: Reading, items: Taxonomy) -> np.ndarray:
    found = _items(column, settings, items)
    column.refuse(found == UNKNOWN, lambda text: _unknown(text, settings, items))
    return found


def _items(column: Column, settings: Reading, items: Taxonomy) -> np.ndarray:
    if settings.index_base is not None:
        return column.indices(settings.index_base, len(items.basic))
    index: dict[str | None, int] = {name: row for row, name in enumerate(items.basic)}
    # A program may have written the label 1.0 as 1, or 1 as 1.0.
    pointless = {without_point(name): name for name in items.basic}

    def find(text: str) -> int:
        bare = without_point(text)
        return index.get(items.match(text) or items.match(bare) or pointless.get(bare), UNKNOWN)

    return column.each(find)


def _unknown(text: str, settings: Reading, items: Taxonomy) -> str:
    base = settings.index_base
    if not text:
        return "the item is blank."
    if base is not None:
        return f"{text!r} is not a whole number from {base} to {len(items.basic) - 1 + base}."
    if parse_numbers([text]) != [None]:
        return f"{text!r} names no item. If items are row numbers, set index_base to 0 or 1."
    return f"{text!r} is not a known item." + suggestion(text.lower(), items.basic)


def _choice(
    column: Column, shown: tuple[str, ...], triplets: np.ndarray, settings: Reading, items: Taxonomy
) -> np.ndarray:
    missing = column.each(is_missing, bool)
    base = settings.position_base
    if base is not None:
        choice = column.indices(base, 3)
        column.refuse(
            (choice == UNKNOWN) & ~missing,
            lambda text: f"{text!r} is not a position from {base} to {base + 2}.",
        )
        return choice
    item = _items(column, settings, items)
    if "left" in shown[0] and "right" in shown[2] and (item == UNKNOWN).all():
        side = column.each(lambda text: _SIDES.get(text.lower(), UNKNOWN))
        if ((side != UNKNOWN) | missing).all():
            return side
    matches = triplets == item[:, None]
    among = matches.any(axis=1)
    column.refuse(
        ~among & ~(missing & (item == UNKNOWN)),
        lambda text: (
            f"{text!r} is none of the row's three items."
            + (
                suggestion(text.lower(), items.basic)
                if parse_numbers([text]) == [None] and not items.match(text)
                else ""
            )
            + " If the choice is a position, set position_base to 0 or 1."
        ),
    )
    return np.where(among, matches.argmax(axis=1), UNKNOWN)


def _check_catch_trials(triplets: np.ndarray, first: Column, catch: Column | None) -> None:
    twice = repeats_an_item(triplets)
    marked = flags(catch) if catch else np.zeros_like(twice)
    if catch:
        catch.refuse(marked & ~twice, lambda _: "a catch trial must show one item twice.")
        catch.refuse(
            marked & (triplets == triplets[:, :1]).all(axis=1),
            lambda _: "a catch trial must have an odd one out.",
        )
    first.refuse(
        twice & ~marked,
        lambda _: (
            "the row shows an item twice. If it is a catch trial, mark it in a column 'catch'."
        ),
    )


def flags(column: Column) -> np.ndarray:
    yes = column.each(lambda text: without_point(text).lower() in _YES, bool)
    no = column.each(lambda text: without_point(text).lower() in _NO or is_missing(text), bool)
    column.refuse(~yes & ~no, lambda text: f"{text!r} is neither true nor false.")
    return yes


def person_codes(column: Column, cleaned: bool) -> np.ndarray:
    """Ids as codes in order of first appearance. The ids themselves go no further than this."""
    if not cleaned:
        # Everyone without an id would become one person, whose answers would count as repeats.
        column.refuse(
            column.each(is_missing, bool),
            lambda text: f"the id is {repr(text) if text else 'blank'}, which marks a missing one.",
        )
    code: dict[str, int] = {}
    return column.each(lambda text: code.setdefault(folded(without_point(text)), len(code)))


def _check_times(ms: np.ndarray, answered: np.ndarray, column: Column, unit: str | None) -> None:
    column.refuse(
        answered & ~(np.isfinite(ms) & (ms >= 0)),
        lambda _: "the time is missing or negative. min_response_ms: 0 ignores times.",
    )
    ms = ms[answered]
    if not len(ms):
        return
    fractions = ms[ms % 1 != 0]
    # Small fractions suggest seconds, or a thousands mark, as in 1.234 beside 870.
    if unit == "ms" and ms.max() < 1000 and len(fractions) and fractions.max() < 100:
        raise InputError(
            f"{column.path}: a time of {fractions[0]:g} is hardly in milliseconds. Are the times "
            "in seconds, or is the point a thousands mark?"
        )
    if np.median(ms) > _SLOWEST_MEDIAN_MS:
        raise InputError(
            f"{column.path}: the median response would take {np.median(ms) / 1000:,.0f} seconds. "
            "Check time_unit and time_column."
        )
