"""Opening a user's text file: UTF-8, UTF-16 or Windows-1252."""

import io
import re
from pathlib import Path
from typing import TextIO

from labels_matter.common.errors import InputError

# Any bytes pass for Windows-1252. No Western text has these: unassigned codes, an accent as UTF-8
# writes it, or four signs beyond ASCII in a row, not counting quotation marks and dashes.
_NOT_WESTERN = re.compile(r"[\x80-\x9f]|[ÂÃ][\xa0-\xbf]|â€|ï»¿|[^\0-\x7f\xa0«»‘’“”„–—…•]{4}")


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
