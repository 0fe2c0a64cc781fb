"""THINGS' photographs as they are published and as people keep them, and its concepts' words."""

import numpy as np
import pytest

from labels_matter.common.errors import InputError
from labels_matter.embeddings.things_concepts import concept_vectors
from labels_matter.images.leakage.search import find_leaks
from labels_matter.images.leakage.table import leaked
from labels_matter.images.selection import Selection
from labels_matter.images.sources.source import list_entries
from labels_matter.io.assets import Asset
from labels_matter.io.features import read_features
from labels_matter.io.tables import read_table
from tests.archives import pictures, write_files, write_folder, write_zip

CONCEPTS = ("bat1", "bat2", "hot-air_balloon", "ice_cream", "t-shirt", "train")
PHOTOGRAPH = {concept: made[0] for concept, made in pictures(CONCEPTS, 1).items()}
LAYOUTS = {
    "cc0": lambda n, c: f"object_images_CC0/{c}.jpg",
    "loose": lambda n, c: f"{c}.jpg",
    "numbered": lambda n, c: f"{c}_01b.jpg",
    "batches": lambda n, c: f"things/part {n % 3}/{c}_{n + 1:02}{'bsn'[n % 3]}.jpg",
    "capitals": lambda n, c: f"Pictures/{c}_01b.jpg".upper(),
    "folders": lambda n, c: f"object_images/{c}/{c}_01b.jpg",
    "folders of any names": lambda n, c: f"{c}/photo.jpg",
    "folders in capitals": lambda n, c: f"{c.upper()}/{c}_01b.jpg",
}
STRAYS = {"LICENSE.txt": b"CC0", "__MACOSX/._bat1.jpg": b"", ".DS_Store": b""}
either_way = pytest.mark.parametrize("write", [write_files, write_zip])


def laid_out(name_of):
    return {name_of(n, concept): PHOTOGRAPH[concept] for n, concept in enumerate(CONCEPTS)} | STRAYS


def read(source):
    return {entry.category: entry.read() for entry in list_entries(source)}


@either_way
@pytest.mark.parametrize("kind", ["things", "things_cc0"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_photograph_finds_its_concept(tmp_path, plan, taxonomy_of, write, kind, layout):
    place = write(tmp_path / "things", laid_out(LAYOUTS[layout]))
    assert {name.lower(): data for name, data in read(plan(kind, place)).items()} == PHOTOGRAPH
    wanted = ["ice_cream", "bat2"]
    taxonomy = taxonomy_of(["gelato", "bat"], things_id=wanted)
    assert read(plan(kind, place, taxonomy)) == {name: PHOTOGRAPH[name] for name in wanted}


@either_way
def test_the_cc0_set_is_read_by_name_from_any_folders(tmp_path, plan, write):
    files = laid_out(lambda n, c: f"part {n % 3}/{c}.jpg") | {"logo.png": PHOTOGRAPH["train"]}
    found = read(plan("things_cc0", write(tmp_path / "things", files)))
    assert found == PHOTOGRAPH | {"logo": PHOTOGRAPH["train"]}


@either_way
def test_a_missing_or_doubled_photograph_is_named(tmp_path, plan, taxonomy_of, write):
    files = laid_out(LAYOUTS["batches"])
    with pytest.raises(InputError, match="no images of yak"):
        read(plan("things", write(tmp_path / "a", files), taxonomy_of("y", things_id=["yak"])))
    with pytest.raises(InputError, match=r"(two pictures called|more than one) .*bat1_01b\.jpg"):
        read(plan("things", write(tmp_path / "b", files | {"old/bat1_01b.jpg": b""})))


@pytest.fixture
def leaks(tmp_path, plan, store_path):
    train = store_path(
        plan("folder", write_folder(tmp_path / "t", pictures(["a", "b"], 5, seed=1)))
    )
    seen = [Selection(train, part, validation_share=0.2) for part in ("train", "validation")]

    def find(names, on_imagenet, basic_of=None):
        files = dict(zip(names, PHOTOGRAPH.values(), strict=False))
        store = store_path(plan("things", write_files(tmp_path / "things", files)))
        find_leaks(*seen, Selection(store, basic_of=basic_of), tmp_path / "leaks.csv", on_imagenet)
        return tmp_path / "leaks.csv"

    return find


@pytest.mark.parametrize("on_imagenet", [True, False])
def test_imagenets_photographs_are_left_out_only_after_training_on_it(leaks, on_imagenet):
    names = ["ant_01b.jpg", "ant_02n.jpg", "lion_03s.jpg", "lion_04N.JPG", "lion.jpg"]
    table = leaks(names, on_imagenet)
    ids = np.array([f"{name.partition('.')[0].partition('_')[0]}/{name}" for name in names])
    assert leaked(table, ids).tolist() == [False, on_imagenet, False, on_imagenet, False]
    assert read_table(table).match.tolist() == ["name"] * 2 * on_imagenet


def test_a_category_with_only_imagenets_photographs_is_refused(leaks):
    with pytest.raises(InputError, match=r"Every test image of big cat .* comes from ImageNet"):
        leaks(["ant_01b.jpg", "lion_02n.jpg"], True, {"ant": "ant", "lion": "big cat"})


def test_concepts_get_their_words_vectors_and_unknown_words_none(tmp_path):
    words = b"4 2\nbat 1 2\nice 3 0\ncream 0 5\nt-shirt 2 2\n"
    write_files(tmp_path, {"w.vec": words, "ids": "\n".join(CONCEPTS).encode(), "none": b"yak\n"})
    concept_vectors(Asset(tmp_path / "w.vec", ""), tmp_path / "ids", tmp_path / "things.h5")
    found = read_features(tmp_path / "things.h5")
    expected = {"bat1": [1, 2], "bat2": [1, 2], "ice_cream": [0.5, 0.5], "t-shirt": [2, 2]}
    assert dict(zip(found.basic, found.features.tolist(), strict=True)) == expected
    concept_vectors(Asset(tmp_path / "w.vec", ""), tmp_path / "none", tmp_path / "things.h5")
    assert not len(read_features(tmp_path / "things.h5").basic)
