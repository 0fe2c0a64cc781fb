"""All seven clustering measures at two levels, on 39,000 × 1568 features in 30 categories.

The peer calls scikit-learn's functions once per level. Ours also leaves out each of 20 folds for
the error bars, as the workflow does.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.timing import Timed, timed

GOAL = 5.0
LEVELS = {"basic": np.arange(30), "superordinate": np.arange(30) // 3}

Measured = dict[str, dict[str, float]]


def prepare(folder: Path, small: bool, items: int = 39_000) -> None:
    rng = np.random.default_rng(0)
    items, width = (900, 64) if small else (items, 1568)
    category = np.sort(np.arange(items) % 30)
    centres = sum(rng.normal(0, 0.3, (30, width))[level] for level in LEVELS.values())
    features = rng.standard_normal((items, width), np.float32)
    features += centres.astype(np.float32)[category]
    np.save(folder / "features.npy", features.clip(min=0))
    np.save(folder / "category.npy", category)


def ours(folder: Path) -> Timed:
    from labels_matter.analysis.clustering import deal_folds
    from labels_matter.measures.clustering import measure_levels
    from labels_matter.measures.partition import Partition

    features, category = np.load(folder / "features.npy"), np.load(folder / "category.npy")

    def work() -> Measured:
        folds = deal_folds(np.arange(len(category)).astype(str), category)
        measured = measure_levels(features, Partition(category, folds), LEVELS)
        return {
            level: {metric: float(samples[0]) for metric, samples in metrics.items()}
            for level, metrics in measured.items()
        }

    return timed(work)


def peer(folder: Path, levels: Iterable[str] = LEVELS) -> Timed:
    from sklearn import metrics
    from sklearn.metrics.pairwise import cosine_distances

    features, category = np.load(folder / "features.npy"), np.load(folder / "category.npy")

    def measure(labels: np.ndarray) -> dict[str, float]:
        centres = np.array([features[labels == label].mean(axis=0) for label in np.unique(labels)])
        between = cosine_distances(centres)[np.triu_indices(len(centres), 1)].mean()
        within = cosine_distances(features, centres)[np.arange(len(labels)), labels].mean()
        return {
            "between": between,
            "within": within,
            "ratio": between / within,
            "silhouette": metrics.silhouette_score(features, labels),
            "silhouette_cosine": metrics.silhouette_score(features, labels, metric="cosine"),
            "calinski_harabasz": metrics.calinski_harabasz_score(features, labels),
            "davies_bouldin": metrics.davies_bouldin_score(features, labels),
        }

    return timed(lambda: {name: measure(LEVELS[name][category]) for name in levels})


def agree(ours_result: Measured, peer_result: Measured) -> None:
    for level, metrics in peer_result.items():
        for metric, value in metrics.items():
            np.testing.assert_allclose(ours_result[level][metric], value, rtol=1e-4, err_msg=metric)
