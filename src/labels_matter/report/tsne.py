"""The step that lays one model's features out in two dimensions.

`map_features` takes a train.h5 and writes a CSV of `image, basic, x, y`. It maps a seeded sample,
equal in each category, that depends on the image ids alone: every model shows the same images.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from labels_matter.io.features import read_features
from labels_matter.io.tables import write_table

# A small panel shows no more than this, and t-SNE's cost grows faster than the number of points.
_MOST_POINTS = 1500
_FEWEST_EACH, _USUAL_EACH, _COMPONENTS, _SEED = 8, 20, 50, 0


def _sample(image: np.ndarray, basic: np.ndarray) -> np.ndarray:
    names, counts = np.unique(basic, return_counts=True)
    wanted = max(_USUAL_EACH, counts.min() // 4)
    each = min(counts.min(), wanted, max(_FEWEST_EACH, _MOST_POINTS // len(names)))
    order = np.random.default_rng(_SEED).permutation(np.argsort(image))
    return np.concatenate([order[basic[order] == name][:each] for name in names])


def map_features(*, features: Path, output: Path) -> None:
    found = read_features(features)
    rows = _sample(found.image, found.basic)
    # Between unit vectors, Euclidean distance ranks pairs as the study's cosine does.
    vectors = normalize(np.nan_to_num(found.features[rows], posinf=0, neginf=0))
    if np.count_nonzero(np.ptp(vectors, axis=0)) > 1:
        reduced = PCA(min(_COMPONENTS, *vectors.shape), random_state=_SEED).fit_transform(vectors)
        tsne = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=_SEED)
        points = tsne.fit_transform(reduced)
    else:
        # A collapsed network gives one vector for every image, and t-SNE needs two directions.
        points = np.zeros((len(rows), 2))
    table = {"image": found.image[rows], "basic": found.basic[rows]}
    write_table(pd.DataFrame({**table, "x": points[:, 0], "y": points[:, 1]}), output)
