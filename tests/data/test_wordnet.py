import pytest

from labels_matter.common.errors import InputError
from labels_matter.embeddings.wordnet import ancestors
from tests import archives

# Each synset's parents. What follows a # tells apart the senses of a word.
PARENTS = {
    "entity": [],
    "living_thing": ["entity"],
    "artifact": ["entity"],
    "food": ["entity"],
    "bird": ["living_thing"],
    "crane#1": ["bird"],
    "crane#2": ["artifact"],
    "goose": ["bird", "food"],
    "mushroom": ["food", "living_thing"],
}
LINE = 100
IDS = {name: f"n{LINE * row:08}" for row, name in enumerate(PARENTS, 1)}


def miniature(version="3.0"):
    """WordNet's files. A synset's id is the position of its line, so lines have one length."""
    notice = f"  1 WordNet {version} Copyright 2006 by Princeton University."
    lines, senses = [notice], {}
    for name, parents in PARENTS.items():
        word, offset = name.partition("#")[0], IDS[name][1:]
        pointers = "".join(f" @ {IDS[parent][1:]} n 0000" for parent in parents)
        lines.append(f"{offset} 03 n 01 {word} 0 {len(parents):03}{pointers} | a gloss")
        senses.setdefault(word, []).append(offset)
    parts = ("noun", "verb", "adj", "adv")
    files = {name: "" for p in parts for name in (f"data.{p}", f"index.{p}", f"{p}.exc")}
    files["lexnames"] = "".join(f"{number:02} noun.file{number} 1\n" for number in range(4))
    files["data.adj"] = notice + "\n"
    files["data.noun"] = "".join(line.ljust(LINE - 1) + "\n" for line in lines)
    files["index.noun"] = "".join(
        f"{word} n {len(own)} 0 {len(own)} 0 {' '.join(own)}\n" for word, own in senses.items()
    )
    return {f"wordnet/{name}": text.encode() for name, text in files.items()}


@pytest.fixture
def database(tmp_path):
    return archives.write_zip(tmp_path / "wordnet.zip", miniature())


def groups(database, names, depth):
    return ancestors(database, [IDS[name] for name in names], depth)


def test_the_zip_and_its_folder_give_the_ancestor_at_each_depth(tmp_path, database):
    folder = archives.write_files(tmp_path / "unpacked", miniature())
    names = ["crane#1", "crane#2", "bird"]
    for place in (database, folder, folder / "wordnet"):
        assert [groups(place, names, depth) for depth in (0, 1, 2, 9)] == [
            ["entity"] * 3,
            ["living thing", "artifact", "living thing"],
            ["bird", "crane", "bird"],
            ["crane (1)", "crane (2)", "bird"],
        ]


def test_the_shortest_path_counts_and_then_the_lowest_ids(database):
    assert groups(database, ["goose", "mushroom"], 1) == ["food", "living thing"]


@pytest.mark.parametrize("wnid", ["n00000101", "n99999999", "n00000000", "v00000100", "100", ""])
def test_an_unknown_id_is_named(database, wnid):
    with pytest.raises(InputError, match=f"no noun with the id '{wnid}'"):
        ancestors(database, [IDS["bird"], wnid], 1)


def test_another_version_is_refused(tmp_path):
    files = {name.replace("/", "31/"): data for name, data in miniature("3.1").items()}
    with pytest.raises(InputError, match=r"is WordNet 3\.1"):
        groups(archives.write_zip(tmp_path / "wordnet31.zip", files), ["bird"], 1)


def test_what_is_no_wordnet_is_refused(tmp_path, database):
    database.write_bytes(database.read_bytes()[:-200])
    other = archives.write_zip(tmp_path / "other.zip", {"a.txt": b"a"})
    for place in (database, other, tmp_path):
        with pytest.raises(InputError, match=r"is not NLTK's wordnet\.zip"):
            groups(place, ["bird"], 1)
