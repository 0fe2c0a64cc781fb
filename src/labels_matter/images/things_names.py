"""What THINGS' file names say of a photograph: `aardvark_01b.jpg`."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

# A name ends in b if participants saw the image, and in n if it very probably is from ImageNet.
SEEN, FROM_IMAGENET = "b", "n"
_NUMBERED = re.compile(r"(.+)_\d\d([bsn])", re.IGNORECASE)


class ThingsName(NamedTuple):
    """`letter` is empty for a name without a number, as THINGSplus' are."""

    concept: str
    letter: str


def things_name(path: str | PurePosixPath) -> ThingsName:
    stem = PurePosixPath(path).stem
    found = _NUMBERED.fullmatch(stem)
    return ThingsName(found[1], found[2].lower()) if found else ThingsName(stem, "")


def has_letter(image: str, letter: str) -> bool:
    return things_name(image).letter == letter
