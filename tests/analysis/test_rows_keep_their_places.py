"""Where a row's place says which item it is, none is dropped and no header is counted."""

import numpy as np
import pandas as pd
import pytest

from labels_matter.behaviour.read import import_judgments
from labels_matter.cli.score import score_files
from labels_matter.common.errors import InputError
from labels_matter.embeddings.things_concepts import spose_vectors
from labels_matter.io.features import read_features, write_features
from labels_matter.study.judgments import JudgmentsFile, Reading

VECTORS = "1,0\n0.9,0.2\n0,1\n0.1,0.9\n-1,0.1\n"
TRIPLETS = "0 1 2\n2 3 0\n0 2 1\n2 3 1\n"
IDS = ["hammer", "saw", "drill", "file", "awl"]


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def score(saved):
    def run(vectors=VECTORS, triplets=TRIPLETS):
        files = saved("vectors.csv", vectors), saved("triplets.txt", triplets)
        return score_files(*files, "cosine", None, None, Reading())[:2]

    return run


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize("lost", ["#N/A,#N/A", "#WERT!,0.2", "#DIV/0!,1", "#####,#####", ","])
def test_a_row_without_numbers_is_named(score, lost, row):
    lines = VECTORS.splitlines()
    lines[row] = lost
    with pytest.raises(InputError, match=rf"vectors.csv, row {row + 1}\b"):
        score("\n".join(lines))


@pytest.mark.parametrize("lost", ["", "# 0.9,0.2"])
def test_a_gap_between_rows_is_named(score, lost):
    with pytest.raises(InputError, match="row 2 holds no numbers"):
        score(VECTORS.replace("0.9,0.2", lost))


@pytest.mark.parametrize(
    "vectors",
    [
        f"# by savetxt\n#\n{VECTORS}# the end\n",
        f"\n{VECTORS},\n\n",
        VECTORS.replace("\n", "\r\r\n"),
    ],
)
def test_comments_and_empty_lines_that_shift_nothing_are_passed_over(score, vectors):
    assert score(vectors) == (0.75, 4)


@pytest.mark.parametrize(("separator", "largest"), [(",", 4), ("\t", 4), (";", 4), (" ", 11)])
def test_the_header_of_pandas_is_not_a_judgment(score, separator, largest):
    vectors = VECTORS + "0.3,0.4\n" * 7
    table = pd.DataFrame([[2, 3, 0], [0, 1, largest]])
    with pytest.raises(InputError, match="row 1: 0, 1, 2 could be a header"):
        score(vectors, table.to_csv(index=False, sep=separator))
    assert score(vectors, table.to_csv(index=False, header=False, sep=separator)) == (1, 2)


def test_the_swap_that_the_message_suggests_keeps_the_score(score):
    assert score(triplets=TRIPLETS.replace("0 1 2", "1 0 2").replace(" ", ",")) == (0.75, 4)


@pytest.mark.parametrize("first", ["#N/A,,", "3,NA,", "NA,NA,"])
def test_a_faulty_first_response_is_not_a_title(score, first):
    with pytest.raises(InputError, match="row 1, column"):
        score(triplets=f"{first}\n2,3,0\n0,2,1\n")


@pytest.mark.parametrize("header", ["0", "x", "uniqueID", "Item"])
def test_the_header_of_a_list_of_ids_is_not_an_item(saved, tmp_path, header):
    vectors = np.loadtxt(VECTORS.splitlines(), delimiter=",")
    write_features(tmp_path / "f.h5", [{"features": vectors}], IDS, IDS, {})
    files = tmp_path / "f.h5", saved("triplets.txt", TRIPLETS)
    with pytest.raises(InputError, match=r"line 1: .* looks like a header"):
        score_files(*files, "cosine", saved("ids", "\n".join([header, *IDS])), None, Reading())


@pytest.mark.parametrize("lines", [["0", *IDS], [IDS[0], "", *IDS[2:]]])
def test_a_list_of_concepts_is_not_shifted(saved, tmp_path, lines):
    concepts, triplets = saved("unique_id.txt", "\n".join(lines)), saved("t.txt", TRIPLETS)
    with pytest.raises(InputError, match=r"unique_id.txt, line [12]"):
        import_judgments(JudgmentsFile(file="t.txt"), triplets, None, concepts, tmp_path / "j.h5")


def test_spose_is_read_as_any_text_matrix(saved, tmp_path):
    concepts, output = saved("unique_id.txt", "\n".join(IDS)), tmp_path / "spose.h5"
    spose_vectors(saved("spose.txt", VECTORS), concepts, None, output)
    assert read_features(output).features[4].tolist() == pytest.approx([-1, 0.1])
    spaced = VECTORS.replace(",", " ")
    indexed = "".join(f"{n} {line}\n" for n, line in enumerate(spaced.splitlines()))
    # In the second, a header makes up for the lost row, so the count of rows is right.
    for text in (indexed, "0 1\n" + spaced.replace("0.9 0.2", "#N/A #N/A")):
        with pytest.raises(InputError, match=r"an index|row 3"):
            spose_vectors(saved("spose.txt", text), concepts, None, output)
