import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.cli import score as command
from labels_matter.cli.arguments import parse
from labels_matter.common.errors import InputError
from labels_matter.io.features import write_features

NAMES = ["zebra", "ant", "drum", "bee"]
VECTORS = np.array([[1, 0.1, 0], [0.2, 1, 0.1], [0, 0.1, 1], [0.1, 1, 0.3]])
# The vectors agree with the first three.
TRIPLETS = np.array([[1, 3, 0], [3, 1, 2], [0, 1, 2], [0, 2, 3]])


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("vectors.npy", VECTORS)
    np.savetxt("triplets.txt", TRIPLETS, "%d")
    np.save("triplets.npy", TRIPLETS)
    (tmp_path / "ids.txt").write_text("\ufeff" + "\r\n".join(NAMES) + "\r\n\r\n")
    named = pd.DataFrame(np.array(NAMES)[TRIPLETS], columns=["first", "second", "third"])
    named.assign(choice=named.third).to_csv("named.csv", index=False)
    save_judgments(Judgments(tuple(NAMES), TRIPLETS, np.full(4, 2), source="simulated"), "j.h5")
    # Two images per category, in another order, that only their mean gets right; and a leaked one.
    rows, push = [2, 0, 3, 1], np.array([[5, 0, 0], [0, 0, 5], [0, 0, 9], [9, 0, 0]])
    features = np.vstack([VECTORS[rows] + push, VECTORS[rows] - push, [[99, 0, 0]]])
    basic = [NAMES[row] for row in [*rows, *rows, 3]]
    images = [f"{number}.jpg" for number in range(9)]
    write_features(
        "f.h5", [{"features": features}], images, basic, {}, {"leaked": np.arange(9) > 7}
    )

    def run(*arguments):
        args = parse(["score", *map(str, arguments)])
        assert command.run(args) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if args.json else printed

    return run


@pytest.mark.parametrize(
    ("embedding", "options", "expected"),
    [
        ("spose_embedding_49d_sorted.txt", ["--similarity", "dot"], 0.6405),
        ("spose_embedding_49d_sorted.txt", [], 0.6365),
        ("word2vec-embeddings.npy", [], 0.4661),
    ],
)
def test_public_embeddings_get_their_known_scores(score, shared_data, embedding, options, expected):
    triplets = shared_data / "triplets_random_50k.txt"
    result = score(shared_data / embedding, triplets, *options, "--json")
    assert result["accuracy"] == pytest.approx(expected, abs=5e-4)
    assert result["n"] == 50_000


@pytest.mark.parametrize(
    "arguments",
    [
        "vectors.npy triplets.txt",
        "vectors.npy triplets.npy",
        "vectors.npy named.csv --items ids.txt",
        "vectors.npy j.h5 --items ids.txt",
        "f.h5 named.csv",
        "f.h5 j.h5",
        "f.h5 triplets.txt --items ids.txt",
        "f.h5 triplets.npy --items ids.txt",
    ],
)
def test_every_pairing_of_formats_gives_the_same_score(score, arguments):
    result = score(*arguments.split(), "--json")
    assert (result["accuracy"], result["n"]) == (0.75, 4)


@pytest.mark.parametrize(
    "options",
    [{"sep": " "}, {"sep": "\t"}, {"encoding": "utf-8-sig"}, {"sep": ";", "decimal": ","}],
)
def test_a_text_matrix_as_spreadsheets_save_it(score, options):
    pd.DataFrame(VECTORS).to_csv("vectors.csv", header=False, index=False, **options)
    assert score("vectors.csv", "triplets.txt", "--json")["accuracy"] == 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"index": False}, "first row .* like a header"),
        ({"header": False}, "first column .* an index"),
    ],
)
def test_a_header_or_an_index_is_not_taken_for_data(score, options, message):
    pd.DataFrame(VECTORS).to_csv("vectors.csv", **options)
    with pytest.raises(InputError, match=message):
        score("vectors.csv", "triplets.txt")


def test_a_table_of_numbers_goes_through_the_listed_ids(score):
    table = pd.DataFrame(TRIPLETS + 1, columns=["a", "b", "c"]).assign(
        choice=3, rt=[900, 1, 700, 800]
    )
    table.to_csv("table.csv", index=False)
    settings = ("item_columns=a,b,c", "index_base=1", "position_base=1", "time_unit=ms")
    arguments = ["f.h5", "table.csv", *(f"--read={setting}" for setting in settings)]
    result = score(*arguments, "--items", "ids.txt", "--json")
    assert (result["accuracy"], result["excluded"]) == (2 / 3, {"under 500 ms": 1})
    with pytest.raises(InputError, match="--items"):
        score(*arguments)


