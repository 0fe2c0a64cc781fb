"""Grids of small panels, laid out in inches.

Matplotlib's constrained layout measures every tick of every panel, twice, which takes longer than
drawing them. These grids need only the width of their longest label.
"""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from labels_matter.report.shortening import shortened
from labels_matter.report.style import PAGE

POINTS = 72
LABEL_SIZE, TITLE_SIZE = 6.5, 7.0
_LINE, COLOUR_BAR = 0.125, 0.5


def text_width(texts: Iterable[str], size: float = LABEL_SIZE) -> float:
    """The width of the widest of these, in inches."""
    font, measure = FontProperties(size=size), text_to_path.get_text_width_height_descent
    return max(measure(text, font, ismath=False)[0] for text in texts) / POINTS


def wrapped(texts: Sequence[str], width: float, lines: int = 3) -> list[list[str]]:
    """Each text in lines that fit `width` inches, shortened if it would need more than `lines`."""
    filled = [text for text in texts if text.strip()]
    fitting = {t: max(int(len(t) * width / text_width([t], TITLE_SIZE)), 4) for t in filled}
    whole = {text: textwrap.wrap(text, fitting[text]) for text in filled}
    long = [text for text in whole if len(whole[text]) > lines]
    narrowest = min((fitting[text] for text in long), default=0)
    for longest in range(lines * narrowest, 3, -1):
        short = [textwrap.wrap(text, narrowest) for text in shortened(long, longest)]
        whole |= zip(long, short, strict=True)
        if max(map(len, short)) <= lines:
            break
    return [whole.get(text, []) for text in texts]


@dataclass(frozen=True)
class Grid:
    figure: Figure
    axes: list[Axes]
    columns: int
    side: float

    def starts_row(self, axes: Axes) -> bool:
        return self.axes.index(axes) % self.columns == 0

    def ends_column(self, axes: Axes) -> bool:
        return self.axes.index(axes) + self.columns >= len(self.axes)

    @property
    def _middle(self) -> float:
        first, last = (self.axes[n].get_position() for n in (0, self.columns - 1))
        return (first.x0 + last.x1) / 2

    def label_across(self, label: str) -> None:
        """One label for the horizontal axes of all panels."""
        below = self.axes[-1].get_position().y0 - 0.22 / self.figure.get_figheight()
        self.figure.text(self._middle, below, label, ha="center", va="top")

    def colour_bar(self, colours: ScalarMappable, label: str, **options: Any) -> Colorbar:
        """Draw it in the grid's footer, which must be `COLOUR_BAR` high."""
        width, height = self.figure.get_size_inches()
        box = (self._middle - 0.75 / width, 0.37 / height, 1.5 / width, 0.07 / height)
        axes = self.figure.add_axes(box)
        bar = self.figure.colorbar(colours, axes, orientation="horizontal", label=label, **options)
        bar.outline.set(visible=False)
        return bar


def _key_shape(handles: Sequence[Artist]) -> tuple[int, int]:
    """The rows and columns of a legend that is as wide as fits."""
    entry = text_width(str(handle.get_label()) for handle in handles) + 0.45
    rows = math.ceil(len(handles) / max(1, int(PAGE / entry)))
    return rows, math.ceil(len(handles) / rows)


def panel_side(columns: int, left: float, gap: float, largest: float) -> float:
    return min(largest, (PAGE - left - gap * (columns - 1) - 0.12) / columns)


def grid(
    titles: Sequence[str],
    columns: int,
    *,
    left: float = 0.1,
    bottom: float = 0.1,
    gap: float = 0.12,
    row_gap: float = 0.08,
    height: float | None = None,
    largest: float = 2.6,
    key: Sequence[Artist] = (),
) -> Grid:
    """A panel for each title, square unless given a `height`, and at most `largest` wide.

    `key` holds the entries of a legend below the panels.
    """
    rows = math.ceil(len(titles) / columns)
    side = panel_side(columns, left, gap, largest)
    columns = min(columns, len(titles))
    height = height or side
    parts = [part for title in titles for part in title.splitlines()]
    fitted = dict(zip(parts, wrapped(parts, side + gap / 2), strict=True))
    lines = [[line for part in title.splitlines() for line in fitted[part]] for title in titles]
    heading = max(map(len, lines)) * _LINE + 0.06
    used = left + columns * side + (columns - 1) * gap + 0.12
    total_width = PAGE if key else max(used, left + 2.4)
    key_rows, key_columns = _key_shape(key) if key else (0, 0)
    bottom += key_rows * 0.14 + 0.1 if key else 0
    total_height = rows * (height + heading) + (rows - 1) * row_gap + bottom + 0.04
    figure = Figure(figsize=(total_width, total_height))
    panels = []
    for number, title in enumerate(lines):
        row, column = divmod(number, columns)
        x = (total_width - used) / 2 + left + column * (side + gap)
        y = bottom + (rows - 1 - row) * (height + heading + row_gap)
        box = (x / total_width, y / total_height, side / total_width, height / total_height)
        axes = figure.add_axes(box)
        # Given `y`, matplotlib does not measure the ticks in order to place the title.
        axes.set_title("\n".join(title), fontsize=TITLE_SIZE, y=1, pad=4)
        panels.append(axes)
    if key:
        figure.legend(handles=key, loc="lower center", ncols=key_columns, columnspacing=1.2)
    return Grid(figure, panels, columns, side)


def balanced(count: int, most: int) -> int:
    """The number of columns, up to `most`, that fills the last row best."""
    return math.ceil(count / math.ceil(count / most))
