"""Reading a file of judgments in any of the formats."""

import logging
from collections.abc import Sequence
from pathlib import Path

from labels_matter.behaviour import things_triplets as things
from labels_matter.behaviour.answer_files import holds_submissions
from labels_matter.behaviour.headers import item_columns
from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.behaviour.response_table import read_responses
from labels_matter.behaviour.screening import Responses, screen
from labels_matter.behaviour.submissions import read_submissions
from labels_matter.common.errors import InputError
from labels_matter.io.by_position import distinct, read_ids
from labels_matter.io.spreadsheets import Sheet, find_sheet
from labels_matter.study.judgments import JudgmentsFile, Reading
from labels_matter.study.taxonomy import BASIC, Taxonomy


def import_judgments(
    settings: JudgmentsFile,
    path: Path,
    taxonomy: Taxonomy | None,
    concepts: Path | None,
    output: Path,
) -> None:
    """Read judgments of the taxonomy's categories or, with no taxonomy, of all THINGS concepts."""
    listed = read_ids(concepts) if concepts else None
    items = taxonomy or listed
    assert items is not None, "the benchmark is always given the list of concepts"
    judgments = read_judgments(path, settings, items, listed)
    if taxonomy:
        judgments = judgments.renumbered(taxonomy.by_name().basic)
    logging.getLogger(__name__).info("Read %s: %s", path, judgments.origin or "one table")
    save_judgments(judgments, output)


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
        ids = distinct(items)
        items = Taxonomy(ids, {BASIC: ids}, {})
    return screen(_responses(path, settings, items, concepts), items.basic, settings, path)


def is_things(path: Path, settings: Reading) -> bool:
    """Whether the file is in one of THINGS' formats."""
    if settings.format:
        return settings.format == "things"
    return not holds_submissions(path) and things.has_layout(_open_table(path, settings))


def _responses(
    path: Path, settings: Reading, items: Taxonomy, concepts: Sequence[str] | None
) -> Responses:
    if settings.format == "experiment" or (not settings.format and holds_submissions(path)):
        return read_submissions(path, items)
    sheet = _open_table(path, settings)
    if settings.format == "table" or not (settings.format or things.has_layout(sheet)):
        return read_responses(sheet, settings, items)
    if concepts is None:
        raise InputError(
            f"{path} is in a THINGS format, whose numbers are lines of THINGS' list of concepts. "
            "Set format to things, so that the list is fetched. For numbers of your own items, "
            "give the file a header, and set format to table and index_base to 0 or 1."
        )
    return things.read_things(sheet, settings, concepts, items)


def _open_table(path: Path, settings: Reading) -> Sheet:
    sheet = find_sheet(path, lambda header: bool(item_columns(header, settings)))
    if not sheet and settings.format != "table":
        sheet = things.open_three_columns(path, settings)
    if not sheet:
        columns = ", ".join(settings.item_columns or ("first", "second", "third"))
        raise InputError(
            f"{path} needs a header with the columns {columns} and the choice; item_columns and "
            "choice_column can name others. Only THINGS' three columns of indices need no header. "
            "If a fourth is the participant, set participant_column to its number, such as 4."
        )
    return sheet
