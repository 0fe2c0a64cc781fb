"""Vectors for labels, from fastText's .bin models or from tables of words in text."""

import gzip
import io
import shutil
import struct
import tempfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import redirect_stderr
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.assets import Asset
from labels_matter.io.features import write_features

MAX_LINE_CHARACTERS = 1 << 20
# Of a .bin model: magic number, width, kind of model, n-gram buckets, words, labels.
_MODEL_HEADER = struct.Struct("<i4xi24xii24xii")
_MAGIC, _SUPERVISED = 793712314, 3


def label_vectors(asset: Asset, labels: Sequence[str], output: Path) -> None:
    """Write a feature file with a row per distinct label. Each must have a vector of its own."""
    vectors, problems = vectors_of(asset.path, labels)
    if problems := problems + collisions(vectors):
        raise InputError(
            f"{asset.path.name} does not give every label its own vector. Reword these labels, or "
            "use other word vectors:\n  " + "\n  ".join(problems)
        )
    names, features = list(vectors), np.stack(list(vectors.values()))
    provenance = {"word_vectors": asset.path.name, "fingerprint": asset.fingerprint}
    write_features(output, [{"features": features}], names, names, provenance)


def vectors_of(path: Path, labels: Collection[str]) -> tuple[dict[str, np.ndarray], list[str]]:
    """The labels that have a vector, and what is wrong with each of the others.

    A label of one word has that word's vector. One of several, parted by spaces or underscores,
    has the mean of their unit-length vectors, unless the table lists it whole, as `hot_dog`.
    """
    words = {label: words_of(label) for label in labels}
    phrases = {label: _composed(label) for label in labels if "_" in label and " " not in label}
    needed = set(chain(phrases.values(), *words.values()))
    table = _table(path, needed)
    words |= {label: [phrase] for label, phrase in phrases.items() if phrase in table}
    problems = []
    vectors: dict[str, np.ndarray] = {}
    for label, parts in words.items():
        if missing := [word for word in parts or [label] if word not in table]:
            problems.append(
                f"{label!r}: there is no vector for {', '.join(map(repr, missing))}"
                + (". Only spaces and underscores part words" if "-" in "".join(missing) else "")
            )
        elif not all(np.isfinite(table[word]).all() and table[word].any() for word in parts):
            problems.append(f"{label!r}: its vector is zero or not finite")
        elif len(parts) == 1:
            vectors[label] = table[parts[0]]
        else:
            vectors[label] = np.mean([_unit(table[word]) for word in parts], axis=0)
    return vectors, problems


def words_of(label: str) -> list[str]:
    return _composed(label).replace("_", " ").split()


def collisions(vectors: dict[str, np.ndarray]) -> list[str]:
    problems = [f"{label!r}: its words cancel out" for label, v in vectors.items() if not v.any()]
    # By direction, since classes are ranked by cosine.
    units = {label: _unit(vector) for label, vector in vectors.items() if vector.any()}
    if not units:
        return problems
    matrix = np.stack(list(units.values()))
    sharing = defaultdict(list)
    for label, unit in units.items():
        sharing[int(np.argmax(matrix @ unit > 1 - 1e-10))].append(repr(label))
    shared = (names for names in sharing.values() if len(names) > 1)
    return problems + [f"{' and '.join(names)} have the same vector" for names in shared]


def _table(path: Path, words: Collection[str]) -> dict[str, np.ndarray]:
    suffix = path.suffix.lower()
    if suffix == ".bin":
        return _from_model(path, words, path)
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                name = _member(archive, path)
                return _from_stream(archive.open(name), name, words, path)
        opener: Any = gzip.open if suffix == ".gz" else open
        return _from_stream(opener(path, "rb"), path.stem if suffix == ".gz" else "", words, path)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        kind = "zip" if suffix == ".zip" else "gzip"
        raise InputError(f"{path} is not a whole {kind} file: {error}") from error


def _member(archive: zipfile.ZipFile, path: Path) -> str:
    """fastText's zips may hold the same vectors twice. The .vec is read without unpacking."""
    names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
    for suffix in (".vec", ".bin", ".txt"):
        match [name for name in names if name.lower().endswith(suffix)]:
            case [name]:
                return name
            case [_, *_] as several:
                raise InputError(f"{path} holds {', '.join(several)}. Unpack the one to use.")
    raise InputError(f"{path} holds no .vec, .bin or .txt file.")


