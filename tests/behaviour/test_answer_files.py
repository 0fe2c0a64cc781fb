"""The experiment's answers, as people pack them, damage them and rename their categories."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest

from labels_matter.behaviour.read import read_judgments
from labels_matter.common.errors import InputError
from labels_matter.study.judgments import Reading
from labels_matter.study.taxonomy import Taxonomy
from tests.archives import tar_bytes, write_files

PICTURES = {"cat": "c/1.jpg", "dog": "d/1.jpg", "bée": "b/1.jpg"}


def record(name, choices, worker=None, pictures=PICTURES):
    answers = [{"items": list(pictures), "choice": choice, "ms": 900} for choice in choices]
    fields = {"format": "labels-matter-responses", "version": 1, "submission": name}
    fields |= {"worker": worker, "started": 1, "finished": True, "exemplars": pictures}
    return json.dumps(fields | {"answers": answers}, ensure_ascii=False).encode() + b"\n"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(files, items=tuple(PICTURES)):
        write_files(tmp_path, files)
        return read_judgments(tmp_path, Reading(), items)

    return read


B = record("b", [1, 2])
PACKED = {
    "all.zip": zipped({"week 1.jrzip": zipped({"1/data.txt": B})}),
    "above.zip": zipped({"../answers/b.json": B}),
    "b.json.gz": gzip.compress(B),
    "b.log.bz2": bz2.compress(B),
    "b.XZ": lzma.compress(B),
    "all.tar.gz": gzip.compress(tar_bytes({"./b.json": B})),
    "all.tgz": gzip.compress(tar_bytes({"b.json.gz": gzip.compress(B)})),
    "notepad.log": B.decode().encode("utf-16"),
    "b.json": B.decode().encode("utf-16-be"),
    "joined.txt": B.decode().encode("utf-8-sig") * 2,
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_answers_are_read_in_a_folder_and_alone(read, tmp_path, name):
    judgments = read({"a.json": record("a", [0]), name: PACKED[name], "paid.csv": b"who,paid"})
    assert judgments.choice.tolist() == [0, 1, 2]
    assert judgments.origin == "2 submissions in 2 files; no answers in 1 .csv file"
    assert read_judgments(tmp_path / name, Reading(), tuple(PICTURES)).choice.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "content", "inner", "told"),
    [
        ("SECRET.7z", b"7z", "", "cannot be read"),
        ("SECRET.gz", gzip.compress(B)[:-9], "", "damaged"),
        ("SECRET.json", B.decode().encode("cp1252"), "", "not UTF-8"),
        ("SECRET.txt", B + b"\n" + B[:50] + b"\n" + B, "", "line 3: .* cut short"),
        ("all.zip", zipped({"SECRET.txt": B + B.replace(b"900", b"-1")}), "/SECRET.txt", "line 2"),
        ("SECRET.txt", B + record("c", [0]).replace(b"cat", b"cow"), "", "line 2: 'cow'"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_only_in_a_note(read, tmp_path, name, content, inner, told):
    with pytest.raises(InputError, match=told) as refusal:
        read({"Z.json": record("a", [0]), name: content})
    assert "SECRET" not in str(refusal.value)
    assert refusal.value.__notes__ == [f"That file is {tmp_path / name}{inner}"]


def test_a_linked_folder_is_not_passed_over(read, tmp_path):
    (tmp_path / "more").symlink_to(tmp_path.parent)
    with pytest.raises(InputError, match="links to a folder"):
        read({"b.json": B})


def test_limits_hold_for_what_is_unpacked(read, monkeypatch):
    monkeypatch.setattr("labels_matter.behaviour.answer_files.MAX_BYTES", 5000)
    with pytest.raises(InputError, match="limit"):
        read({"b.gz": gzip.compress(B * 50)})
    packed = B
    for _ in range(9):
        packed = gzip.compress(packed)
    with pytest.raises(InputError, match="more than 8 archives"):
        read({"a" + ".gz" * 9: packed})


def test_differing_records_of_one_submission_are_counted(read):
    records = [0, 1, 2, 2], [0, 1], [0, 1, 1], [0, 1, 1], [2]
    judgments = read({f"{n}.json": record("a", choices) for n, choices in enumerate(records)})
    assert judgments.choice.tolist() == [0, 1, 2, 2]
    assert judgments.exclusions["conflicting record"] == 2


def test_a_placeholder_that_an_earlier_page_stored_is_no_id(read):
    judgments = read({f"{name}.json": record(name, [0], "%PROLIFIC_PID%") for name in "ab"})
    assert judgments.participant.tolist() == [0, 1]


def taxonomy(basic, **ids):
    basic = tuple(basic.split())
    return Taxonomy(basic, {"basic": basic}, {k: tuple(v.split()) for k, v in ids.items()})


NAMED = {"cat": "cat/tom.jpg", "dog": "dog/rex.jpg", "bée": "bée/1.jpg"}


@pytest.mark.parametrize(
    ("pictures", "now", "rows"),
    [
        (PICTURES, taxonomy("bee kitten dog", folder="b c d", exemplar="1 1 1"), [1, 2, 0]),
        (PICTURES, taxonomy("cat dog bée", folder="d c b", exemplar="1 1 1"), [1, 0, 2]),
        (PICTURES, taxonomy("猫 狗 蜜蜂", things_id="b x y", wnid="c d b"), [0, 1, 2]),
        (NAMED, taxonomy("dog kitten bée", exemplar="rex.jpg tom.jpg 1.jpg"), [1, 0, 2]),
        (NAMED, taxonomy("cat dog bée", things_id="dog dog1 bee"), [0, 1, 2]),
    ],
    ids=["renamed", "swapped", "translated", "with its folder", "an id like another's name"],
)
def test_answers_follow_their_pictures_to_new_labels(read, pictures, now, rows):
    judgments = read({"a.json": record("a", [0], pictures=pictures)}, now)
    assert judgments.triplets.tolist() == [rows]


def test_two_items_never_become_one_category(read):
    now = taxonomy("cat dog bée", things_id="c x b")
    assert read({"a.json": B.replace(b'["cat"', b'["CAT"', 1)}, now).triplets[:, 0].tolist() == [
        0,
        0,
    ]
    with pytest.raises(InputError, match="both would now be 'dog'"):
        read({"a.json": B}, taxonomy("cat dog bée", things_id="x c b"))


def test_a_file_name_that_categories_share_identifies_none(read):
    with pytest.raises(InputError, match=r"'cat' is not a known item.*column 'folder'"):
        read({"a.json": B}, taxonomy("fox dog bée", exemplar="1.jpg 1.jpg 1.jpg"))
