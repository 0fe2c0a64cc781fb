"""Which column of responses or ratings plays which role, by the settings or by its name."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.spreadsheets import Sheet, tidy
from labels_matter.study.judgments import Reading
from labels_matter.study.rsa import MatrixReading

# The usual names, without their spaces and punctuation. They are generous, because two that fit
# one role are refused, whereas a column that fits none is passed over.
_THING = ("item", "image", "img", "stimulus", "stim", "object", "picture", "option", "word")
_PLACES = (
    ("first", "second", "third"),
    *(("left", middle, "right") for middle in ("middle", "center", "centre")),
)
_ITEMS = (
    *_PLACES,
    *(
        tuple(word + place for place in places)
        for word in _THING
        for places in ("123", "abc", *_PLACES)
    ),
    *(tuple(place + word for place in places) for word in _THING for places in _PLACES),
)
_USUAL = {
    "choice": r"(choice|chosen|odd|oddone(out)?|response|resp|answer|select(ed|ion)|pick(ed)?)"
    rf"({'|'.join(_THING)})?",
    "participant": r"(participant|subject|subj|sub|worker|ppt|respondent|rater|observer|user)"
    r"(privateid|id|code|number|num|nr|no)?|(prolific)?pid|prolificid",
    "time": r"((key)?(resp(onse)?|choice|trial|mouse)?\d*rt|(resp(onse)?|reaction)?(time|latency)"
    r"|response(?=ms))(in)?(m?s|m?secs?|(milli)?seconds)?",
    "submission": r"(submission|assignment)(id)?",
    "catch": r"(is)?catch(trial)?",
    "practice": r"(is)?practi[cs]e(trial)?",
    "value": r"(mean|avg)?((dis)?sim(ilarity)?|dist(ance)?)(rating|score|judge?ment)?|rating|value"
    r"|score|response|resp|answer|judge?ment|freq",
}
# The ends or starts of the names of a pair's two columns, and that of a third beside them.
_SIDES = (
    *(("1", "2", "3"), ("a", "b", "c"), ("i", "j", "k"), ("x", "y", "z")),
    *(("first", "second", "third"), ("left", "right", "middle"), ("row", "col", "?")),
    ("row", "column", "?"),
)
CONDITION = re.compile(r"cond(ition)?|task|roi|region|dimension|model|layer", re.IGNORECASE)
_UNITS = {"ms": r"(ms|msecs?|milliseconds)\W*$", "s": r"[\W_](s|secs?|seconds)\W*$"}


def item_columns(header: Sequence[str], settings: Reading | MatrixReading) -> list[tuple[str, ...]]:
    """Each set of three columns in `header` that could hold the items."""
    if settings.item_columns:
        stated = tuple(tidy(name).lower() for name in settings.item_columns)
        return [stated] if set(stated) <= set(header) else []
    bare = {_bare(name): name for name in header}
    return [tuple(map(bare.__getitem__, three)) for three in _ITEMS if set(three) <= set(bare)]


def pair_columns(header: Sequence[str], settings: MatrixReading) -> list[tuple[str, ...]]:
    """Each two columns that could hold a pair's items, if a column could hold its value."""
    bare = {_bare(name): name for name in header}
    if not (settings.value_column or any(is_usual(name, "value") for name in header)):
        return []
    if settings.item_columns:
        return item_columns(header, settings)
    pairs: list[tuple[str, ...]] = []
    for name in bare:
        for first, *later in _SIDES:
            for side in (f"{first}$", f"^{first}"):
                second, third = (re.sub(side, other, name) for other in later)
                if second != name and second in bare and third not in bare:
                    pairs.append((bare[name], bare[second]))
    # rsatoolbox numbers the items beside naming them.
    return [pair for pair in dict.fromkeys(pairs) if "pattern_index_1" not in pair] or pairs


def refuse_conditions(path: Path, described: Mapping[str, Sequence[str]]) -> None:
    """Ratings of different things must be taken neither for repeats nor for people."""
    for name, texts in described.items():
        if CONDITION.fullmatch(name) and len(set(texts)) > 1:
            raise InputError(
                f"{path} has more than one {name}: {', '.join(sorted(set(texts))[:5])}. Keep those "
                f"of one {name} or, to score them together, rename {name!r}."
            )


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def is_usual(name: str, role: str) -> bool:
    return bool(re.fullmatch(_USUAL[role], _bare(name.lower())))


def find_column(sheet: Sheet, role: str, stated: str | None) -> str | None:
    if stated:
        name = tidy(stated).lower()
        if name not in sheet.header:
            raise InputError(
                f"{sheet.path} has no column {stated!r}." + suggestion(name, sheet.header)
            )
        return name
    found = [name for name in sheet.header if is_usual(name, role)]
    if len(found) > 1:
        can_be_set = f"{role}_column" in Reading.model_fields | MatrixReading.model_fields
        fix = f"Set {role}_column." if can_be_set else "Rename one."
        raise InputError(f"{sheet.path}: the {role} could be in {' or '.join(found)}. {fix}")
    return found[0] if found else None


def time_column(sheet: Sheet, settings: Reading, needed: bool) -> tuple[str | None, str | None]:
    if not (needed or settings.time_unit or settings.time_column):
        return None, None
    name = find_column(sheet, "time", settings.time_column)
    if not name:
        if settings.time_unit or settings.min_response_ms:
            raise InputError(f"{sheet.path} has no column of response times. Set time_column.")
        return None, None
    named = next((unit for unit, ending in _UNITS.items() if re.search(ending, name)), None)
    unit = settings.time_unit or named
    if not unit:
        raise InputError(
            f"{sheet.path} does not say whether {name!r} is in seconds or milliseconds. Set "
            "time_unit to s or ms, or min_response_ms to 0 to ignore the times."
        )
    if named not in (None, unit):
        raise InputError(f"{sheet.path}: time_unit is {unit}, but the column is called {name!r}.")
    return name, unit
