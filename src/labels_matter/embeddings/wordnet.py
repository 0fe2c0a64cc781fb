"""Groups of categories from WordNet's hierarchy of nouns."""

import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import nltk.data
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader, WordNetError

from labels_matter.common.errors import InputError

_VERSION = "3.0"  # An id is a position in this version's files.


def ancestors(database: Path, wnids: Sequence[str], depth: int) -> list[str]:
    """The name of each id's ancestor `depth` steps below `entity`, or its own if it lies higher.

    `database` is NLTK's wordnet.zip or its folder. Of several paths the shortest counts, and of
    those the first by its ids from the top, so deeper groups always divide shallower ones.
    """
    if depth < 0:
        raise InputError(f"A depth in WordNet cannot be negative: {depth}.")
    with warnings.catch_warnings(action="ignore"):  # of other languages, and of unknown ids
        wordnet = _open(database.resolve())
        synsets = {wnid: _noun(wordnet, wnid) for wnid in wnids}
    if unknown := [repr(wnid) for wnid, synset in synsets.items() if synset is None]:
        raise InputError(
            f"WordNet {_VERSION} has no noun with the id {', '.join(unknown)}. An id is n and "
            "eight digits, as in ImageNet."
        )
    return _names([_path(synsets[wnid])[: depth + 1][-1] for wnid in wnids])


class _English(WordNetCorpusReader):
    def map_wn(self, version: str = "") -> None:
        """Only other languages need this map, for which NLTK would seek a WordNet of its own."""


def _open(database: Path) -> WordNetCorpusReader:
    if str(database) not in nltk.data.path:  # NLTK reads only below the places listed there.
        nltk.data.path.append(str(database))
    try:
        if database.is_dir():
            inner = database / "wordnet"
            root = nltk.data.FileSystemPathPointer(str(inner if inner.is_dir() else database))
        else:
            with zipfile.ZipFile(database) as archive:
                nouns = next((name for name in archive.namelist() if "data.noun" in name), "")
            root = nltk.data.ZipFilePathPointer(str(database), nouns.removesuffix("data.noun"))
        wordnet = _English(root, None)
    except (OSError, ValueError, zipfile.BadZipFile, WordNetError) as error:
        raise InputError(f"{database} is not NLTK's wordnet.zip or its folder: {error}") from error
    if (version := wordnet.get_version()) != _VERSION:
        raise InputError(
            f"{database} is WordNet {version or 'of an unknown version'}, in which ids stand for "
            f"other words. Use WordNet {_VERSION}, which is NLTK's wordnet.zip."
        )
    return wordnet


def _noun(wordnet: WordNetCorpusReader, wnid: str) -> Synset | None:
    is_id = re.fullmatch(r"n[0-9]{8}", wnid)
    return wordnet.synset_from_pos_and_offset("n", int(wnid[1:])) if is_id else None


def _path(synset: Synset) -> list[Synset]:
    return min(synset.hypernym_paths(), key=lambda path: (len(path), [s.offset() for s in path]))


def _names(synsets: list[Synset]) -> list[str]:
    """Each one's first word. Where several share it, its sense's number follows: `crane (4)`."""
    senses = [synset.name().replace("_", " ").rsplit(".n.", 1) for synset in synsets]
    uses = Counter(word for word, _ in set(map(tuple, senses)))
    return [word if uses[word] == 1 else f"{word} ({int(number)})" for word, number in senses]