def test_images_can_be_the_items_and_missing_ones_are_counted(score):
    write_features("flat.h5", [{"features": VECTORS[[3, 0, 1]]}], ["bee", *NAMES[:2]], [""] * 3, {})
    printed = score("flat.h5", "j.h5", "--by", "image")
    assert "accuracy 1.0000 on 1 simulated judgments" in printed
    assert "3 with an item that has no vector" in printed
    with pytest.raises(InputError, match="--by image"):
        score("flat.h5", "j.h5")


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("f.h5 triplets.txt", "", "--items FILE"),
        ("f.h5 triplets.npy", "", "--items FILE"),
        ("vectors.npy j.h5", "", "--items FILE"),
        ("vectors.npy named.csv", "", "--items FILE"),
        ("vectors.npy f.h5 --items ids.txt", "", "not a judgments file"),
        ("absent.npy triplets.txt", "", "does not exist"),
        ("f.h5 absent.txt", "", "does not exist"),
        ("vectors.npy triplets.npy --read index_base=1", "", "fixed layout"),
        ("vectors.npy bad.txt", "2 4 1\n", "counts from 0"),
        ("bad.txt triplets.txt", "", "no vectors"),
        ("bad.txt triplets.txt", "1 2\n3\n", "row 2 has 1 numbers"),
        ("bad.txt triplets.txt", "5 2\n3 nan\n1 1\n2 1\n", "has NaN"),
        ("bad.txt triplets.txt", "1,2,3\n3,,4\n", "row 2: '' is not a number"),
        ("bad.txt j.h5 --items ids.txt", "5 2\n3 1\n0 0\n1 1\n", "'drum' is all zeros"),
        ("vectors.npy j.h5 --items bad.txt", "a\nb\nc\n", "3 ids.*4 rows"),
        ("vectors.npy triplets.txt --items ids.txt", "", "cannot join"),
        ("f.h5 j.h5 --items ids.txt", "", "both name their items"),
        ("bad.txt triplets.txt", "0,1\n.1,2\n.3,1\n.5,.2\n2,.1\n", "like a header"),
        ("f.h5 triplets.txt --items bad.txt", "a\n\nb\nc\n", "line 2"),
        ("f.h5 triplets.txt --items bad.txt", "a\nb\nA\nc\n", "'a' appears twice"),
        ("f.h5 triplets.txt --items bad.txt", "zebras\nants\ndrums\nbees\n", "Did you mean 'ant'"),
        ("vectors.npy triplets.txt --by image", "", "feature file"),
        ("vectors.npy triplets.txt --read unit=ms", "", "time_unit"),
        ("vectors.npy triplets.txt --read time_unit=hours", "", "'ms' or 's'"),
    ],
)
def test_what_cannot_be_scored_is_explained(score, tmp_path, arguments, content, message):
    (tmp_path / "bad.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        score(*arguments.split())


def test_pickled_arrays_are_not_loaded(score):
    np.save("objects.npy", np.array([{"a": 1}], object))
    with pytest.raises(InputError, match="array of numbers"):
        score("objects.npy", "triplets.txt")


def test_a_pickle_is_not_read_as_text(score):
    pd.DataFrame(VECTORS).to_pickle("vectors.pkl")
    with pytest.raises(InputError, match=r"numpy\.save"):
        score("vectors.pkl", "triplets.txt")


@pytest.mark.parametrize(
    ("arguments", "save"),
    [
        ("v.csv triplets.txt", pd.DataFrame(VECTORS).to_csv),
        ("v.csv named.csv", pd.DataFrame(VECTORS, NAMES).iloc[::-1].to_csv),
        ("v.xlsx triplets.txt --items ids.txt", pd.DataFrame(VECTORS, NAMES).iloc[::-1].to_excel),
        ("v.npy triplets.txt", lambda name: np.save(name, VECTORS.reshape(4, 3, 1, 1))),
        ("v.npz named.csv", lambda name: np.savez(name, x=VECTORS[::-1], labels=NAMES[::-1])),
        ("v.mat triplets.txt", lambda name: savemat(name, {"embedding": VECTORS, "seed": 1})),
        (
            "v.mat triplets.txt --variable b",
            lambda name: savemat(name, {"a": [1, 2], "b": VECTORS}),
        ),
    ],
)
def test_vectors_as_labs_hold_them(score, arguments, save):
    save(arguments.split()[0])
    assert score(*arguments.split(), "--json")["accuracy"] == 0.75


def test_one_of_several_arrays_is_not_guessed(score):
    savemat("v.mat", {"early": VECTORS, "late": VECTORS})
    with pytest.raises(InputError, match="holds early, late"):
        score("v.mat", "triplets.txt")


@pytest.mark.parametrize("column", [1, 4])
def test_a_bare_column_is_the_participants_once_that_is_said(score, column):
    rows = np.insert(np.vstack([TRIPLETS, TRIPLETS[:1]]), column - 1, [7, 8, 7, 8, 7], axis=1)
    np.savetxt("four.txt", rows, "%d")
    result = score("vectors.npy", "four.txt", f"--read=participant_column={column}", "--json")
    assert (result["accuracy"], result["n"]) == (0.75, 4)
    assert result["excluded"] == {"repeated response": 1}
    with pytest.raises(InputError, match="participant_column=4"):
        score("vectors.npy", "four.txt")
