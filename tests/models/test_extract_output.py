import pytest

from labels_matter.cli import main
from labels_matter.io.features import read_features
from labels_matter.models.extraction import write_set
from labels_matter.models.reader import Reader
from tests.archives import pictures, write_folder


@pytest.fixture
def extract(trained, tmp_path):
    def run(output, count=1):
        write_folder(tmp_path / "in", pictures(["ant"], count))
        return main(["extract", str(trained("basic")), str(tmp_path / "in"), "-o", str(output)])

    return run


def test_a_studys_own_files_are_never_replaced(extract, toy, trained, tmp_path, capsys):
    features, store = tmp_path / "test.h5", tmp_path / "store.h5"
    write_set(Reader(trained("basic")), toy.sets["test"].open(), "test", features)
    store.write_bytes(toy.sets["test"].store.read_bytes())
    for file in (features, store):
        before = file.read_bytes()
        assert extract(file) == 1
        assert "Choose another name" in capsys.readouterr().err
        assert file.read_bytes() == before


def test_its_own_earlier_output_is_replaced(extract, tmp_path):
    assert extract(tmp_path / "out.h5") == extract(tmp_path / "out.h5", count=2) == 0
    assert len(read_features(tmp_path / "out.h5").image) == 2


def test_a_single_picture_has_the_vector_that_it_has_in_its_folder(extract, trained, tmp_path):
    assert extract(tmp_path / "all.h5", 2) == 0
    whole = read_features(tmp_path / "all.h5")
    [picture] = tmp_path.rglob(whole.image[1])
    paths = trained("basic"), picture, "-o", tmp_path / "one.h5"
    assert main(["extract", *map(str, paths)]) == 0
    one = read_features(tmp_path / "one.h5")
    assert one.image.tolist() == [picture.name]
    assert one.features[0] == pytest.approx(whole.features[1], abs=1e-2)
