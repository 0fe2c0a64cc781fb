"""Dissimilarities as labs hold them, through `score`."""

import csv
import json
from itertools import combinations
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from rsatoolbox.io.meadows import load_rdms
from rsatoolbox.rdm import RDMs, compare
from scipy.io import savemat
from scipy.spatial.distance import pdist, squareform

from labels_matter.cli import score as command
from labels_matter.cli.arguments import parse
from labels_matter.common.errors import InputError

IDS = ["hammer", "saw", "power drill", "file", "awl"]
RNG = np.random.default_rng(0)
VECTORS, PEOPLE = RNG.normal(size=(5, 4)), RNG.random((2, 10))
ONE, STACK = PEOPLE[0], np.array([squareform(person) for person in PEOPLE])
FRAME = pd.DataFrame(STACK[0], IDS, IDS)
ORDER = [3, 0, 4, 2, 1]
LONG = pd.DataFrame(
    [
        (f"p{person}", *(pair[::-1] if person else pair), value)
        for person, values in enumerate(PEOPLE)
        for pair, value in zip(combinations(IDS, 2), values, strict=True)
    ],
    columns=["participant", "item1", "item2", "dissimilarity"],
)
TOOLBOX = RDMs(PEOPLE, pattern_descriptors={"conds": IDS})
AS_R = {"sep": " ", "quoting": csv.QUOTE_NONNUMERIC, "index_label": False}


def expected(people, method="corr"):
    people = np.atleast_2d(people)
    model = np.where(np.isnan(people).any(axis=0), np.nan, pdist(VECTORS, "cosine"))
    return pytest.approx(compare(RDMs(model[None]), RDMs(people), method).mean())


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(VECTORS, IDS).iloc[ORDER].to_csv("vectors.csv")
    np.save("vectors.npy", VECTORS)
    Path("ids.txt").write_text("\n".join(IDS))

    def run(arguments, save=None, vectors="vectors.csv", form="--json --comparison pearson"):
        if save:
            save(arguments.split()[0])
        command.run(parse(["score", vectors, *arguments.split(), *form.split()]))
        printed = capsys.readouterr().out
        return json.loads(printed) if form else printed

    return run


def npy(array):
    return lambda name: np.save(name, array)


def mat(**variables):
    return lambda name: savemat(name, variables)


def table(frame, **options):
    return lambda name: frame.to_csv(name, **options)


def as_json(tree):
    return lambda name: Path(name).write_text(json.dumps(tree))


def cells(values):
    return np.fromiter(values, object, len(values))


def matlab_73(name):
    """HDF5 as MATLAB lays it out, with the people last and a cell array of names."""
    with h5py.File(name, "w", userblock_size=512) as file:
        file["rdms"] = np.moveaxis(STACK, 0, -1).T
        for item in IDS:
            file[f"#refs#/{item}"] = np.array([[ord(letter)] for letter in item], np.uint16)
            file[f"#refs#/{item}"].attrs["MATLAB_class"] = np.bytes_("char")
        references = [[file[f"#refs#/{item}"].ref] for item in IDS]
        file.create_dataset("labels", data=references, dtype=h5py.ref_dtype)


def arranged(person, order=range(5)):
    """The stimuli and the upper triangle, as Meadows lists them."""
    return [f"{IDS[row]}.png" for row in order], squareform(STACK[person][np.ix_(order, order)])


def task(person, order=range(5), name="ma", status="finished"):
    names, values = arranged(person, order)
    return {
        "status": status,
        "task": {"name": name, "task_type": "multiarrange"},
        "stimuli": [{"name": name} for name in names],
        "rdm": values.tolist() if status == "finished" else [],
    }


def meadows(**people):
    variables = {}
    for suffix, (names, values) in people.items():
        variables |= {f"stimuli{suffix}": names, f"rdmutv{suffix}": values}
    return mat(**variables)


INFO = {"status": "finished", "task": {"name": "consent", "task_type": "info"}}
TWO_TASKS = as_json({"token": None, "tasks": [INFO, task(1), task(0, name="shape")]})
EVERYONE = {
    "able-fly": {"tasks": [INFO, task(0)]},
    "preview-1": {"tasks": [INFO, task(0)]},
    "shy-elk": {"tasks": [INFO, task(0, status="started")]},
    "clean-koi": {"tasks": [INFO, task(1, ORDER)]},
}
STRUCTS = np.array([[(rdm * 0.5, "a"), (rdm * 1.5, "b")] for rdm in STACK], "O,O")
STRUCTS.dtype.names = "RDM", "name"
RATED = LONG.set_axis(["who", "a", "b", "slider"], axis=1).assign(slider=7 - LONG.dissimilarity)

