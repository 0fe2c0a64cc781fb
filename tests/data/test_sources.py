import pickle
import shutil
import subprocess
import sys
import unicodedata
import zipfile
from functools import partial
from typing import Literal

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from labels_matter.common.errors import InputError
from labels_matter.images.decoding import encode, fit_image
from labels_matter.images.sources.folder import Folder
from labels_matter.images.sources.source import Entry, list_entries
from labels_matter.images.sources.stored import Archive
from labels_matter.io import fingerprints
from labels_matter.io.download import download
from labels_matter.study.addresses import Published
from labels_matter.study.base import Location, one_of
from labels_matter.study.images import Images
from labels_matter.study.loading import load_study
from labels_matter.workflow.shipped import STUDIES
from tests import archives

WNIDS = ("n03", "n01", "n02")
PICTURES = archives.pictures(WNIDS, 4)


@pytest.fixture
def two(taxonomy_of):
    return taxonomy_of(["c", "a"], wnid=["n03", "n01"], things_id=["n03", "n01"])


def test_every_imagenet_layout_gives_the_same_store(tmp_path, plan, stored, two):
    nested = archives.write_ilsvrc2012(tmp_path / "train.tar", PICTURES)
    tars = archives.write_class_tars(tmp_path / "tars", PICTURES)
    files = {
        f"{part}/{wnid}/{wnid}_{n}.JPEG": data
        for part in ("train", "val")
        for wnid in WNIDS
        for n, data in enumerate(PICTURES[wnid])
    }
    tree = archives.write_files(tmp_path / "tree", files)
    sources = [plan("ilsvrc2012", place, two) for place in (nested, tars, tree)]
    with archives.serve(tars) as server:
        sources += [plan("imagenet_classes", place, two) for place in (tars, server.url)]
        for asset in sources[-1].assets:
            download(asset)
    assert sorted(path for path, _ in server.requests) == ["/n01.tar", "/n03.tar"]
    stores = [stored(source) for source in sources] + [stored(sources[0], threads=1)]
    assert len({store.digest for store in stores}) == 1
    assert stores[0].category.tolist() == ["n01"] * 4 + ["n03"] * 4
    assert stores[0].image[5] == "n03/n03_1.JPEG"
    np.testing.assert_array_equal(stores[0].pixels[5], fit_image(PICTURES["n03"][1], 28))


def test_rows_keep_their_ids_over_many_batches(tmp_path, plan, stored):
    classes = archives.pictures(["a", "b"], 120, (28, 28))
    store = stored(plan("folder", archives.write_folder(tmp_path / "f", classes)))
    assert len(store.image) == 240
    for pixels, image in zip(store.pixels, store.image, strict=True):
        np.testing.assert_array_equal(pixels, fit_image((tmp_path / "f" / image).read_bytes(), 28))


@pytest.mark.parametrize("kept", [0, 512 * 3, 0.5])
def test_a_cut_tar_is_refused(tmp_path, plan, stored, two, kept):
    tar = archives.write_ilsvrc2012(tmp_path / "train.tar", PICTURES)
    data = tar.read_bytes()
    tar.write_bytes(data[: int(len(data) * kept) if kept < 1 else kept])
    with pytest.raises(InputError, match="not a whole"):
        stored(plan("ilsvrc2012", tar, two))


def test_a_class_tar_cut_between_two_pictures_is_refused(tmp_path, plan, stored):
    tar = archives.tar_bytes({"a.JPEG": b"x" * 512, "b.JPEG": b"x" * 512})
    root = archives.write_files(tmp_path / "tars", {"n01.tar": tar[:1024]})
    with pytest.raises(InputError, match="stops short"):
        stored(plan("imagenet_classes", root))


@pytest.mark.parametrize("part", ["train", "val"])
def test_tiny_imagenet_zipped_and_unpacked(tmp_path, finder, plan, stored, two, part):
    parts = {"train": PICTURES, "val": archives.pictures(WNIDS, 2, seed=1)}
    path = archives.write_tiny_imagenet(finder.data_dir / "tiny-imagenet-200.zip", **parts)
    shutil.unpack_archive(path, tmp_path / "unpacked")
    zipped = plan("tiny_imagenet", None, two, part=part)
    assert [(p.category, p.read()) for p in list_entries(zipped)] == [
        (wnid, data) for wnid in ("n01", "n03") for data in parts[part][wnid]
    ]
    unpacked = plan("tiny_imagenet", tmp_path / "unpacked", two, part=part)
    assert stored(unpacked).digest == stored(zipped).digest


