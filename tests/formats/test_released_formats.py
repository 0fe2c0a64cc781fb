"""Files as each released format version wrote them. They must open for ever: never rewrite one."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

from labels_matter.behaviour.judgments import load_judgments
from labels_matter.behaviour.read import read_judgments
from labels_matter.common.errors import InputError
from labels_matter.io.features import read_features
from labels_matter.models.reader import Reader, load_network
from labels_matter.study.judgments import Reading

V1 = Path(__file__).parent / "v1"


def test_features_1():
    found = read_features(V1 / "test.h5")
    assert found.features.sum(axis=1) == pytest.approx([19.640423, 17.229137])
    assert (found.image[1], found.basic[1]) == ("蜜蜂/1.png", "蜜蜂")
    assert found.fresh.tolist() == [True, False]
    assert found.provenance == {"model": "basic", "seed": 0}


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_weights_still_give_the_features_that_they_gave(version):
    reader, stored = Reader(V1.parent / version / "weights.pt"), read_features(V1 / "test.h5")
    pixels = (np.arange(2 * 32 * 32 * 3).reshape(2, 32, 32, 3) % 251).astype(np.uint8)
    (block,) = reader.blocks(reader.batches(pixels, np.arange(2)), heads=True)
    assert block.keys() == {"features", "scores", "reconstruction_error"}
    for name, values in block.items():
        np.testing.assert_allclose(values, stored.extras.get(name, stored.features), atol=1e-4)


def test_judgments_1_and_the_experiments_answers_1():
    stored = load_judgments(V1 / "judgments.h5")
    assert (stored.source, stored.exclusions) == ("simulated", {"under 500 ms": 3})
    for judgments in (stored, read_judgments(V1 / "answers.json", Reading(), stored.items)):
        assert judgments.items == ("ant", "蜜蜂", "NA")
        assert judgments.odd_last().tolist() == [[1, 2, 0], [2, 0, 1]]
        assert judgments.response_ms.tolist() == [640, 1200]


def test_a_later_version_is_refused_and_not_misread(tmp_path):
    with h5py.File(shutil.copy(V1 / "test.h5", tmp_path), "r+") as file:
        file.attrs["format_version"] = 99
    contents = torch.load(V1 / "weights.pt", weights_only=True)
    torch.save(contents | {"format_version": 99}, tmp_path / "weights.pt")
    for read, name in ((read_features, "test.h5"), (load_network, "weights.pt")):
        with pytest.raises(InputError, match=r"version 99.*Upgrade"):
            read(tmp_path / name)
