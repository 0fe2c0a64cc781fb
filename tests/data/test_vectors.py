import gzip
import unicodedata
from pathlib import Path

import fasttext
import numpy as np
import pytest

from labels_matter.common.errors import InputError
from labels_matter.embeddings.things_concepts import spose_vectors
from labels_matter.embeddings.toy_meanings import toy_embedding, write_toy_word_vectors
from labels_matter.embeddings.word_vectors import label_vectors
from labels_matter.io.assets import Asset
from labels_matter.io.features import read_features
from labels_matter.io.taxonomy_table import read_taxonomy
from tests.archives import write_zip

TOY = read_taxonomy(Path(__file__).parents[2] / "studies" / "toy.tsv")
ROWS = "Turkey 1 1\nturkey 3 4\nice 0 2\ncafé 5 -1\nnil 0 0\ntwin 6 8\nnan nan 1\n"
TABLE = "7 2\n" + ROWS


@pytest.fixture
def vectors(tmp_path):
    def read(table, labels, name="words.vec"):
        path = table
        if not isinstance(table, Path):
            path = tmp_path / name
            path.write_bytes(table.encode() if isinstance(table, str) else table)
        label_vectors(Asset(path, ""), labels, tmp_path / "out.h5")
        found = read_features(tmp_path / "out.h5")
        return dict(zip(found.basic, found.features.tolist(), strict=True))

    return read


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        ROWS,
        "\ufeff" + TABLE.replace("\n", " \r\n"),
        "\n" + ROWS.replace(" ", "\t"),
        unicodedata.normalize("NFD", TABLE),
        "ice\u00a0age 9 9\n\u3000 9 9\nice\u2028x 9 9\nice cream 9 9\n" + ROWS,
        b"7 2\n\xff\xfe 9 9\n" + ROWS.encode(),
    ],
)
def test_tables_as_they_come(vectors, table):
    assert vectors(table, ["turkey", "ICE", "café", "turkey"]) == {
        "turkey": [3, 4],
        "ICE": [0, 2],
        "café": [5, -1],
    }


