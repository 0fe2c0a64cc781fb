import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from labels_matter.common.errors import InputError
from labels_matter.io.download import ATTEMPTS, download
from labels_matter.study.addresses import SPOSE
from labels_matter.study.base import Location
from tests.archives import serve, write_files

DATA = np.random.default_rng(0).bytes(1 << 20)
MD5 = f"md5:{hashlib.md5(DATA).hexdigest()}"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("labels_matter.io.download.FIRST_WAIT_SECONDS", 0)
    with serve(write_files(tmp_path / "site", {"file.bin": DATA})) as server:
        yield server


@pytest.fixture
def find(server, finder):
    return lambda checksum=None: finder.find(Location(f"{server.url}/file.bin"), checksum)


@pytest.mark.parametrize("checksum", [None, MD5])
@pytest.mark.parametrize("faults", [[], [503, 429], ["cut", "no_range"], ["cut"] * 8])
def test_passing_faults_are_overcome(server, find, faults, checksum):
    server.faults += faults
    asset = find(checksum)
    download(asset)
    assert asset.path.read_bytes() == DATA
    assert find(checksum) == asset


@pytest.mark.parametrize("faults", [[403], [503] * ATTEMPTS])
def test_a_failure_does_not_repeat_the_secrets_in_an_address(server, finder, faults):
    server.faults += faults
    address = f"{server.url}/missing.bin?token=hush".replace("//", "//me:hush@")
    with pytest.raises(InputError, match=r"fetch http://127.0.0.1:\d+/missing.bin") as refusal:
        download(finder.find(Location(address)))
    assert "hush" not in str(refusal.value)


def test_a_later_run_resumes(server, find):
    server.faults += ["cut", 403]
    with pytest.raises(InputError):
        download(find())
    assert not find().path.exists()
    download(find())
    assert server.requests[-1] == ("/file.bin", f"bytes={len(DATA) // 2}-")
    assert find().path.read_bytes() == DATA


def test_pieces_of_two_versions_are_not_joined(server, find):
    server.faults += ["cut", 403]
    with pytest.raises(InputError):
        download(find())
    write_files(server.root, {"file.bin": DATA[::-1]})
    download(find())
    assert find().path.read_bytes() == DATA[::-1]


@pytest.mark.parametrize("checksum", [None, MD5])
def test_a_run_killed_just_before_the_rename(find, checksum):
    asset = find(checksum)
    download(asset)
    asset.path.rename(asset.path.with_name(".file.bin.partial"))
    download(asset)
    assert asset.path.read_bytes() == DATA


@pytest.mark.parametrize(
    ("faults", "checksum", "cause"),
    [
        ([403], None, "403"),
        (["login"], None, "web page"),
        (["no_length"], None, "does not state its size"),
        ([503] * ATTEMPTS, None, "503"),
        ([None], "md5:" + "0" * 32, "should be 0000"),
    ],
)
def test_a_failure_leaves_no_file_and_says_what_to_do(server, find, faults, checksum, cause):
    server.faults += faults
    asset = find(checksum)
    with pytest.raises(InputError, match=cause) as error:
        download(asset)
    assert f"fetch {asset.url} yourself and save it as {asset.path}" in str(error.value)
    assert not asset.path.exists()
    assert len(server.requests) == len(faults)


def test_studies_at_once_fetch_once(server, find):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(download, [find()] * 3))
    assert len(server.requests) == 1
    assert find().path.read_bytes() == DATA


def test_data_dir_comes_before_a_download(finder):
    assert finder.find(SPOSE).url == SPOSE
    write_files(finder.data_dir, {"spose_embedding_49d_sorted.txt": b"1"})
    asset = finder.find(SPOSE, MD5)
    assert (asset.url, asset.path.parent) == (None, finder.data_dir)
    with pytest.raises(InputError, match=r"Did you mean 'spose_embedding_49d_sorted.txt'"):
        finder.find(Location("spose_embedding_49d.txt"))


def test_an_address_cannot_choose_the_folder(finder):
    path = finder.find(Location("http://127.0.0.1/a/..%2F..%2F{x} y.vec?z=1")).path
    assert (path.parents[2], path.name) == (finder.cache_dir, "_x__y.vec")
