"""The command `score`: joining a file of vectors to a file of judgments, and scoring them."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from labels_matter.analysis.items import blaming, id_order
from labels_matter.behaviour.judgments import Judgments, load_judgments
from labels_matter.behaviour.read import is_things, read_judgments
from labels_matter.common.errors import InputError, suggestion
from labels_matter.io.by_position import distinct, read_ids, read_text_matrix
from labels_matter.io.features import read_features
from labels_matter.io.vector_files import HDF5_SUFFIXES, read_array
from labels_matter.measures.odd_one_out import Similarity, as_triplets, odd_one_out_accuracy
from labels_matter.measures.vectors import as_matrix, check_rows, group_means
from labels_matter.study.judgments import Reading
from labels_matter.study.taxonomy import folded


class Score(NamedTuple):
    accuracy: float
    n: int
    similarity: str
    source: str
    excluded: dict[str, int]


def run(args: Namespace) -> int:
    settings = _reading(args.read)
    score = score_files(
        args.embedding, args.judgments, args.similarity, args.items, args.by, settings
    )
    if args.json:
        print(json.dumps(score._asdict()))
        return 0
    print(
        f"accuracy {score.accuracy:.4f} on {score.n:,} {score.source} judgments "
        f"({score.similarity} similarity; chance is 1/3)"
    )
    for reason, count in score.excluded.items():
        print(f"left out: {count:,} {reason}")
    return 0


def score_files(
    embedding: Path,
    judgments: Path,
    similarity: Similarity,
    items: Path | None,
    by: str | None,
    settings: Reading,
) -> Score:
    """Join by id. Only where neither file has ids is an item's number the row of its vector.

    `items` lists the ids of one side, where only the other has them.
    """
    if not judgments.exists():
        raise InputError(f"{judgments} does not exist.")
    if settings.model_fields_set and judgments.suffix.lower() in (".npy", *HDF5_SUFFIXES):
        raise InputError(f"--read is for tables, and {judgments} has a fixed layout.")
    vectors, ids = read_embedding(embedding, by)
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


def _reading(assignments: Sequence[str]) -> Reading:
    """Settings from `key=value` texts, in which commas separate the values of a list."""
    values: dict[str, object] = {}
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        if key not in Reading.model_fields:
            raise InputError(
                f"--read has no key {key!r}. It has {', '.join(Reading.model_fields)}."
            )
        if key.endswith("_columns"):
            values[key] = text.split(",")
        else:
            values[key] = int(text) if key.endswith("_base") and text.isdecimal() else text
    try:
        return Reading.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--read {problem['loc'][0]}: {problem['msg']}") from error


def _numbered(path: Path, settings: Reading, count: int) -> Judgments:
    """Judgments of items that are known only by their numbers, below `count`."""
    if path.suffix.lower() != ".npy":
        return read_judgments(path, settings, count)
    array = read_array(path)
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


_OTHER_ARRAYS = (".npz", ".mat", ".pt", ".pth", ".pkl")

# A row per item, with the items' ids where the file has them.
Embedding = tuple[np.ndarray, tuple[str, ...] | None]


def read_embedding(path: Path, by: str | None = None) -> Embedding:
    """A feature file gives a row per `basic` category, or with `by="image"` a row per image."""
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if path.suffix.lower() in HDF5_SUFFIXES:
        return _from_features(path, by or "basic")
    if by:
        raise InputError(f"--by goes with a feature file (.h5), and {path} is not one.")
    if path.suffix.lower() in _OTHER_ARRAYS:
        raise InputError(f"{path}: {path.suffix} is not read. Save the matrix with numpy.save.")
    matrix = read_array(path) if path.suffix.lower() == ".npy" else read_text_matrix(path)
    with blaming(path):
        return as_matrix(matrix), None


def _from_features(path: Path, by: str) -> Embedding:
    file = read_features(path)
    with blaming(path):
        check_rows(as_matrix(file.features), file.image, nonzero=False)
        if by == "image":
            return file.features, distinct(file.image.tolist())
        id_order(file)
        names = np.unique(file.basic[file.fresh])
        if len(names) < 3:
            raise InputError("It has fewer than three categories. To score images, add --by image.")
        means = group_means(file.features, names.searchsorted(file.basic), file.fresh)
        return means, distinct(names.tolist())
