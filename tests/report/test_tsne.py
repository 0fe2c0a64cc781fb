import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from labels_matter.io.features import write_features
from labels_matter.io.tables import read_table
from labels_matter.report.tsne import map_features


def mapped(folder, vectors, image, basic):
    write_features(folder / "train.h5", [{"features": vectors}], image, basic, {})
    map_features(features=folder / "train.h5", output=folder / "map.csv")
    return read_table(folder / "map.csv")


def test_planted_clusters_stay_apart_in_a_balanced_sample_that_ignores_row_order(tmp_path):
    random = np.random.default_rng(0)
    codes = np.repeat([0, 1, 2], [25, 40, 90])
    vectors = random.normal(3 * np.eye(3, 60)[codes], 0.2)
    image, basic = np.arange(len(codes)).astype(str), np.array(["NA", "007", "=1+1"])[codes]
    points = mapped(tmp_path, vectors, image, basic)

    assert points.basic.value_counts().to_dict() == {"NA": 20, "007": 20, "=1+1": 20}
    nearest = NearestNeighbors(n_neighbors=1).fit(points[["x", "y"]]).kneighbors()[1][:, 0]
    assert list(points.basic[nearest]) == list(points.basic)
    order = random.permutation(len(codes))
    assert mapped(tmp_path, vectors[order], image[order], basic[order]).equals(points)


@pytest.mark.parametrize("vectors", [np.ones((4, 5)), np.zeros((4, 5)), np.eye(4, 1), np.eye(4)])
def test_tiny_or_collapsed_features_still_give_a_map(tmp_path, vectors):
    points = mapped(tmp_path, vectors, list("abcd"), list("xxyy"))
    assert len(points) == 4 and np.isfinite(points[["x", "y"]]).all(axis=None)