UNNAMED = [
    ("m.npy", npy(STACK[0]), ONE),
    ("m.npy", npy(ONE), ONE),
    ("m.npy", npy(np.triu(STACK[0])), ONE),
    ("m.npy", npy(STACK), PEOPLE),
    ("m.npy", npy(PEOPLE), PEOPLE),
    ("m.npy", npy(PEOPLE.T), PEOPLE),
    ("m.npy", npy(STACK[[0, 1, 1, 1, 1]]), PEOPLE[[0, 1, 1, 1, 1]]),
    ("m.npy", npy(STACK[[0, 1, 1, 1, 1]].T), PEOPLE[[0, 1, 1, 1, 1]]),
    ("m.npy --read values=similarities", npy(-ONE), ONE),
    ("m.mat", mat(RDM=STACK[0], n=5), ONE),
    ("m.mat", mat(d=ONE), ONE),
    ("m.mat", mat(rdms=STACK.T), PEOPLE),
    ("m.mat", mat(rdms=cells(STACK)), PEOPLE),
    ("m.mat", mat(RDMs=STRUCTS), PEOPLE),
    ("m.mat --read variable=data.b", mat(data={"a": STACK[1], "b": STACK[0]}), ONE),
    ("m.h5", RDMs(PEOPLE).save, PEOPLE),
    ("m.txt", lambda name: np.savetxt(name, STACK[0], header="one person of two"), ONE),
    ("m.txt --read values=dissimilarities", lambda name: np.savetxt(name, ONE), ONE),
    ("m.csv", table(pd.DataFrame(STACK[0])), ONE),
    ("m.txt", table(pd.DataFrame(STACK[0], [*"12345"], [f"V{n}" for n in "12345"]), **AS_R), ONE),
]
NAMED = [
    ("m.txt", table(FRAME, **AS_R), ONE),
    ("m.txt", table(FRAME.rename(columns={"power drill": "power.drill"}), **AS_R), ONE),
    ("m.txt", table(FRAME, sep="\t", encoding="utf-16"), ONE),
    ("m.csv", table(FRAME, index=False), ONE),
    ("m.csv --read values=similarities", table(1 - FRAME), ONE),
    ("m.npz", lambda name: np.savez(name, rdms=PEOPLE, items=IDS), PEOPLE),
    ("m.mat", mat(rdms=STACK.T, labels=cells(IDS), subject_ids=[*"abcde"]), PEOPLE),
    ("m.mat", matlab_73, PEOPLE),
    ("m.hdf5", TOOLBOX.save, PEOPLE),
    ("m.h5", RDMs(PEOPLE, pattern_descriptors={"conds": tuple(IDS)}).save, PEOPLE),
    ("m.h5", RDMs(PEOPLE, None, {}, {"subj": [1, 1]}, {"conds": IDS}).save, PEOPLE.mean(axis=0)),
    ("m.csv", table(TOOLBOX.to_df()), PEOPLE),
    ("m.mat", meadows(**{"": arranged(0, ORDER)}), ONE),
    ("m.mat", meadows(_able_fly=arranged(0), _clean_koi=arranged(1, ORDER)), PEOPLE),
    ("m.json", as_json(task(0, ORDER)), ONE),
    ("m.json --read variable=shape", TWO_TASKS, ONE),
    ("m.json", as_json(EVERYONE), PEOPLE),
    ("m.csv", table(LONG, index=False), PEOPLE),
    ("m.txt", table(LONG.rename(index=str), **AS_R), PEOPLE),
    ("m.xlsx", LONG.to_excel, PEOPLE),
    ("m.csv", table(LONG.assign(participant="p")), PEOPLE.mean(axis=0)),
    ("m.csv", table(RATED.set_axis(["subject", "left", "right", "similarity"], axis=1)), PEOPLE),
    (
        "m.csv --read values=similarities --read value_column=slider --read participant_column=who",
        table(RATED),
        PEOPLE,
    ),
]