def test_things_opens_with_its_password_only(tmp_path, plan, stored, monkeypatch):
    path = archives.write_things(tmp_path / "things.zip", PICTURES, "sesame")
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "unpacked", pwd=b"sesame")
    monkeypatch.delenv("THINGS_PASSWORD", raising=False)
    source = plan("things", path)
    with pytest.raises(InputError, match=r"needs a password.*THINGS_PASSWORD"):
        stored(source)
    monkeypatch.setenv("THINGS_PASSWORD", "barley")
    with pytest.raises(InputError, match="does not open") as error:
        stored(source)
    assert "barley" not in str(error.value)
    monkeypatch.setenv("THINGS_PASSWORD", "sesame")
    assert stored(source).digest == stored(plan("things", tmp_path / "unpacked")).digest
    assert b"sesame" not in pickle.dumps(plan("things", path))


def test_a_damaged_zip_member_is_named(tmp_path, plan, stored):
    path = archives.write_things(tmp_path / "things.zip", PICTURES)
    data = bytearray(path.read_bytes())
    data[600] ^= 255
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"1 of 12 .*\n.*n03_01b.jpg: it is damaged"):
        stored(plan("things", path))


def test_a_zip_that_expands_too_far_is_refused(tmp_path, plan, stored):
    path = archives.write_zip(tmp_path / "things.zip", {"a/a.jpg": bytes(1 << 20)})
    with pytest.raises(InputError, match="100 times"):
        stored(plan("things", path))


def test_a_class_without_images_is_named(tmp_path, plan, stored, taxonomy_of):
    taxonomy = taxonomy_of("ab", wnid=["n01", "n09"])
    with pytest.raises(InputError, match="no images of n09"):
        stored(
            plan("ilsvrc2012", archives.write_ilsvrc2012(tmp_path / "a.tar", PICTURES), taxonomy)
        )
    root = archives.write_files(tmp_path / "f", {"a/1.jpg": b"", "b/notes.txt": b""})
    with pytest.raises(InputError, match="no images of b"):
        plan("folder", root, taxonomy)
    with pytest.raises(InputError, match="empty or shared for a, b"):
        plan("ilsvrc2012", None, taxonomy_of("ab", wnid=["n01", "n01"]))


def test_folders_are_matched_through_groups_case_and_unicode_form(tmp_path, plan, taxonomy_of):
    cafe = unicodedata.normalize("NFD", "Café au lait")
    names = [f"drink/{cafe}/1.JPG", "bird/bird/1.png", "bird/owl/day 2/1.jpg", "lone/1.JPEG"]
    root = archives.write_files(tmp_path / "mes données", dict.fromkeys(names, b""))
    source = plan("folder", root, taxonomy_of(["café au lait", "bird", "owl", "lone"]))
    assert [picture.image for picture in list_entries(source)] == [
        *("bird/1.png", "café au lait/1.JPG", "lone/1.JPEG", "owl/day 2/1.jpg")
    ]


def test_ambiguous_folders_are_refused_until_the_taxonomy_says_which(tmp_path, plan, taxonomy_of):
    root = archives.write_files(tmp_path / "f", {"animal/bat/1.jpg": b"1", "toy/bat/1.jpg": b"2"})
    with pytest.raises(InputError, match="could be animal/bat or toy/bat"):
        plan("folder", root, taxonomy_of(["bat"]))
    with pytest.raises(InputError, match="would share"):
        plan("folder", root, taxonomy_of("ab", folder=["toy", "toy/bat"]))
    source = plan("folder", root, taxonomy_of("ab", folder=["toy/bat", "animal/bat"]))
    assert {p.category: p.read() for p in list_entries(source)} == {
        "animal/bat": b"1",
        "toy/bat": b"2",
    }


@pytest.mark.parametrize("memo_from", [0, 1 << 30])
def test_a_folders_fingerprint_follows_its_pictures_alone(
    tmp_path, plan, taxonomy_of, monkeypatch, memo_from
):
    monkeypatch.setattr(fingerprints, "MEMO_FROM_BYTES", memo_from)
    taxonomy = taxonomy_of("xy", folder=["n01", "n02"])
    first = plan("folder", archives.write_folder(tmp_path / "a", PICTURES), taxonomy).fingerprint
    root = shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copy)
    clutter = [".DS_Store", "n01/._0.jpg", "n01/.ipynb_checkpoints/0.jpg", "__MACOSX/n01/0.jpg"]
    archives.write_files(root, dict.fromkeys([*clutter, "n01/notes.txt", "n03/9.jpg"], b"x"))
    assert plan("folder", root, taxonomy_of("pq", folder=["n02", "n01"])).fingerprint == first
    seen = {first}
    for edit in (
        lambda: (root / "n01/0.jpg").write_bytes(PICTURES["n01"][0][::-1]),
        lambda: (root / "n01/9.jpg").write_bytes(b"x"),
        lambda: (root / "n02/1.jpg").unlink(),
        lambda: (root / "n02/2.jpg").rename(root / "n02/8.jpg"),
    ):
        edit()
        seen.add(plan("folder", root, taxonomy).fingerprint)
    assert len(seen) == 5


