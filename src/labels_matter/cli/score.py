"""The command `score`: joining a file of vectors to a file of judgments, and scoring them."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import multimode
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import ValidationError

from labels_matter.analysis.items import blaming
from labels_matter.behaviour.answer_files import holds_submissions
from labels_matter.behaviour.headers import item_columns
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.behaviour.matrix_files import is_rsatoolbox
from labels_matter.behaviour.pair_table import open_pairs
from labels_matter.behaviour.read import is_things, read_judgments
from labels_matter.cli.embedding import read_embedding
from labels_matter.cli.score_matrices import Correlation, score_matrices
from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.arrays import ARRAY_SUFFIXES, HDF5_SUFFIXES, read_arrays, refuse_pickle
from labels_matter.io.by_position import read_ids
from labels_matter.io.spreadsheets import HEAD_ROWS, find_sheet, read_rows
from labels_matter.measures.odd_one_out import Similarity, as_triplets, odd_one_out_accuracy
from labels_matter.study.judgments import Reading
from labels_matter.study.rsa import MatrixReading
from labels_matter.study.taxonomy import folded

AnyReading = TypeVar("AnyReading", Reading, MatrixReading)


class Score(NamedTuple):
    accuracy: float
    n: int
    similarity: str
    source: str
    excluded: dict[str, int]

    def __str__(self) -> str:
        return (
            f"accuracy {self.accuracy:.4f} on {self.n:,} {self.source} judgments "
            f"({self.similarity} similarity; chance is 1/3)"
        ) + "".join(f"\nleft out: {count:,} {reason}" for reason, count in self.excluded.items())


def run(args: Namespace) -> int:
    score: Score | Correlation
    path, stated = args.judgments, _assigned(args.read)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if _holds_triplets(path, stated):
        if args.distance or args.comparison:
            raise InputError(f"{path} is read as triplets, which take --similarity alone.")
        options = args.items, args.by, _reading(Reading, stated), args.variable
        score = score_files(args.embedding, path, args.similarity or "cosine", *options)
    else:
        if args.similarity:
            raise InputError(f"{path} holds no triplets, so use --distance for --similarity.")
        vectors, ids = read_embedding(args.embedding, args.by, args.variable)
        listed = read_ids(args.items) if args.items else None
        given = args.embedding, vectors, ids, path, listed, _reading(MatrixReading, stated)
        score = score_matrices(*given, args.distance or "cosine", args.comparison or "spearman")
    print(json.dumps(score._asdict()) if args.json else score)
    return 0


def _holds_triplets(path: Path, stated: dict[str, object]) -> bool:
    """Rather than dissimilarities: by the settings that are given, or else by the content."""
    refuse_pickle(path)
    if isinstance(columns := stated.get("item_columns"), list):
        return len(columns) != 2
    if own := stated.keys() - (Reading.model_fields.keys() & MatrixReading.model_fields):
        return own <= Reading.model_fields.keys()
    suffix = path.suffix.lower()
    if suffix in HDF5_SUFFIXES:
        return not is_rsatoolbox(path)
    if suffix in ARRAY_SUFFIXES:
        return suffix == ".npy" and read_arrays(path)[path.stem].shape[1:] == (3,)
    if holds_submissions(path):
        return True
    if suffix == ".json":
        return False
    if find_sheet(path, lambda header: bool(item_columns(header, Reading()))):
        return True
    widths = [len(row.cells) for row in islice(read_rows(path), HEAD_ROWS)]
    is_narrow = max(multimode(widths), default=3) in (2, 3)
    return (is_narrow or bool(stated)) and not open_pairs(path, MatrixReading())


def score_files(
    embedding: Path,
    judgments: Path,
    similarity: Similarity,
    items: Path | None,
    by: str | None,
    settings: Reading,
    variable: str | None = None,
) -> Score:
    """Join by id. Only where neither file has ids is an item's number the row of its vector.

    `items` lists the ids of one side, where only the other has them.
    """
    if settings.model_fields_set and judgments.suffix.lower() in (".npy", *HDF5_SUFFIXES):
        raise InputError(f"--read is for tables, and {judgments} has a fixed layout.")
    vectors, ids = read_embedding(embedding, by, variable)
    listed = read_ids(items) if items else None
    numbered = _is_numbered(judgments, settings)
    if listed is not None and numbered == (ids is None):
        raise InputError(
            f"{embedding} and {judgments} both have only numbers, so --items cannot join them. "
            "Put the rows in the order in which the judgments number the items, and drop --items."
            if numbered
            else f"{embedding} and {judgments} both name their items, so drop --items."
        )
    if ids is None and listed is not None:
        if len(listed) != len(vectors):
            raise InputError(
                f"{items} has {len(listed)} ids, and {embedding} has {len(vectors)} rows."
            )
        ids = listed
    if not numbered:
        if ids is None:
            raise InputError(
                f"{judgments} names its items, so name the rows of {embedding} with --items FILE. "
                "If its items are row numbers, add --read index_base=0, or 1."
            )
        judged = _named(judgments, settings, ids)
    elif ids is None:
        judged = _numbered(judgments, settings, len(vectors))
    elif listed is None:
        raise InputError(
            f"{judgments} numbers its items and {embedding} names them. List the id that each "
            "number stands for with --items FILE; for THINGS that is unique_id.txt."
        )
    else:
        named = replace(_numbered(judgments, settings, len(listed)), items=listed)
        judged = _joined(named, ids, judgments)
    with blaming(embedding):
        accuracy = odd_one_out_accuracy(vectors, judged.odd_last(), similarity, names=ids)
    excluded = {reason: count for reason, count in judged.exclusions.items() if count}
    return Score(accuracy, len(judged.choice), similarity, judged.source, excluded)


def _assigned(assignments: Sequence[str]) -> dict[str, object]:
    """From `key=value` texts, in which commas separate the values of a list."""
    keys = Reading.model_fields | MatrixReading.model_fields
    values: dict[str, object] = {}
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        if key not in keys:
            raise InputError(f"--read has no key {key!r}. It has {', '.join(keys)}.")
        if key.endswith("_columns"):
            values[key] = text.split(",")
        else:
            values[key] = int(text) if key.endswith("_base") and text.isdecimal() else text
    return values


def _reading(kind: type[AnyReading], values: dict[str, object]) -> AnyReading:
    if odd := sorted(values.keys() - kind.model_fields.keys()):
        raise InputError(f"--read mixes keys of triplets and of dissimilarities, such as {odd[0]}.")
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--read {problem['loc'][0]}: {problem['msg']}") from error


def _numbered(path: Path, settings: Reading, count: int) -> Judgments:
    """Judgments of items that are known only by their numbers, below `count`."""
    if path.suffix.lower() != ".npy":
        return read_judgments(path, settings, count)
    array = read_arrays(path)[path.stem]
    with blaming(path):
        triplets = as_triplets(array, count)
    return Judgments((), triplets, np.full(len(triplets), 2))


def _named(path: Path, settings: Reading, ids: Sequence[str]) -> Judgments:
    if path.suffix.lower() not in HDF5_SUFFIXES:
        return read_judgments(path, settings, ids)
    try:
        return _joined(load_judgments(path), ids, path)
    except OSError as error:
        raise InputError(f"{path} cannot be read as HDF5: {error}") from error


def _is_numbered(path: Path, settings: Reading) -> bool:
    if path.suffix.lower() in HDF5_SUFFIXES:
        return False
    if path.suffix.lower() == ".npy" or settings.index_base is not None:
        return True
    return is_things(path, settings)


def _joined(judged: Judgments, ids: Sequence[str], path: Path) -> Judgments:
    """`judged` renumbered by `ids`, without the responses about an item that is not among them."""
    row_of = {folded(name): row for row, name in enumerate(ids)}
    rows = np.array([row_of.get(folded(item), -1) for item in judged.items], np.int32)
    triplets = rows[judged.triplets]
    kept = (triplets >= 0).all(axis=1)
    if not kept.any():
        absent = judged.items[judged.triplets[0, triplets[0].argmin()]]
        raise InputError(
            f"No triplet of {path} has a vector for all three items. The first lacks {absent!r}."
            + suggestion(absent, ids)
        )
    exclusions = {**judged.exclusions, "with an item that has no vector": int((~kept).sum())}
    return Judgments(
        tuple(ids), triplets[kept], judged.choice[kept], source=judged.source, exclusions=exclusions
    )
