import gzip
import hashlib
import pickle
from collections import Counter

import numpy as np
import pytest

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import list_entries
from labels_matter.io.download import download
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.workflow.shipped import ROOT
from tests import archives

TAXONOMY = read_taxonomy(ROOT / "studies/cifar100.tsv")
NAMES = sorted(TAXONOMY.ids["folder"])
RANDOM = np.random.default_rng(0)
LABELS = {"train": RANDOM.permutation(200) % 100, "test": RANDOM.permutation(100)}
PIXELS = {part: RANDOM.integers(0, 256, (len(LABELS[part]), 32, 32, 3), "u1") for part in LABELS}


def records(part):
    return b"".join(
        bytes([label % 20, label]) + b"".join(pixels[..., plane].tobytes() for plane in range(3))
        for label, pixels in zip(LABELS[part], PIXELS[part], strict=True)
    )


FILES = {
    "cifar-100-binary/fine_label_names.txt": "\n".join([*NAMES, ""]).encode(),
    "cifar-100-binary/train.bin": records("train"),
    "cifar-100-binary/test.bin": records("test"),
    "cifar-100-binary/coarse_label_names.txt": b"group\n" * 20,
}


def write_archive(path, files=FILES):
    archives.write_files(path.parent, {path.name: gzip.compress(archives.tar_bytes(files), 1)})
    return path


def test_the_taxonomy_has_the_official_groups():
    assert list(Counter(TAXONOMY.levels["superordinate"]).values()) == [5] * 20
    numbers = [NAMES.index(name) for name in TAXONOMY.ids["folder"]]
    assert numbers[:10] + numbers[-5:] == [4, 30, 55, 72, 95, 1, 32, 67, 73, 91, 41, 69, 81, 85, 89]


@pytest.mark.parametrize("part", ["train", "test"])
def test_every_layout_gives_the_exact_pixels(tmp_path, finder, plan, stored, part):
    archive = write_archive(tmp_path / "served" / "cifar-100-binary.tar.gz")
    checksum = f"md5:{hashlib.md5(archive.read_bytes()).hexdigest()}"
    with archives.serve(archive.parent) as server:
        address = f"{server.url}/{archive.name}"
        downloaded = plan("cifar100", address, TAXONOMY, part=part, checksum=checksum)
        download(downloaded.assets[0])
    archives.write_files(finder.data_dir, FILES)
    local = [plan("cifar100", at, TAXONOMY, part=part) for at in (archive, None, finder.data_dir)]
    assert not any(source.assets[0].url for source in local)
    store, *others = (stored(source, side=32) for source in (downloaded, *local))
    assert {other.digest for other in others} == {store.digest}
    rows = np.argsort(LABELS[part], kind="stable")
    assert store.image.tolist() == [f"{NAMES[LABELS[part][r]]}/{part}_{r:05}.png" for r in rows]
    assert store.category.tolist() == [NAMES[label] for label in LABELS[part][rows]]
    np.testing.assert_array_equal(store.pixels, PIXELS[part][rows])


def test_a_taxonomy_picks_classes_by_name(tmp_path, plan, taxonomy_of):
    archive = write_archive(tmp_path / "cifar.tar.gz")
    entries = list_entries(plan("cifar100", archive, taxonomy_of(["whale", "bee"])))
    assert [entry.category for entry in entries] == ["bee", "bee", "whale", "whale"]
    with pytest.raises(InputError, match="has no images of unicorn"):
        list_entries(plan("cifar100", archive, taxonomy_of(["bee", "unicorn"])))


def test_the_pickled_version_is_refused(tmp_path, plan):
    files = {f"cifar-100-python/{name}": pickle.dumps({}) for name in ("train", "test", "meta")}
    folder = archives.write_files(tmp_path / "unpacked", files)
    for place in (write_archive(tmp_path / "cifar-100-python.tar.gz", files), folder):
        with pytest.raises(InputError, match=r"Use .*/cifar-100-binary\.tar\.gz"):
            list_entries(plan("cifar100", place))


@pytest.mark.parametrize("kept", [0, 5000, -400_000, -100, -4])
def test_a_cut_archive_is_refused(tmp_path, plan, kept):
    archive = write_archive(tmp_path / "cifar.tar.gz")
    archive.write_bytes(archive.read_bytes()[:kept])
    with pytest.raises(InputError, match="not a whole tar archive"):
        list_entries(plan("cifar100", archive))


@pytest.mark.parametrize(
    ("name", "kept"),
    [("train.bin", 0), ("train.bin", -1), ("train.bin", -3074), ("fine_label_names.txt", 200)],
)
def test_a_cut_file_is_refused(tmp_path, plan, name, kept):
    name = f"cifar-100-binary/{name}"
    folder = archives.write_files(tmp_path / "unpacked", FILES | {name: FILES[name][:kept]})
    with pytest.raises(InputError, match="is cut off or damaged"):
        list_entries(plan("cifar100", folder))