def _from_stream(
    stream: IO[bytes], name: str, words: Collection[str], path: Path
) -> dict[str, np.ndarray]:
    with stream:
        if not name.lower().endswith(".bin"):
            return _from_text(io.TextIOWrapper(stream, "utf-8-sig", "replace"), words, path)
        _least_size(stream, path)  # What is no model is refused before gigabytes are unpacked.
        stream.seek(0)
        with tempfile.NamedTemporaryFile(suffix=".bin") as unpacked:
            shutil.copyfileobj(stream, unpacked)
            unpacked.flush()
            return _from_model(Path(unpacked.name), words, path)


def _from_model(file: Path, words: Collection[str], path: Path) -> dict[str, np.ndarray]:
    """Only words in the vocabulary: fastText makes up a vector for any typo or foreign word."""
    import fasttext

    with file.open("rb") as stream:
        if file.stat().st_size < _least_size(stream, path):
            raise InputError(f"{path} is shorter than its header says. Fetch it again.")
    try:
        with redirect_stderr(io.StringIO()):  # It always warns that its class was renamed.
            model = fasttext.load_model(str(file))
    except (ValueError, MemoryError) as error:
        raise InputError(f"{path} cannot be loaded as a fastText model: {error}") from error
    spelling: dict[str, str] = {}
    if any(model.get_word_id(word) < 0 for word in words):
        for token in model.get_words(on_unicode_error="replace"):
            spelling.setdefault(_composed(token).casefold(), token)
    known = {w: w if model.get_word_id(w) >= 0 else spelling.get(w.casefold()) for w in words}
    return {
        word: model.get_word_vector(token).astype(np.float64)
        for word, token in known.items()
        if token
    }


def _least_size(model: IO[bytes], path: Path) -> int:
    """fastText loads a cut-off model without complaint, and then gives wrong vectors."""
    head = model.read(_MODEL_HEADER.size).ljust(_MODEL_HEADER.size, b"\0")
    magic, width, kind, buckets, words, labels = _MODEL_HEADER.unpack(head)
    if magic != _MAGIC:
        raise InputError(f"{path} is not a fastText model. Save other vectors as text (.vec).")
    rows = words + buckets + (labels if kind == _SUPERVISED else words)
    return _MODEL_HEADER.size + 4 * width * rows


def _from_text(file: IO[str], words: Collection[str], path: Path) -> dict[str, np.ndarray]:
    """Each word's own row, or failing that the first (most frequent) in another letter case."""
    folded = {word.casefold() for word in words}
    exact: dict[str, np.ndarray] = {}
    other: dict[str, np.ndarray] = {}
    width = 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"{path}, line {number}, is too long for a word vector.")
        if not width:
            width, is_header = _width(line, path)
            if is_header:
                continue
        # Only ASCII blanks part a token from its numbers: others occur within tokens.
        token, _, numbers = line.replace("\t", " ").lstrip(" ").partition(" ")
        token = _composed(token)
        if token.casefold() not in folded or token in exact:
            continue
        vector = _numbers(numbers, width, f"{path}, line {number} ({token!r})")
        if vector is None:
            continue
        other.setdefault(token.casefold(), vector)
        if token in words:
            exact[token] = vector
        if len(exact) == len(words):
            break
    return {
        word: exact.get(word, other[word.casefold()]) for word in words if word.casefold() in other
    }


def _width(line: str, path: Path) -> tuple[int, bool]:
    """The vectors' length by the first line that is not empty, and whether it is a header."""
    fields = [field.decode() for field in line.encode().split()]
    if not fields:
        return 0, True
    if len(fields) == 2 and all(field.isdecimal() for field in fields):
        return int(fields[1]), True
    if len(fields) < 3 or not all(map(_is_number, fields[1:])):
        raise InputError(
            f"{path} is not a table of word vectors. It should be UTF-8 text that starts with "
            "`count width`, or with a word and its numbers, parted by spaces. A fastText model "
            "must be named .bin, and a compressed file .gz or .zip."
        )
    return len(fields) - 1, False


def _numbers(text: str, width: int, where: str) -> np.ndarray | None:
    """None if the row is a longer token's, such as `ice cream` when `ice` is sought."""
    fields = text.split()
    if len(fields) > width and not _is_number(fields[0]):
        return None
    if len(fields) != width or not all(map(_is_number, fields)):
        raise InputError(f"{where}: the word should be followed by {width} numbers.")
    return np.array(fields, np.float64)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
