"""The errors that are about the user's settings or data, and not about the code."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad settings or data. It is shown without a traceback, so it names the cause and the fix."""


class UndefinedError(InputError):
    """A measure has no value for these vectors, as when they are all equal or one is zero."""


def with_notes(message: str, error: BaseException) -> str:
    """For the terminal only. A note may hold a participant's id, which must reach no result."""
    return "\n".join((message, *getattr(error, "__notes__", ())))


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence, led by a space, that offers the nearest known name; empty if none is near."""
    nearest = get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
