"""Opening a user's text file: UTF-8, UTF-16 or Windows-1252."""

import io
import re
from pathlib import Path
from typing import TextIO

from labels_matter.common.errors import InputError

# Any bytes pass for Windows-1252, but Western text has none of these.
_NOT_WESTERN = re.compile(
    r"[\x80-\x9f]"  # an unassigned code
    r"|[ÂÃ][\xa0-\xbf]|â€|ï»¿"  # UTF-8, in a file that mixes the two
    r"|[a-z][À-ÖØ-ÞŠŽŸ]|[a-z][³¹¿£¥ˆ‡][a-z]"  # a capital or a sign within a word
    r"|[^\0-\x7f\xa0«»‘’“”„–—…•]{4}|ƒ.ƒ"  # a word in another script
)


def open_text(path: Path) -> TextIO:
    """The text with its line endings as they are. ASCII, as most large tables are, is streamed."""
    with path.open("rb") as file:
        if all(part.isascii() and 0 not in part for part in iter(lambda: file.read(2**20), b"")):
            return path.open(encoding="ascii", newline="")
    # It tries the encodings in a fixed order. Statistical guessers misread short Western files.
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(path.read_bytes())
    except UnicodeError:
        raise _unreadable(path) from None
    if "\0" in text or encoding == "macroman" or ("1252" in encoding and _NOT_WESTERN.search(text)):
        raise _unreadable(path)
    return io.StringIO(text.removeprefix("\ufeff"), newline="")


def _unreadable(path: Path) -> InputError:
    return InputError(
        f"{path} is not plainly text in UTF-8, UTF-16 or Windows-1252. If it is a table, save it "
        "as 'CSV UTF-8', or as .xlsx with that suffix."
    )
