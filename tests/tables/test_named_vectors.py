import numpy as np
import pandas as pd
import pytest

from labels_matter.common.errors import InputError
from labels_matter.io.features import write_features
from labels_matter.io.vector_files import read_named_vectors

IDS = ("drill", "crème brûlée", "saw", "NA")
VECTORS = np.array([[0, 1], [0.9, 0.2], [1, 0], [-1, 0.1]])
FRAME = pd.DataFrame(VECTORS, IDS)
NAMED = FRAME.set_axis(["x", "y"], axis=1).rename_axis("thing")


@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        ("csv", FRAME.to_csv),
        ("csv", NAMED.to_csv),
        ("csv", FRAME.rename_axis("word").to_csv),
        ("csv", NAMED.reset_index().to_csv),
        ("csv", FRAME.rename_axis("word").reset_index().to_csv),
        ("csv", lambda path: NAMED.reset_index().iloc[:, [1, 2, 0]].to_csv(path, index=False)),
        ("csv", lambda path: FRAME.to_csv(path, header=False, float_format="%g")),
        ("csv", lambda path: NAMED.to_csv(path, sep=";", decimal=",")),
        ("tsv", lambda path: NAMED.to_csv(path, sep="\t", index_label=False)),
        ("xlsx", FRAME.to_excel),
        ("xlsx", lambda path: NAMED.to_excel(path, startrow=2, startcol=1)),
        ("h5", lambda path: write_features(path, [{"features": VECTORS}], IDS, [""] * 4, {})),
    ],
)
def test_each_layout_gives_the_same_ids_and_vectors(tmp_path, suffix, save):
    save(tmp_path / f"vectors.{suffix}")
    ids, vectors = read_named_vectors(tmp_path / f"vectors.{suffix}")
    assert ids == IDS
    np.testing.assert_allclose(vectors, VECTORS, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0.5\n0.9,0.2\n0,1\n", "no column of ids"),
        ("a,#N/A,#N/A\nb,1,2\nc,2,1\n", "row 1: '#N/A' is not a number"),
        ("a,3,2\nb,1\nc,2,1\n", "row 2 has 2 cells"),
        ("a,3,2\n,1,5\nc,2,1\n", "row 2 has no id"),
        ("a,3,2\nA,1,5\n", "'a' appears twice"),
        ("a,3,2\nb,nan,5\n", "'b' has NaN"),
        ("n,id,x\n1,a,2\n2,b,5\n3,c,1\n", "counts the rows"),
        ("a\nb\nc\n", "its id and then its numbers"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    (tmp_path / "vectors.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_named_vectors(tmp_path / "vectors.csv")