def test_unchanged_files_are_not_read_twice(tmp_path, plan, monkeypatch):
    monkeypatch.setattr(fingerprints.fingerprint_files, "__defaults__", (0,))  # memo_from
    first = plan("folder", archives.write_folder(tmp_path / "a", PICTURES))
    monkeypatch.delattr(fingerprints, "_content")
    assert plan("folder", tmp_path / "a") == first


def test_a_huge_archive_is_sampled(tmp_path, plan, two):
    path = tmp_path / "train.tar"
    with path.open("wb") as file:
        file.truncate(148 << 30)
    first = plan("ilsvrc2012", path, two).fingerprint
    with path.open("r+b") as file:
        file.write(b"edited")
    assert plan("ilsvrc2012", path, two).fingerprint != first


@pytest.mark.parametrize("kind", ["ilsvrc2012", "imagenet_classes", "things"])
def test_data_with_terms_is_planned_but_not_fetched(finder, plan, two, monkeypatch, kind):
    monkeypatch.delenv("THINGS_PASSWORD", raising=False)
    monkeypatch.delattr("requests.get")
    asset = plan(kind, None, two).assets[0]
    with pytest.raises(InputError, match="terms") as error:
        download(asset)
    assert str(finder.data_dir / asset.path.name) in str(error.value)
    assert not finder.cache_dir.exists()


def test_planning_imports_nothing_heavy():
    code = (
        "import sys, labels_matter.study.kinds, labels_matter.images.selection, "
        "labels_matter.study.rsa; "
        "print({'numpy', 'PIL', 'h5py', 'pandas', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": "toy", "test": "toy"}, "test names the training pictures"),
        ({"train": "toy", "size": 56, "stored_size": 28}, "smaller"),
        ({"train": "folder"}, "needs a location"),
        ({"train": {"kind": "folder", "location": "http://127.0.0.1/a"}}, "on this machine"),
        ({"train": "toy", "test": {"kind": "toy", "per_class": 5}}, "names the training pictures"),
        ({"train": {"kind": "images_92", "column": "a"}}, r"column\s+Extra inputs"),
        ({"train": {"kind": "things", "part": "val"}}, r"part\s+Extra inputs"),
    ],
)
def test_mistaken_settings(settings, message):
    with pytest.raises(ValidationError, match=message):
        Images(**settings)


@pytest.mark.parametrize("study", ["tiny", "toy"])
def test_a_folder_can_be_merged_over_a_shipped_studys_source(study):
    own = {"kind": "folder", "location": "x", "checksum": None}
    assert load_study([STUDIES[study]], {"images": {"train": own}}).images.train == Folder(
        location="x"
    )


def test_a_kinds_own_settings_are_in_its_fingerprint(tmp_path, plan, two):
    path = archives.write_tiny_imagenet(tmp_path / "tiny.zip", train=PICTURES, val=PICTURES)
    sources = [plan("tiny_imagenet", path, two, part=part) for part in ("train", "val")]
    sources += [plan("toy", None, two, per_class=count) for count in (2, 3)]
    assert len({source.fingerprint for source in sources}) == 4


def test_class_tars_follow_their_ids_in_any_order_of_the_taxonomy(finder, plan, taxonomy_of, two):
    archives.write_class_tars(finder.data_dir, PICTURES)
    sources = [
        plan("imagenet_classes", None, one) for one in (two, taxonomy_of("ac", wnid=["n01", "n03"]))
    ]
    assert sources[0].fingerprint == sources[1].fingerprint
    for source in sources:
        assert [entry.read() for entry in list_entries(source)] == PICTURES["n01"] + PICTURES["n03"]


class Swatches(Archive):
    """A text file with a line for each picture: its class and its grey level."""

    title = "grey swatches"
    address = Location("http://127.0.0.1:9/swatches.txt")  # never contacted
    published = Published(("swatches.txt",))
    usual_column = "basic"

    kind: Literal["swatches"] = "swatches"

    def list_archive(self, path, categories):
        rows = (line.split() for line in path.read_text().splitlines())
        return [
            Entry(f"{name}/{grey}", name, partial(encode, np.full((8, 8), int(grey), "u1"), "PNG"))
            for name, grey in rows
            if name in categories
        ]


def test_a_new_kind_needs_only_its_class(finder, stored, taxonomy_of):
    archives.write_files(finder.data_dir, {"swatches.txt": b"light 200\ndark 10\nother 90"})
    settings = TypeAdapter(one_of(Folder, Swatches)).validate_python("swatches")
    store = stored(settings.plan(taxonomy_of(["light", "dark"]), finder))
    assert store.image.tolist() == ["dark/10", "light/200"]
    assert store.pixels.mean(axis=(1, 2, 3)).tolist() == [10, 200]


def test_open_things(shared_data, plan, stored):
    store = stored(plan("things", shared_data / "open-things"))
    assert (len(store.image), len(set(store.category))) == (408, 222)