@pytest.mark.parametrize(("arguments", "save", "people"), UNNAMED)
def test_without_ids_the_items_are_listed_or_go_by_position(score, arguments, save, people):
    result = score(f"{arguments} --items ids.txt", save)
    assert (result["correlation"], result["people"]) == (expected(people), people.size // 10)
    assert score(arguments, vectors="vectors.npy") == pytest.approx(result)
    with pytest.raises(InputError, match=r"does not name its items|has no vector"):
        score(arguments)


@pytest.mark.parametrize(("arguments", "save", "people"), NAMED)
def test_with_ids_the_items_are_joined_by_them(score, arguments, save, people):
    result = score(arguments, save)
    assert (result["correlation"], result["people"]) == (expected(people), people.size // 10)
    assert score(f"{arguments} --items ids.txt", vectors="vectors.npy") == pytest.approx(result)
    with pytest.raises(InputError, match="names its items"):
        score(arguments, vectors="vectors.npy")


def test_meadows_is_read_as_rsatoolbox_reads_it(score):
    name = "Meadows_tools_v_v1_arrangement_1D.mat"
    ours = score(name, meadows(_able_fly=arranged(0, ORDER), _clean_koi=arranged(1, ORDER)))
    assert ours == pytest.approx(score("theirs.h5", load_rdms(name).save))


def test_a_missing_pair_is_left_out_for_all_and_counted(score):
    people = PEOPLE.copy()
    people[1, 2] = np.nan
    assert score("m.csv", table(LONG.drop(12)))["correlation"] == expected(people)
    printed = score("m.csv", form="")
    assert float(printed.split()[1]) == pytest.approx(
        expected(people, "spearman").expected, abs=1e-4
    )
    assert "on 9 pairs of 5 items" in printed
    assert "left out: 1 with a missing value" in printed


def test_an_item_in_no_pair_is_not_counted(score):
    result = score("m.csv", table(FRAME.drop(index="awl", columns="awl").reindex(IDS, columns=IDS)))
    assert (result["items"], result["pairs"], result["missing_pairs"]) == (4, 6, 4)


def test_people_who_rated_different_pairs_can_be_averaged(score):
    with pytest.raises(InputError, match=r"only 2 of the 10 pairs.*average"):
        score("m.csv", table(LONG.drop([0, 1, 2, 3, 16, 17, 18, 19])))
    means = np.r_[PEOPLE[1, :4], PEOPLE[:, 4:6].mean(axis=0), PEOPLE[0, 6:]]
    assert score("m.csv --read average=true")["correlation"] == expected(means)


PAIRS = np.column_stack([*np.triu_indices(5, 1), ONE])
MISTYPED = LONG.assign(item1=["hamer", *LONG.item1[1:]])


@pytest.mark.parametrize(
    ("arguments", "save", "message"),
    [
        ("m.csv", table(1 - FRAME), "set values to similarities"),
        ("m.csv", table(MISTYPED), "'hamer' has no vector. Did you mean 'hammer'"),
        ("m.csv", table(LONG.rename(columns={"dissimilarity": "rating"})), "alike or different"),
        ("m.csv", table(LONG.rename(columns={"participant": "who"})), "Set participant_column"),
        ("m.csv", table(LONG.assign(condition=["size", "use"] * 10)), "more than one condition"),
        ("m.csv", table(LONG.assign(item2=["", *LONG.item2[1:]])), "row 2.*the item is blank"),
        ("m.csv", table(LONG.assign(image_a="a", image_b="b")), "Set item_columns"),
        ("m.csv --similarity dot", table(FRAME), "use --distance"),
        ("m.csv --items ids.txt", table(FRAME), "drop --items"),
        ("similarity.npy --items ids.txt", npy(ONE), "may hold similarities"),
        ("m.npy --items ids.txt", npy(ONE[1:]), "does not fit 5 items"),
        ("m.npy --items ids.txt", npy(RNG.random((10, 10))), "does not tell the people"),
        ("m.mat --items ids.txt", mat(pairs=PAIRS), "look like the numbers of items"),
        ("m.mat --items ids.txt", mat(a=ONE, b=ONE), "holds a, b"),
        ("m.mat", lambda name: Path(name).write_text("text"), "cannot be read as a MATLAB file"),
        ("m.mat", mat(rdmutv=ONE, stimuli=IDS[1:]), "10 values do not fit its 4 items"),
        ("m.mat", meadows(_a=arranged(0), _b=arranged(1, ORDER[1:])), "do not both have file"),
        ("m.json", TWO_TASKS, "tasks ma, shape"),
        ("m.json", as_json([1, 2]), "not laid out as Meadows"),
        ("m.h5", RDMs(PEOPLE, None, {}, {"roi": ["V1", "IT"]}).save, "more than one roi"),
        ("m.h5", RDMs(PEOPLE, None, {}, {}, {"a": IDS, "b": IDS[::-1]}).save, "a or b"),
        ("m.pkl", lambda name: TOOLBOX.save(name, "pkl"), "file_type='hdf5'"),
    ],
)
def test_what_is_ambiguous_or_faulty_is_explained(score, arguments, save, message):
    with pytest.raises(InputError, match=message):
        score(arguments, save)
