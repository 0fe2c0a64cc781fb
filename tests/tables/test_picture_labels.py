from types import SimpleNamespace

import numpy as np
import pytest

from labels_matter.common.errors import InputError
from labels_matter.embeddings.picture_labels import import_picture_labels
from labels_matter.embeddings.tables import category_vectors
from labels_matter.images.naming import rows_named
from labels_matter.io.features import read_features
from labels_matter.study.taxonomy import Taxonomy

IMAGES = np.array(["cat/1.jpg", "cat/tom.jpg", "dog/1.jpg", "dog/rex.jpg"])
SHARES = {"cat": [1, 0.75, 0, 0], "dog": [0, 0.25, 1, 0]}


def read(folder, text, classes=None):
    chosen = SimpleNamespace(store=SimpleNamespace(image=IMAGES), rows=np.arange(4))
    (folder / "labels.csv").write_text(text)
    sets, output = [SimpleNamespace(open=lambda: chosen)], folder / "labels.h5"
    import_picture_labels(path=folder / "labels.csv", sets=sets, classes=classes, output=output)
    file = read_features(output)
    return dict(zip(file.image.tolist(), file.features.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "image,cat,dog\ncat/1.jpg,50,0\ncat/tom.jpg,3,1\ndog/1.jpg,,7\ndog/rex.jpg,0,0\nx.jpg,1,1\n",
        "Our study\n\n;Dog;Image;Cat;notes\n0;0;CAT\\1.JPG;1;a\n"
        "1;0,25;tom;0,75;\n2;1;dog/1;0;\n3;;rex;;\n",
        "who,image,label\n"
        + "a,/data/train/cat/1.jpg,Cat\nb,tom.jpg,dog\n"
        + "c,tom.jpg,cat\n" * 3
        + "a,dog/1.jpg,dog\nb,dog/1.jpg,\na,rex.jpg,NA\n",
    ],
)
def test_counts_probabilities_and_peoples_answers_read_alike(text, tmp_path):
    assert read(tmp_path, text) == SHARES


HARD = "image,label\ncat/1.jpg,cat\ntom,cat\ndog/1.jpg,dog\nrex,dog\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HARD.replace("dog/1.jpg", "1.jpg"), "no row for 1 of the 4 pictures, such as 'dog/1.jpg'"),
        (HARD.replace("rex", "cat/rex.jpg"), "such as 'dog/rex.jpg'"),
        (HARD + "cat/tom.jpg,dog\n", "both name 'cat/tom.jpg'"),
        (HARD.replace(",dog", ",cat"), "Two are needed"),
        (HARD.replace("rex,dog", "rex,#REF!"), "row 5: #REF! is a failed formula"),
        (HARD.replace("label", "answer"), "must be called `label`"),
        (HARD.replace("image", "file"), "needs a header with the column `image`"),
        ("image,cat,dog\ntom,1,-1\n", "'-1' under 'dog' is no plain count"),
        ("image,cat,dog\ntom,1,1\nTom,1,2\n", "'Tom' has a row already"),
        ("image,cat,dog,total\ntom,1,1,2\n", "'total' would count as a label"),
        ("image,cat,dog,votes cast\ntom,1,1,2\nrex,0,3,3\n", "'votes cast' would count"),
        ("image,cat,dog,raters\ntom,0.5,0.5,20\nrex,0,1,30\n", "'raters' would count"),
        ("participant,image,response\n1,tom,2\n2,rex,1\n", "'participant' would count"),
        ("image,cat,dog\ntom,1.250,4\n", "'1.250' under 'cat' is no plain count"),
        ("image,label,count\ntom,cat,49\ntom,dog,1\n", "both `label` and 'count'"),
        ("image,label,cat,dog\ntom,cat,49,1\n", "both `label` and 'cat'"),
        (HARD + ",cat\n", "row 6 names no image"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_labels_are_those_of_the_level_if_one_is_named(tmp_path):
    assert list(read(tmp_path, HARD, ("Dog", "Bird", "Cat"))) == ["Dog", "Bird", "Cat"]
    with pytest.raises(
        InputError, match=r"'dog' is not a label of that level\. Did you mean 'dogs'"
    ):
        read(tmp_path, HARD, ("cat", "dogs"))


def test_no_and_none_can_be_labels(tmp_path):
    wide = "image,yes,no\n" + "".join(f"{image},3,1\n" for image in IMAGES)
    assert read(tmp_path, wide) == {"no": [0.25] * 4, "yes": [0.75] * 4}
    assert read(tmp_path, HARD.replace(",dog", ",None"))["none"] == [0, 0, 1, 1]


def test_a_files_name_must_be_its_images_alone_in_the_whole_store():
    assert rows_named(IMAGES, ["rex", "dog/1"], np.array([2, 3])).tolist() == [1, 0]
    with pytest.raises(InputError, match=r"dog/1\.jpg"):
        rows_named(IMAGES, ["1.jpg"], np.array([2]))


def test_a_table_of_vectors_is_joined_by_id_and_averaged_over_groups(tmp_path):
    basic = ("bat", "cup", "sea lion")
    levels = {"basic": basic, "kind": ("animal", "thing", "animal")}
    taxonomy = Taxonomy(basic, levels, {"things_id": ("bat1", "cup", "sea_lion")})
    path, output = tmp_path / "vectors.csv", tmp_path / "out.h5"
    path.write_text("id,x,y\ncup,0.5,4\nbat,9,9\nSea_Lion,3,0.5\nbat1,1,1.5\n")
    category_vectors(path=path, taxonomy=taxonomy, level="kind", output=output)
    assert read_features(output).features.tolist() == [[2, 1], [0.5, 4]]
    path.write_text("id,x,y\ncup,0.5,4\nbat,1,8\nsea lion,3,0.5\n")
    with pytest.raises(InputError, match="'bat' and 'cup' have the same vector"):
        category_vectors(path=path, taxonomy=taxonomy, level="basic", output=output)
    path.write_text("concept_id,name,x,y\n83,cup,0.5,4\n412,bat,7,8\n9,sea lion,3,0.5\n")
    with pytest.raises(InputError, match="'concept_id' would count as a dimension"):
        category_vectors(path=path, taxonomy=taxonomy, level="basic", output=output)
    path.write_text("id,x,y\ncup,0.5,4\nbat,7,8\nsea lion,3,0.5\nsea_lion,1,1\n")
    with pytest.raises(InputError, match="'sea lion' appears twice"):
        category_vectors(path=path, taxonomy=taxonomy, level="basic", output=output)
    path.write_text("id,x,y\ncup,0.5,4\nbat,7,8\n")
    with pytest.raises(InputError, match="no vector for 'sea lion'"):
        category_vectors(path=path, taxonomy=taxonomy, level="basic", output=output)
