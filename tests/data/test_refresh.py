import pytest

from labels_matter.common.errors import InputError
from labels_matter.io import download as downloading
from labels_matter.io.download import download, refresh
from labels_matter.study.base import Location
from tests.archives import serve, write_files


@pytest.fixture
def server(tmp_path):
    with serve(write_files(tmp_path / "site", {"a.csv": b"first"})) as server:
        yield server


@pytest.fixture
def asset(server, finder):
    return finder.find(Location(f"{server.url}/a.csv".replace("//", "//me:hush@")))


@pytest.mark.parametrize(("trusted_from", "transfers"), [(100, 2), (1, 1)])
def test_only_new_content_replaces_the_file(server, asset, monkeypatch, trusted_from, transfers):
    received, receive = [], downloading._receive
    monkeypatch.setattr(downloading, "_receive", lambda *a: received.append(receive(*a)))
    monkeypatch.setattr(downloading, "TRUSTED_FROM_BYTES", trusted_from)
    download(asset)
    before = asset.path.stat().st_mtime_ns
    refresh(asset)
    assert (asset.path.stat().st_mtime_ns, len(received)) == (before, transfers)
    write_files(server.root, {"a.csv": b"later"})
    refresh(asset)
    assert asset.path.read_bytes() == b"later"


@pytest.mark.parametrize("fault", [404, "login"])
def test_an_address_that_stops_working_stops_the_run_and_keeps_the_copy(server, asset, fault):
    download(asset)
    server.faults.append(fault)
    with pytest.raises(InputError, match="could not be checked for changes") as refusal:
        refresh(asset)
    assert str(asset.path) in str(refusal.value) and "hush" not in str(refusal.value)
    assert asset.path.read_bytes() == b"first"


def test_a_copy_saved_by_hand_is_used_while_the_address_does_not_work(server, asset, caplog):
    write_files(asset.by_hand.parent, {asset.by_hand.name: b"by hand"})
    server.faults.append(403)
    refresh(asset)
    assert asset.path.read_bytes() == b"by hand" and "Using the copy" in caplog.text
