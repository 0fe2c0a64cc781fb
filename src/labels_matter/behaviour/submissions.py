"""The records that the exported experiment saves, and which of them count."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from labels_matter.behaviour.answer_files import FORMAT, AnswerFiles, Place
from labels_matter.behaviour.screening import Responses
from labels_matter.behaviour.shown import Shown
from labels_matter.common.errors import InputError
from labels_matter.common.plurals import counted
from labels_matter.study.taxonomy import Taxonomy, folded

# What stands for an id that a platform did not fill in. The page uses this pattern too, and both
# ignore case. A browser turns the start of `%DEVICE_ID%` into U+FFFD, so only the end is tested.
PLACEHOLDER = r"[{}]|%$|^\[.*\]$|^<.*>$|^(null|undefined|\$?prolific_pid|\$?workerid)$"
# Files that were joined end to end keep their byte-order marks.
_SPACE = re.compile(r"[\s\ufeff]*")


class _Answer(BaseModel, frozen=True):
    items: tuple[str, str, str]
    choice: Literal[0, 1, 2]
    ms: float = Field(ge=0, allow_inf_nan=False)


class _Submission(BaseModel):
    format: str = Field(pattern=f"^{FORMAT}$")
    version: Literal[1]
    submission: str
    worker: str | None
    started: float
    finished: bool
    exemplars: dict[str, str]
    answers: list[_Answer]

    @property
    def person(self) -> str:
        if self.worker and not re.search(PLACEHOLDER, self.worker, re.IGNORECASE):
            return folded(self.worker)
        return self.submission


_Found = tuple[Place, _Submission]


def read_submissions(path: Path, items: Taxonomy) -> Responses:
    files = AnswerFiles(path)
    fullest, conflicting = _merge(found for file in files.texts() for found in _parse(*file))
    # Of a worker's submissions, the first finished one counts.
    ranked = sorted(
        (pair for pair in fullest if pair[1].answers),
        key=lambda pair: (not pair[1].finished, pair[1].started, pair[1].submission),
    )
    if not ranked:
        raise InputError(
            f"{path} holds no answers from the exported experiment. Tables of responses must be "
            "joined into one file, with a column of participants."
        )
    people: dict[str, int] = {}
    exports: dict[tuple[tuple[str, str], ...], Shown] = {}
    rows = []
    for rank, (place, submission) in enumerate(ranked):
        person = people.setdefault(submission.person, len(people))
        export = tuple(submission.exemplars.items())
        if export not in exports:
            exports[export] = Shown(submission.exemplars, items)
        row = exports[export].row
        try:
            rows += [(*map(row, a.items), a.choice, person, rank, a.ms) for a in submission.answers]
        except InputError as error:
            raise place.refusal(str(error)) from None
    table = np.array(rows)
    codes = table[:, :-1].astype(np.int32)
    return Responses(
        *(codes[:, :3], codes[:, 3], True, codes[:, 4], codes[:, 5], table[:, -1]),
        skipped={"conflicting record": conflicting} if conflicting else {},
        origin=_origin(files, len(ranked)),
    )


def _merge(records: Iterable[_Found]) -> tuple[list[_Found], int]:
    """The fullest record of each submission, and how many answers only its other records hold.

    A reload or a second download saves the same answers again, with any later ones.
    """
    fullest: dict[str, _Found] = {}
    answers: dict[str, set[tuple[str, int, _Answer]]] = defaultdict(set)
    for place, found in records:
        answers[found.submission] |= {(found.person, *pair) for pair in enumerate(found.answers)}
        _, held = fullest.setdefault(found.submission, (place, found))
        if (len(found.answers), found.finished) > (len(held.answers), held.finished):
            fullest[found.submission] = place, found
    kept = sum(len(submission.answers) for _, submission in fullest.values())
    return list(fullest.values()), sum(map(len, answers.values())) - kept


def _origin(files: AnswerFiles, submissions: int) -> str:
    read = f"{counted(submissions, 'submission')} in {counted(files.read, 'file')}"
    others = (counted(n, f"{suffix or 'other'} file") for suffix, n in sorted(files.others.items()))
    return f"{read}; no answers in {', '.join(others)}" if files.others else read


def _parse(place: Place, text: str) -> Iterator[_Found]:
    """The submissions in one file: JATOS' plain-text export puts many one after another."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (end := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, end), end
        here = replace(place, line=line)
        try:
            value, end = decoder.raw_decode(text, start)
            yield here, _Submission.model_validate(value)
        except ValidationError as error:
            # Pydantic's own message quotes the input, which may be a worker's id.
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the content"
            raise here.refusal(
                f"It is not as the experiment saves it: {where}: {first['msg']}."
            ) from None
        except (ValueError, RecursionError) as error:
            raise here.refusal(
                f"It is not the experiment's JSON, or is cut short: {error}"
            ) from None
