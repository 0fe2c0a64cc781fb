"""Reading a file of judgments in any of the formats."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from labels_matter.behaviour import things_triplets as things
from labels_matter.behaviour.answer_files import holds_submissions
from labels_matter.behaviour.judgments import Judgments
from labels_matter.behaviour.response_table import open_responses, read_responses
from labels_matter.behaviour.screening import Responses, screen
from labels_matter.behaviour.submissions import read_submissions
from labels_matter.common.errors import InputError
from labels_matter.study.judgments import Reading
from labels_matter.study.taxonomy import BASIC, Taxonomy, folded


def read_judgments(
    path: str | Path,
    settings: Reading,
    items: Taxonomy | Sequence[str] | int,
    concepts: Sequence[str] | None = None,
) -> Judgments:
    """Read judgments of `items`: a taxonomy's categories, a list of ids, or that many bare rows.

    THINGS' formats hold indices. They are the rows themselves where `items` is a number, and
    otherwise index `concepts`; triplets with a concept that is no item are dropped and counted.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if isinstance(items, int):
        concepts = items = [f"row {row}" for row in range(items)]
    if not isinstance(items, Taxonomy):
        items = Taxonomy(tuple(items), {BASIC: tuple(items)}, {})
        alike = [name for name, count in Counter(map(folded, items.basic)).items() if count > 1]
        if alike:
            raise InputError(f"Several items are called {alike[0]!r}, letter case aside.")
    return screen(_responses(path, settings, items, concepts), items.basic, settings, path)


def is_things(path: Path, settings: Reading) -> bool:
    """Whether the file is in one of THINGS' formats."""
    if settings.format:
        return settings.format == "things"
    if holds_submissions(path):
        return False
    bare = things.open_three_columns(path, settings)
    return bool(bare) or things.is_official(open_responses(path, settings))


def _responses(
    path: Path, settings: Reading, items: Taxonomy, concepts: Sequence[str] | None
) -> Responses:
    if settings.format == "experiment" or (not settings.format and holds_submissions(path)):
        return read_submissions(path, items)
    bare = things.open_three_columns(path, settings)
    sheet = bare or open_responses(path, settings)
    if settings.format == "table" or not (bare or settings.format or things.is_official(sheet)):
        return read_responses(sheet, settings, items)
    if concepts is None:
        raise InputError(
            f"{path} is in a THINGS format, whose numbers are lines of THINGS' list of concepts. "
            "Set format to things, so that the list is fetched. For numbers of your own items, "
            "give the file a header, and set format to table and index_base to 0 or 1."
        )
    read = things.read_three_columns if bare else things.read_official
    return things.among_categories(read(sheet, settings, len(concepts)), concepts, items)
