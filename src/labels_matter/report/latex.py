"""A table as LaTeX that fits the pages of a plain `article`, and needs only booktabs.

TeX lets a table run off the page, so sizes are estimated here, in ems and lines of the table's
8 pt type. A wide table is cut between columns, and a long one goes on in further floats.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from labels_matter.report.table import NOT_MEASURED, Shown, Table

# The least that an article has, at 10, 11 or 12 pt.
_PAGE_EMS, _PAGE_LINES = 40.3, 56
_GAP_EMS, _HEADING_EMS, _NAME_EMS = 0.8, 5.0, 9.0
_TINY = 0.8  # an interval's width, against that of the same text in the table's size

_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After a row's \\, these would be read as its options.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "−": "$-$",
}
# LaTeX defines these only to stop, and ask for a package.
_REFUSED = r"\\(sqsu[bp]set|mho|Join|Box|Diamond|leadsto|(un)?[lr]hd)\b"
# Greek letters and mathematical signs, which the text fonts lack.
_SYMBOLS = {
    chr(code): latex
    for code, latex in get_builtin_uni2latex_dict().items()
    if re.fullmatch(r"\\ensuremath\{(\\[A-Za-z]+|[_^].)\}", latex) or re.fullmatch("[A-Z]", latex)
    if code > 127 and not re.search(_REFUSED, latex)
}
_ESCAPES = str.maketrans(_SYMBOLS | _SPECIAL)
# pdflatex knows these, but stops at them in its default font encoding.
_NEEDS_T1 = re.compile("[«»‹›„‚ðÐþÞđĐŋŊąĄęĘįĮųŲǫǪ˛]")
_ALWAYS_KNOWN = re.compile("[¡-ÿłŁœŒα-ωΑ-Ω–—‘’“”…≤≥≈≠←→]")
_USE_T1 = (
    r"\def\tableencoding{OT1}\expandafter\ifx\csname f@encoding\endcsname\tableencoding"
    r"\fontencoding{T1}\selectfont\fi"
)
# XeLaTeX and LuaLaTeX never look at `u8:`, where pdflatex keeps the characters that it knows.
_STAND_IN = (
    r"\def\standin#1#2{\ifdefined\CJKfamily\else\ifcsname u8:\detokenize{#1}\endcsname\else"
    r"\expandafter\def\csname u8:\detokenize{#1}\endcsname{{\tiny[#2]}"
    r"\PackageWarning{labels-matter}{U+#2 is shown by its code. Use XeLaTeX or LuaLaTeX}}\fi\fi}"
)


class _Line(NamedTuple):
    """A row of a tabular, the lines that it takes, and the heading of its section."""

    latex: str
    height: float
    section: str = ""


def as_latex(table: Table) -> str:
    label = f"tab:{table.name}"
    note = rf"\par\medskip\raggedright {_escaped(table.note)}"
    titles = 2 + 1.6 * math.ceil(_ems(f"Table 10: {table.title}") * 1.5 / _PAGE_EMS)
    floats = _floats(table, _PAGE_LINES - titles - math.ceil(_ems(table.note) / _PAGE_EMS))
    lines = [r"% Needs \usepackage{booktabs}"]
    for number, tabulars in enumerate(floats):
        title = _escaped(table.title)
        body = [
            rf"{{\normalsize\tablename~\ref{{{label}}}, continued\par}}\medskip"
            if number
            else rf"\caption{{{title}}}\label{{{label}}}",
            "\n\\par\\medskip\n".join(tabulars),
            *([note] if number == len(floats) - 1 else []),
        ]
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\fontsize{8}{9.5}\selectfont\def\tiny{\fontsize{5}{6}\selectfont}",
            r"\setlength{\tabcolsep}{.4em}\setlength{\belowcaptionskip}{4pt}",
            *_fallbacks("".join(body)),
            *body,
            r"\end{table}",
            *([r"\clearpage"] if number else []),  # LaTeX can hold back only so many floats
        ]
    return "\n".join(lines) + "\n"


def _floats(table: Table, room: float) -> list[list[str]]:
    """The tabulars of each float, which together take at most `room` lines."""
    floats: list[list[str]] = [[]]
    left = room
    for columns in _column_groups(table):
        head, *rows = _lines(table, columns)
        if floats[-1] and _height([head, *_sectioned(rows)]) > left:
            floats, left = [*floats, []], room
        while True:
            count = 1
            while count < len(rows) and _height([head, *_sectioned(rows[: count + 1])]) <= left:
                count += 1
            body, rows = list(_sectioned(rows[:count])), rows[count:]
            floats[-1].append(_tabular(head, body, len(columns)))
            left -= _height([head, *body])
            if not rows:
                break
            floats, left = [*floats, []], room
    return floats


def _height(lines: Sequence[_Line]) -> float:
    return sum(line.height for line in lines)


def _sectioned(rows: Sequence[_Line]) -> Iterator[_Line]:
    """The rows with their sections' headings, so that a table that goes on repeats its last."""
    section = ""
    for row in rows:
        if row.section != section and row.section:
            lines = [rf"\emph{{{line}}}" for line in _wrapped(row.section, _PAGE_EMS / 1.5)]
            yield _Line(rf"\addlinespace\rlap{{{_stack(lines, 't', 'l')}}}", len(lines) + 0.6)
        elif row.section != section:
            yield _Line("", 1)
        section = row.section
        yield row


