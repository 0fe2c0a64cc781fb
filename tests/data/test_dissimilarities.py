import hashlib

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

from labels_matter.behaviour.dissimilarities import load_dissimilarities
from labels_matter.behaviour.matrices import prepare_dissimilarities, read_dissimilarities
from labels_matter.common.errors import InputError
from labels_matter.images.sources.images_92 import Images92
from labels_matter.io.assets import Finder
from labels_matter.study import addresses
from labels_matter.study.rsa import RsaSet, RsaTarget
from tests.archives import pictures, write_files

ITEMS = ["NA", "007", "café", "12"]
RDM = squareform([1.5, 2, 3, 4, 5, 6.25])
FRAME = pd.DataFrame(RDM, ITEMS, ITEMS)
CSV = FRAME.to_csv()


@pytest.fixture
def read(tmp_path):
    def texts(*texts):
        files = {f"{number}.csv": text.encode() for number, text in enumerate(texts)}
        return read_dissimilarities([write_files(tmp_path, files) / name for name in files])

    return texts


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "".join(f",{line}\n" for line in CSV.splitlines()),
        FRAME.to_csv(sep="\t", index_label="item"),
        FRAME.to_csv(sep=" ", index_label=False),
        "\ufeffRatings;;;;\r\n\r\n" + FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
        FRAME.iloc[[2, 0, 3, 1]].to_csv(),
        FRAME.rename(index={"12": "12.0", "café": " CAFE\u0301"}).to_csv(),
        FRAME.where(np.tri(4, k=-1, dtype=bool)).to_csv(),
        FRAME.where(np.tri(4, dtype=bool).T).to_csv(na_rep="NA"),
        FRAME.where(np.tri(4, dtype=bool), 0).to_csv(),
        FRAME.where(np.tri(4, dtype=bool).T, 0).to_csv(),
    ],
)
def test_matrices_as_people_save_them(read, text):
    found = read(text)
    assert found.items == tuple(ITEMS)
    np.testing.assert_array_equal(found.rdms, [RDM])


def test_a_workbook(tmp_path):
    FRAME.to_excel(tmp_path / "a.xlsx")
    np.testing.assert_array_equal(read_dissimilarities([tmp_path / "a.xlsx"]).rdms, [RDM])


def test_people_are_stacked_and_joined_by_id(read):
    stack = CSV + "\n" + (2 * FRAME).to_csv() + (3 * FRAME).iloc[::-1].to_csv(header=False)
    found = read(stack, (4 * FRAME).iloc[::-1, [1, 3, 0, 2]].to_csv())
    np.testing.assert_array_equal(found.rdms, [n * RDM for n in (1, 2, 3, 4)])


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([(7 - FRAME).to_csv()], "If these are similarities"),
        ([CSV.replace("6.25", "9", 1)], "'café' and '12' have two different values"),
        ([CSV.replace("6.25", "1e999")], "row 4: '1e999' is not plainly a number"),
        ([CSV.replace("6.25", "far")], "row 4: 'far' is not plainly a number"),
        ([FRAME.iloc[:3].to_csv()], "no row for '12'"),
        ([FRAME.set_axis(list("abcd")).to_csv()], "not among the header's item ids"),
        ([CSV.replace("007", "NA")], "given twice"),
        ([(0 * FRAME).to_csv()], "same value"),
        ([CSV, CSV.replace("café", "tea")], "do not both have café, tea"),
        ([""], "needs a header"),
    ],
)
def test_faulty_matrices(read, texts, cause):
    with pytest.raises(InputError, match=cause):
        read(*texts)


def test_items_are_matched_to_pictures(tmp_path, plan, store_path):
    names = ["NA.jpg", "007.png", "Café.JPG", "12.jpg", "unused.jpg"]
    root = write_files(tmp_path / "f", dict(zip(names, pictures("a", 5)["a"], strict=True)))
    table, output = tmp_path / "a.csv", tmp_path / "out.h5"
    step = RsaTarget(name="mine", files="a.csv"), [table], store_path(plan("folder", root)), output
    table.write_text(CSV.replace("007", "007.png"))
    prepare_dissimilarities(*step)
    found = load_dissimilarities(output)
    assert found.items == ("007", "12", "Café", "NA")
    np.testing.assert_array_equal(found.rdms, [FRAME.iloc[[1, 3, 2, 0], [1, 3, 2, 0]]])
    table.write_text(CSV.replace("007", "07"))
    with pytest.raises(InputError, match=r"'07' has no picture. Did you mean '007'"):
        prepare_dissimilarities(*step)


def test_the_92_image_set(shared_data, tmp_path, store_path):
    settings, finder = RsaSet.model_validate("images_92"), Finder(shared_data, tmp_path)
    store = store_path(settings.images.plan(None, finder))
    found = {}
    for target in settings.targets:
        paths = [finder.find(file).path for file in target.files]
        prepare_dissimilarities(target, paths, store, tmp_path / "out.h5")
        found[target.name] = load_dissimilarities(tmp_path / "out.h5").rdms
    assert [found[name].shape for name in ("behaviour_92", "it_92")] == [(16, 92, 92), (4, 92, 92)]
    means = [squareform(rdms.mean(axis=0)) for rdms in found.values()]
    assert spearmanr(*means).statistic == pytest.approx(0.3924, abs=1e-4)


@pytest.mark.parametrize("address", [Images92.address, addresses.BEHAVIOUR_92, addresses.IT_92])
def test_the_92_image_files_are_pinned_and_checked(address, shared_data, tmp_path):
    finder = Finder(tmp_path, tmp_path)
    is_images = address == Images92.address
    asset = Images92().plan(None, finder).assets[0] if is_images else finder.find(address)
    assert "/f1f83cadb7243492a1aae7460466e0f0140b20ac/" in asset.url
    content = (shared_data / asset.path.name).read_bytes()
    assert asset.checksum == f"sha256:{hashlib.sha256(content).hexdigest()}"


def test_a_built_in_target_takes_another_address():
    target = RsaTarget(name="it_92", files="http://127.0.0.1/it.mat")
    assert (target.files, target.variable) == (("http://127.0.0.1/it.mat",), "RDMs")
    with pytest.raises(ValidationError, match="behaviour_92, it_92"):
        RsaTarget.model_validate("IT")