def test_fasttexts_packed_downloads(vectors, tmp_path):
    write_toy_word_vectors(TOY, tmp_path / "a.bin")
    model, expected = (tmp_path / "a.bin").read_bytes(), vectors(tmp_path / "a.bin", ["star"])
    assert vectors(gzip.compress(model, 1), ["star"], "cc.en.300.bin.gz") == expected
    assert vectors(write_zip(tmp_path / "bin.zip", {"m/a.bin": model}), ["star"]) == expected
    both = {"wiki.bin": model, "wiki.vec": TABLE.encode(), "__MACOSX/._wiki.vec": b"x"}
    assert vectors(write_zip(tmp_path / "wiki.zip", both), ["ice"]) == {"ice": [0, 2]}
    with pytest.raises(InputError, match=r"cut\.bin\.gz is shorter than its header"):
        vectors(gzip.compress(model[: len(model) // 2], 1), ["star"], "cut.bin.gz")
    with pytest.raises(InputError, match=r"holds 50d\.txt, 300d\.txt"):
        vectors(write_zip(tmp_path / "g.zip", {"50d.txt": b"", "300d.txt": b""}), ["ice"])
    with pytest.raises(InputError, match="not a whole zip"):
        vectors((tmp_path / "wiki.zip").read_bytes()[:99], ["ice"], "cut.zip")


def test_gzip_and_several_words(vectors):
    found = vectors(gzip.compress(TABLE.encode()), ["ice_turkey", "TURKEY"], "words.vec.gz")
    assert found == {"ice_turkey": pytest.approx([0.3, 0.9]), "TURKEY": [1, 1]}


def test_a_phrase_that_the_table_lists_keeps_its_own_vector(vectors):
    table = "hot 2 0\ndog 0 3\nhot_dog -1 5\nt-shirt 7 1\n"
    assert vectors(table, ["Hot_Dog", "hot dog", "T-shirt"]) == {
        "Hot_Dog": [-1, 5],
        "hot dog": [0.5, 0.5],
        "T-shirt": [7, 1],
    }
    with pytest.raises(InputError, match=r"'hot-dog'\. Only spaces and underscores"):
        vectors(table, ["hot-dog"])


def test_a_model_does_not_make_up_a_vector_for_an_unknown_word(vectors, tmp_path):
    (tmp_path / "start.vec").write_text("3 2\nlion 1 2\nsaw 3 1\n</s> 1 1\n")
    (tmp_path / "corpus.txt").write_text("lion saw\n" * 50)
    model = fasttext.train_unsupervised(
        str(tmp_path / "corpus.txt"),
        pretrainedVectors=str(tmp_path / "start.vec"),
        **{"dim": 2, "bucket": 50, "epoch": 1, "thread": 1, "t": 1, "verbose": 0},
    )
    model.save_model(str(tmp_path / "a.bin"))
    assert model["lions"].any()
    with pytest.raises(InputError, match="there is no vector for 'lions'"):
        vectors(tmp_path / "a.bin", ["lions", "saw"])


def test_every_faulty_label_is_named(vectors):
    with pytest.raises(InputError) as error:
        vectors(TABLE, ["ice", "ice axe", "nil", "nan", "turkey", "twin"])
    assert [line.strip() for line in str(error.value).splitlines()[1:]] == [
        "'ice axe': there is no vector for 'axe'",
        "'nil': its vector is zero or not finite",
        "'nan': its vector is zero or not finite",
        "'turkey' and 'twin' have the same vector",
    ]


@pytest.mark.parametrize(
    ("table", "name", "cause"),
    [
        ("2 3\nice 1 2", "w.vec", "line 2 .* 3 numbers"),
        ("2 2\nice 1,5 2,5", "w.vec", "2 numbers"),
        ("word,x,y\nice,1,2", "w.vec", "not a table of word vectors"),
        (gzip.compress(TABLE.encode())[:40], "w.vec.gz", "not a whole gzip"),
        (gzip.compress(TABLE.encode(), mtime=0), "w.vec", "must be named"),
        (TABLE, "w.bin", "fastText model"),
    ],
)
def test_broken_tables(vectors, table, name, cause):
    with pytest.raises(InputError, match=cause):
        vectors(table, ["ice", "absent"], name)


def test_real_tables(vectors, shared_data):
    english = read_taxonomy(shared_data / "tiny-30-classes.tsv")
    assert np.shape([*vectors(shared_data / "en-300.vec.gz", english.basic).values()]) == (30, 300)
    mandarin = read_taxonomy(shared_data / "tiny-30-classes-zh.tsv")
    assert len(vectors(shared_data / "zh-300.vec", mandarin.names("superordinate"))) == 10
    with pytest.raises(InputError, match=r"'酒桶' and '瓶子' have the same vector"):
        vectors(shared_data / "zh-300.vec", mandarin.basic)


def test_toy_word_vectors_repeat_and_know_the_groups(vectors, tmp_path):
    paths = tmp_path / "a.bin", tmp_path / "b.bin"
    for path in paths:
        write_toy_word_vectors(TOY, path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    found = vectors(paths[0], [*TOY.basic, *(name.upper() for name in TOY.names("superordinate"))])
    assert found["STAR"] == fasttext.load_model(str(paths[0]))["star"].tolist()
    matrix = np.array(list(found.values()))
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    assert tuple((matrix[:12] @ matrix[12:].T).argmax(axis=1)) == TOY.codes("superordinate")


def test_a_cut_model_is_refused(vectors, tmp_path):
    write_toy_word_vectors(TOY, tmp_path / "a.bin")
    data = (tmp_path / "a.bin").read_bytes()
    with pytest.raises(InputError, match="shorter than its header says"):
        vectors(data[: len(data) // 2], ["star"], "cut.bin")


def test_toy_word_vectors_take_any_names(vectors, tmp_path, taxonomy_of):
    taxonomy = taxonomy_of(["<script>", "$x_1$", "50% & more", "=1+1", "酒桶"], "aabbb")
    write_toy_word_vectors(taxonomy, tmp_path / "a.bin")
    assert len(vectors(tmp_path / "a.bin", [*taxonomy.basic, "a", "b"])) == 7


def test_toy_observers_go_by_group_more_than_by_look():
    embedding = toy_embedding(TOY)
    alike, groups = embedding @ embedding.T, np.array(TOY.codes("superordinate"))
    same = groups == groups[:, None]
    assert embedding.min() == 0
    assert alike[same].min() > alike[~same].max()


def test_spose_rows_follow_the_concept_list(tmp_path, taxonomy_of):
    files = tmp_path / "spose.txt", tmp_path / "unique_id.txt"
    files[0].write_text("1 0 \n5 0 \n3 0 \n")
    files[1].write_text("zebra\nant\nbee\n")
    spose_vectors(*files, taxonomy_of("xy", things_id=["bee", "zebra"]), tmp_path / "out.h5")
    found = read_features(tmp_path / "out.h5")
    assert (found.basic.tolist(), found.features[:, 0].tolist()) == (["x", "y"], [3, 1])
    with pytest.raises(InputError, match=r"'bees' is no THINGS concept. Did you mean 'bee'"):
        spose_vectors(*files, taxonomy_of("x", things_id=["bees"]), tmp_path / "out.h5")
    files[1].write_text("zebra\nant\n")
    with pytest.raises(InputError, match="has 3 rows"):
        spose_vectors(*files, None, tmp_path / "out.h5")


def test_published_spose(shared_data, tmp_path):
    files = shared_data / "spose_embedding_49d_sorted.txt", shared_data / "unique_id.txt"
    spose_vectors(*files, None, tmp_path / "out.h5")
    found = read_features(tmp_path / "out.h5")
    assert found.features.shape == (1854, 49)
    assert found.basic.tolist() == files[1].read_text().split()
