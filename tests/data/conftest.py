import pytest

from labels_matter.images.build_store import build_store
from labels_matter.images.store import open_store
from labels_matter.io.assets import Finder
from labels_matter.study.images import Images
from labels_matter.study.taxonomy import Taxonomy


@pytest.fixture
def finder(tmp_path):
    return Finder(tmp_path / "data", tmp_path / "cache")


@pytest.fixture
def taxonomy_of():
    def make(basic, groups=None, **ids):
        levels = {"basic": tuple(basic)} | ({"superordinate": tuple(groups)} if groups else {})
        return Taxonomy(tuple(basic), levels, {name: tuple(ids[name]) for name in ids})

    return make


@pytest.fixture
def plan(finder):
    def make(kind, location=None, taxonomy=None, **settings):
        given = {"kind": kind, "location": location and str(location), **settings}
        return Images(train=given).train.plan(taxonomy, finder)

    return make


@pytest.fixture
def store_path(tmp_path):
    def make(source, side=28, threads=2):
        path = tmp_path / "stores" / f"{source.fingerprint}-{side}-{threads}.h5"
        build_store(source, side, path, threads)
        return path

    return make


@pytest.fixture
def stored(store_path):
    return lambda *args, **options: open_store(store_path(*args, **options))
