import pytest

from labels_matter.common.errors import InputError
from labels_matter.images.selection import select
from labels_matter.study.digests import digest
from labels_matter.study.images import Images
from tests import archives

PARTS = ("train", "validation", "test")


@pytest.fixture
def split(tmp_path, plan, store_path):
    def make(counts, taxonomy, **settings):
        picture = archives.pictures("a", 1, (8, 8))["a"]
        root = tmp_path / digest(counts)
        archives.write_folder(root, {name: picture * count for name, count in counts.items()})
        source = plan("folder", root, taxonomy)
        images, store = Images(train="toy", **settings), store_path(source)
        return {part: select(images, part, store, source, taxonomy) for part in PARTS}

    return make


def test_500_images_give_450_and_50(split, taxonomy_of):
    parts = split({"a": 500}, taxonomy_of("a"), test="things")
    assert [len(parts[part].open().rows) for part in PARTS] == [450, 50, 500]


def test_parts_share_out_every_class(split, taxonomy_of):
    parts = split({"a": 20, "b": 3}, taxonomy_of("yx", folder="ba"))
    sets = [selection.open() for selection in parts.values()]
    assert sorted(row for part in sets for row in part.rows) == list(range(23))
    assert ["".join(part.basic) for part in sets] == ["x" * 14 + "y", "xxy", "xxxxy"]


def test_a_class_is_split_alike_whatever_the_others(split, taxonomy_of):
    alone = split({"b": 30}, taxonomy_of("b"))["validation"].open()
    among = split({"a": 9, "b": 30}, taxonomy_of("ba"))["validation"].open()
    assert among.image[among.basic == "b"].tolist() == alone.image.tolist()


def test_too_few_images_to_split(split, taxonomy_of):
    with pytest.raises(InputError, match="'b' has too few images to split: 2"):
        split({"a": 9, "b": 2}, taxonomy_of("ab"))["train"].open()
