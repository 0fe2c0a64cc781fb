import hashlib

import pytest
from pydantic import ValidationError

from labels_matter.cli.checking import check_study
from labels_matter.images.sources.source import list_entries
from labels_matter.study.benchmark import ThingsBenchmark
from labels_matter.study.digests import digest
from labels_matter.study.images import Images
from labels_matter.study.loading import read_settings
from tests import archives

PICTURE = archives.pictures("a", 1, (8, 8))["a"]


def ids(source):
    return [entry.image for entry in list_entries(source)]


@pytest.fixture
def photos(tmp_path):
    return archives.write_folder(tmp_path / "photos", {"a": PICTURE * 40, "b": PICTURE * 6})


def test_caps_are_nested_and_leave_small_classes_whole(photos, plan):
    sources = [plan("folder", photos, max_per_class=cap) for cap in (4, 10, 40, None)]
    four, ten, forty, every = map(ids, sources)
    assert [source.expected_images for source in sources] == [8, 16, 46, 46]
    assert [len(four), len(ten), len(forty)] == [8, 16, 46]
    assert set(four) < set(ten) < set(every)
    assert ten == sorted(ten)
    assert forty == every
    assert len({source.fingerprint for source in sources}) == 4


def test_the_choice_goes_by_ids_alone(tmp_path, plan):
    files = {f"a/a_{n:02}s.jpg": PICTURE[0] for n in range(30)}
    folder = archives.write_files(tmp_path / "things", files | {"b/b_1.jpg": PICTURE[0]})
    backwards = archives.write_zip(tmp_path / "things.zip", dict(reversed(files.items())))
    kept = ids(plan("things", backwards, max_per_class=3))
    assert ids(plan("folder", folder, max_per_class=3)) == [*kept, "b/b_1.jpg"]
    # A change to these would change the pictures of every study with a cap.
    assert kept == ["a/a_19s.jpg", "a/a_23s.jpg", "a/a_27s.jpg"]


def test_the_choice_is_independent_of_the_split(finder, taxonomy_of):
    def toy(**cap):
        source = Images(train={"kind": "toy", "per_class": 2000, **cap}).train
        return ids(source.plan(taxonomy_of("a"), finder))

    by_split = sorted(toy(), key=lambda image: hashlib.sha256(image.encode()).digest())
    assert 70 < len(set(toy(max_per_class=500)) & set(by_split[:400])) < 130


def test_without_a_cap_the_fingerprint_is_the_released_one(photos, plan):
    source = plan("folder", photos)
    assert source.fingerprint == digest({"kind": "folder"}, None, [source.assets[0].fingerprint])


@pytest.mark.parametrize("kind", ["toy", "tiny_imagenet"])
def test_a_cap_does_not_make_other_pictures(kind):
    with pytest.raises(ValidationError, match="test names the training pictures"):
        Images(train={"kind": kind, "max_per_class": 5}, test=kind)


def test_a_folder_read_as_things_keeps_its_cap(photos):
    images = {"kind": "folder", "location": str(photos), "max_per_class": 2}
    assert ThingsBenchmark(images=images).photographs.max_per_class == 2


@pytest.mark.parametrize("own_test", [False, True])
def test_check_counts_within_the_cap_which_spares_exemplars(tmp_path, plan, own_test):
    classes = archives.pictures("abc", 30, (8, 8))
    photos, others = (archives.write_folder(tmp_path / name, classes) for name in ("p", "q"))
    plain = ids(plan("folder", photos, max_per_class=10))
    dropped = {c: next(n for n in range(30) if f"{c}/{n}.jpg" not in plain) for c in classes}
    rows = "".join(f"{c},{n}.jpg\n" for c, n in dropped.items())
    (tmp_path / "t.csv").write_text(f"basic,exemplar\n{rows}")
    test = f"{{kind: folder, location: {others}, max_per_class: 10}}" if own_test else "null"
    (tmp_path / "study.yaml").write_text(
        "name: cap\ntaxonomy: t.csv\ncache_dir: cache\nconditions: [basic]\n"
        f"images: {{train: {{kind: folder, location: p, max_per_class: 10}}, test: {test}}}\n"
    )
    found = check_study(read_settings([tmp_path / "study.yaml"]))
    assert found.problems == []
    counts = [found.images[part]["a"] for part in ("train", "validation", "test")]
    assert counts == ([9, 1, 10] if own_test else [7, 1, 2])
    tested = ids(found.plan.images["test"].source)
    assert set(tested) - set(plain) == {f"{c}/{n}.jpg" for c, n in dropped.items()}
    assert ids(found.plan.images["train"].source) == (plain if own_test else tested)
