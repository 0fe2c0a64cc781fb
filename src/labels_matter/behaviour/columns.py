"""Reading columns of a long table into arrays, so that each distinct cell is examined once."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.spreadsheets import Sheet, is_missing, parse_numbers, tidy

_CHUNK_ROWS = 256  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Column:
    """A column as its distinct `texts`, and for each row its number and a code into them."""

    path: Path
    name: str
    texts: Sequence[str]
    codes: np.ndarray
    rows: np.ndarray

    def each(self, convert: Callable[[str], int], dtype: type = np.int32) -> np.ndarray:
        """`convert` of each row's cell."""
        return np.array([convert(text) for text in self.texts], dtype)[self.codes]

    def used(self) -> list[str]:
        return [self.texts[code] for code in np.unique(self.codes)]

    def indices(self, base: int, size: int) -> np.ndarray:
        """Whole numbers counted from `base` as indices below `size`, and -1 for anything else."""
        indices = [
            int(n) - base if n is not None and n.is_integer() and 0 <= n - base < size else -1
            for n in parse_numbers(self.texts)
        ]
        return np.array(indices, np.int32)[self.codes]

    def where(self, keep: np.ndarray) -> "Column":
        if keep.all():
            return self
        return Column(self.path, self.name, self.texts, self.codes[keep], self.rows[keep])

    def refuse(self, wrong: np.ndarray, problem: Callable[[str], str]) -> None:
        """Stop at the first `wrong` row, with what `problem` says of its cell."""
        if wrong.any():
            first, others = wrong.argmax(), int(wrong.sum()) - 1
            raise InputError(
                f"{self.path}, row {self.rows[first]}, column {self.name!r}: "
                + problem(self.texts[self.codes[first]][:100])
                + (f" ({others:,} later rows fail too.)" if others else "")
            )


def read_columns(
    sheet: Sheet, names: Sequence[str], measured: str | None = None
) -> tuple[dict[str, Column], np.ndarray | None]:
    """The columns `names`, and the column `measured` as floats, NaN where a number is missing."""
    seen: dict[str, dict[str, int]] = {name: defaultdict(count().__next__) for name in names}
    codes = {name: array("i") for name in names}
    values, unusual = array("d"), dict[int, str]()
    start = sheet.header_row + 1
    while chunk := list(islice(sheet.body, _CHUNK_ROWS)):
        if set(map(len, chunk)) != {len(sheet.header)}:
            chunk = [sheet.fitted(number, row) for number, row in enumerate(chunk, start)]
        start += len(chunk)
        for name in codes:
            cells = map(itemgetter(sheet.header.index(name)), chunk)
            codes[name].fromlist(list(map(seen[name].__getitem__, cells)))
        if measured:
            # Measurements hardly repeat, so keeping the distinct texts would fill the memory.
            texts = list(map(itemgetter(sheet.header.index(measured)), chunk))
            try:
                values.fromlist(list(map(float, texts)))
            except ValueError:
                values.fromlist(
                    [_plain(text, row, unusual) for row, text in enumerate(texts, len(values))]
                )
    rows = np.arange(sheet.header_row + 1, start, dtype=np.int32)
    columns = {
        name: Column(sheet.path, name, list(map(tidy, seen[name])), np.asarray(codes[name]), rows)
        for name in codes
    }
    if not measured:
        return columns, None
    for (row, text), number in zip(
        unusual.items(), parse_numbers(list(unusual.values())), strict=True
    ):
        if number is None:
            raise InputError(
                f"{sheet.path}, row {rows[row]}, column {measured!r}: {text[:100]!r} is not "
                "plainly a number. Write it with a decimal point, and no unit or thousands mark."
            )
        values[row] = number
    return columns, np.asarray(values)


def _plain(text: str, row: int, unusual: dict[int, str]) -> float:
    try:
        return float(text)
    except ValueError:
        if not is_missing(tidy(text)):
            unusual[row] = tidy(text)
        return math.nan
