"""A table as LaTeX that fits the pages of a plain `article`, and needs only booktabs.

TeX lets a table run off the page, so text is wrapped here, to widths in ems of the table's 8 pt
type. A line of LaTeX then prints as about one line, which gives a table's height.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from labels_matter.report.table import NOT_MEASURED, Shown, Table

# The least that an article has, at 10, 11 or 12 pt.
_PAGE_EMS, _PAGE_LINES = 40.3, 54
_GAP_EMS, _LONGEST_WORD_EMS = 0.8, 7.0
_NAME_COLUMNS = 2  # Columns share the width equally, and the rows' names count as this many.
_CLOSER = r"\\[-2pt]"  # between the lines of one row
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


def as_latex(table: Table) -> str:
    label = f"tab:{table.name}"
    caption = rf"\caption{{{_escaped(table.title)}}}\label{{{label}}}"
    continued = rf"{{\normalsize\tablename~\ref{{{label}}}, continued\par}}\medskip"
    lines = [r"% Needs \usepackage{booktabs}"]
    for number, body in enumerate(_floats(table)):
        body = [continued if number else caption, *body]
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


def _floats(table: Table) -> list[list[str]]:
    """The lines of each float: as many tabulars as fit under the caption, and at last the note."""
    room = _PAGE_LINES - 1.6 * len(_wrapped(f"Table 10: {table.title}", _PAGE_EMS / 1.5))
    floats: list[list[str]] = [[]]
    for tabular in (tabular for part in _parts(table) for tabular in _tabulars(part, room)):
        if floats[-1] and _height(floats[-1] + tabular) > room:
            floats.append([])
        floats[-1] += tabular
    if _height(floats[-1]) + _ems(table.note) / _PAGE_EMS > room:
        floats.append([])
    floats[-1].append(rf"\raggedright {_escaped(table.note)}")
    return floats


def _height(lines: Sequence[str]) -> float:
    return sum(0.8 if line.endswith(_CLOSER) else 1 for line in lines)


def _parts(table: Table) -> Iterator[Table]:
    """The table cut between columns, into the fewest even parts that fit the page's width."""
    columns = table.columns
    cells = [cell for _, rows in table.sections for row in rows for cell in table.texts(row)]
    widths = [max(_ems(cell.estimate), _TINY * _ems(cell.interval)) for cell in cells]
    words = (word for column in columns for word in re.split("[ -]", column.heading))
    widths += [min(_ems(word), _LONGEST_WORD_EMS) for word in words]
    most = int(_PAGE_EMS / (max(widths, default=0) + _GAP_EMS)) - _NAME_COLUMNS
    count = math.ceil(len(columns) / max(most, 1))
    for number in range(count):
        start, stop = (len(columns) * n // count for n in (number, number + 1))
        yield replace(table, all_columns=columns[start:stop])


def _tabulars(table: Table, room: float) -> Iterator[list[str]]:
    """The table cut between rows. Each piece repeats the headings, and that of its section."""
    share = _PAGE_EMS / (len(table.columns) + _NAME_COLUMNS)
    headings = [_wrapped(column.heading, share - _GAP_EMS) for column in table.columns]
    start = rf"\begin{{tabular}}{{@{{}}l{'c' * len(headings)}@{{}}}}\toprule"
    head = [start, *_lines([[_escaped(table.stub)], *headings]), r"\midrule"]
    end = r"\bottomrule\end{tabular}\par\medskip"
    body: list[str] = []
    for heading, rows in table.sections:
        above = [rf"\rlap{{\emph{{{line}}}}} \\" for line in _wrapped(heading, 3 * share)]
        for number, row in enumerate(rows):
            name = _wrapped(row.label, _NAME_COLUMNS * share)
            lines = _lines([name, *map(_cell, table.texts(row))])
            if body and _height([*head, *body, *above, *lines, end]) > room:
                yield [*head, *body, end]
                body = []
            if not (body and number):
                body += [r"\addlinespace", *above] if body else above
            body += lines
    yield [*head, *body, end]


def _lines(cells: Sequence[Sequence[str]]) -> list[str]:
    """A row whose cells may take several lines, as a row of the tabular for each line."""
    lines = [" & ".join(line) for line in zip_longest(*cells, fillvalue="")]
    return [f"{line} {_CLOSER}" for line in lines[:-1]] + [rf"{lines[-1]} \\"]


def _cell(cell: Shown) -> list[str]:
    estimate = _escaped(cell.estimate.replace("-", "−")).replace(NOT_MEASURED, "--")
    interval = cell.interval.replace("-", "$-$")
    return [estimate, rf"\raisebox{{1pt}}{{\tiny {interval}}}"] if interval else [estimate]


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