def _tabular(head: _Line, body: Sequence[_Line], columns: int) -> str:
    return "\n".join(
        [
            rf"\begin{{tabular}}{{@{{}}l{'c' * columns}@{{}}}}",
            r"\toprule",
            rf"{head.latex} \\",
            r"\midrule",
            *(rf"{line.latex} \\" for line in body),
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def _column_groups(table: Table) -> list[dict[int, float]]:
    """The fewest even groups of columns that fit beside the names, each as index to width."""
    rows = [row for section in table.sections for row in section.rows]
    widths = [_HEADING_EMS] * len(table.columns)
    for index, column in enumerate(table.columns):
        cells = [table.texts(row)[index] for row in rows]
        widths[index] = max(
            min(_ems(column.heading), _HEADING_EMS * (2 if len(widths) < 4 else 1)),
            *(min(_ems(word), 2 * _HEADING_EMS) for word in column.heading.split()),
            *(max(_ems(cell.estimate), _TINY * _ems(cell.interval)) for cell in cells),
        )
    names = min(_NAME_EMS, max(map(_ems, [table.stub, *(row.label for row in rows)])))
    indexed = list(enumerate(widths))
    for count in range(1, len(widths) + 1):
        size = math.ceil(len(widths) / count)
        groups = [dict(indexed[start : start + size]) for start in range(0, len(widths), size)]
        if size == 1 or all(_beside(group) >= names for group in groups):
            return groups
    return [{}]


def _beside(columns: dict[int, float]) -> float:
    """The width that is left for the rows' names."""
    return _PAGE_EMS - sum(width + _GAP_EMS for width in columns.values())


def _lines(table: Table, columns: dict[int, float]) -> Iterator[_Line]:
    """The headings, and then each row."""
    room = _beside(columns)
    headings = [_wrapped(table.columns[index].heading, width) for index, width in columns.items()]
    cells = [_escaped(table.stub), *(_stack(lines, "b", "c") for lines in headings)]
    yield _Line(" & ".join(cells), max(map(len, headings), default=1) + 2.5)
    for section in table.sections:
        for row in section.rows:
            name = _wrapped(row.label, room)
            shown = [cell for index, cell in enumerate(table.texts(row)) if index in columns]
            height = max(len(name), 1.8 if any(cell.interval for cell in shown) else 1)
            cells = [_stack(name, "t", "l"), *map(_cell, shown)]
            yield _Line(" & ".join(cells), height, section.heading)


def _cell(cell: Shown) -> str:
    estimate = _escaped(cell.estimate.replace("-", "−")).replace(NOT_MEASURED, "--")
    interval = cell.interval.replace("-", "$-$")
    return _stack([estimate, rf"[-3pt]\tiny {interval}"], "t", "c") if interval else estimate


def _stack(lines: Sequence[str], baseline: str, align: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    start = rf"\begin{{tabular}}[{baseline}]{{@{{}}{align}@{{}}}}"
    return start + r"\\".join(lines) + r"\end{tabular}"


def _wrapped(text: str, width: float) -> list[str]:
    """`text`, escaped, in lines of at most `width` ems."""
    text = " ".join(text.split())
    for characters in range(min(len(text), int(4 * width)), 0, -1):
        lines = textwrap.wrap(text, characters)
        if characters == 1 or max(map(_ems, lines)) <= width:
            return list(map(_escaped, lines))
    return []


def _ems(text: str) -> float:
    """No less than the text's width in Computer Modern at 8 pt, by classes of character."""
    return sum(map(_em, unicodedata.normalize("NFC", text)))


def _em(character: str) -> float:
    letter = unicodedata.normalize("NFD", character)[0] if character < "ƀ" else character
    if not letter.isascii():
        known = character in _SPECIAL or _ALWAYS_KNOWN.match(character)
        return 1.05 if known else 2.9  # the width of a stand-in
    for letters, width in ((" ,.:;!'[]ijlf|", 0.3), ("Irst()", 0.4), ("MW", 1.05)):
        if letter in letters:
            return width + 0.04 * (letter == " ")
    if letter.isdigit() or letter in "acegoz":
        return 0.5
    return 0.56 if letter.islower() and letter not in "mw" else 0.84


def _escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    printable = "".join(c for c in text if unicodedata.category(c) != "Cc")
    return re.sub(r"-(?=-)", "-{}", printable.translate(_ESCAPES))


def _fallbacks(latex: str) -> Iterator[str]:
    """Definitions, local to one float, by which pdflatex gets past any character in it."""
    if _NEEDS_T1.search(latex):
        yield _USE_T1
    # Some of these come from amssymb, which the document may not load.
    commands = {symbol: sign for sign, symbol in _SYMBOLS.items() if symbol in latex}
    for symbol, sign in commands.items():
        for command in re.findall(r"(?<=\{)\\[A-Za-z]+", symbol):
            yield rf"\providecommand{{{command}}}{{\mbox{{\tiny[{ord(sign):04X}]}}}}"
    if others := sorted({character for character in latex if not character.isascii()}):
        yield _STAND_IN
        yield from (rf"\standin{{{character}}}{{{ord(character):04X}}}" for character in others)
