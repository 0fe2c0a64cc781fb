"""The look that all figures share, and how they are saved.

Importing this sets matplotlib's style.
Text is never parsed as mathtext, so that a user's `$x_1$` stays as typed: write symbols in Unicode,
and give a log axis a plain formatter.
"""

from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font, get_font_names
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from labels_matter.io.files import written_aside

# The width of a journal's page, in inches.
PAGE = 7.2

# Okabe and Ito's colours, which stay distinct under the common colour-vision deficiencies.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
)  # fmt: skip
INK, GREY, FAINT = "#222222", "#6E6E6E", "#E4E4E4"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">")
# Paul Tol's muted scheme, black and grey, for when seven colours are too few.
MANY = (
    "#332288", "#88CCEE", "#117733", "#DDCC77", "#CC6677",
    "#44AA99", "#882255", "#999933", "#AA4499", "#000000", "#AAAAAA",
)  # fmt: skip

# DejaVu Sans comes with matplotlib, so figures match between machines. The others fill its gaps.
_FONTS = (
    *("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC"),
    *("WenQuanYi Zen Hei", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei"),
    "Arial Unicode MS",
)
_STYLE = {
    "text.parse_math": False,
    "font.size": 7,
    "axes.titlesize": 7.5,
    "figure.labelsize": 7,
    "xtick.labelsize": 6.5,
    "ytick.labelsize": 6.5,
    "legend.fontsize": 6.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}
_INSTALLED = set(get_font_names())
_FAMILY = [font for font in _FONTS if font in _INSTALLED]


def use_style() -> None:
    # Starting from the defaults keeps a user's matplotlibrc out of the figures.
    matplotlib.style.use(["default", {**_STYLE, "font.family": _FAMILY}])


use_style()


def look(number: int, of: int) -> dict[str, Any]:
    """A colour and a marker for one series of several. No two of a hundred have both alike."""
    colours = PALETTE if of <= len(PALETTE) else MANY
    return {"color": colours[number % len(colours)], "marker": MARKERS[number % len(MARKERS)]}


def undrawn(figure: Figure) -> str:
    """The characters of a drawn figure that none of the fonts has, and that are shown as boxes."""
    fonts = [get_font(findfont(FontProperties(family=[family]))) for family in _FAMILY]
    used = {c for text in figure.findobj(Text) for c in text.get_text() if not c.isspace()}
    return "".join(c for c in sorted(used) if not any(f.get_char_index(ord(c)) for f in fonts))


def save(figure: Figure, stem: Path) -> None:
    """Write `stem`.png and `stem`.pdf. The same figure gives the same bytes."""
    with written_aside(f"{stem}.png") as aside:
        figure.savefig(aside, pil_kwargs={"compress_level": 3})
    # Laying out is much of the cost of drawing, and the first drawing has done it.
    figure.set_layout_engine(None)
    with written_aside(f"{stem}.pdf") as aside:
        figure.savefig(aside, metadata={"CreationDate": None})
