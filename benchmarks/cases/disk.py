"""The bytes of a study's features, prototypes and tables, over those of its features alone.

It has 300 categories with 7 training and 3 test pictures each, and three runs that are 1568 wide.
Weights, figures and the report are not made. There is no peer, and the goal is at most 1.3.
"""

from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.planted import plant, size_of
from benchmarks.timing import Timed, timed
from labels_matter.analysis.clustering import measure_clustering
from labels_matter.analysis.prototypes import make_prototypes
from labels_matter.analysis.summary import summarise
from labels_matter.behaviour.judgments import save_judgments
from labels_matter.behaviour.observers import simulate
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan

GOAL = 1.3
PEERS = ()
STUDY = {
    **{"name": "disk", "taxonomy": "taxonomy.csv", "images": {"train": "toy"}},
    **{"features_from": "features", "conditions": ["basic"], "seeds": [0, 1, 2]},
    **{"references": [], "judgments": ["simulated"], "simulation": False},
}


def prepare(folder: Path, small: bool) -> None:
    names = [f"c{number:03}" for number in range(30 if small else 300)]
    groups = [f"g{number % 10}" for number in range(len(names))]
    taxonomy = pd.DataFrame({"basic": names, "superordinate": groups})
    taxonomy.to_csv(folder / "taxonomy.csv", index=False)
    centres = np.random.default_rng(0).normal(0, 0.2, (len(names), 1568))
    plant(folder / "features/spose/seed0/categories.h5", names, centres[:, :8], 1, 0)
    for seed in range(3):
        for name, each in (("train", 7), ("test", 3)):
            path = folder / f"features/basic/seed{seed}/{name}.h5"
            plant(path, names, centres, each, 10 * seed + each)


def _analyse(plan: Plan) -> None:
    layout, taxonomy, sampling = plan.layout, plan.taxonomy, {}
    meanings = np.random.default_rng(0).normal(size=(len(taxonomy.basic), 8))
    judgments = simulate(plan.simulated["simulated"], meanings, taxonomy, plan.group_level)
    save_judgments(judgments, layout.judgments("simulated"))
    for run in plan.runs:
        train, test = (layout.features(run, name) for name in ("train", "test"))
        make_prototypes(train, test, None, taxonomy, layout.prototypes(run))
        output = layout.work("clustering.json", run)
        measure_clustering(train, test, run, taxonomy, plan.group_level, output)
    for measure in plan.study.all_measures:
        if given := measure.inputs(plan):
            measure.tabulate(given, layout)
            sampling |= {name: layout.sampling(name) for name in measure.sampled_tables}
    tables = {name: layout.table(name) for name in ("summary", "contrasts", "undefined")}
    summarise(sampling=sampling, conditions=plan.study.conditions, **tables)


def ours(folder: Path) -> Timed:
    with chdir(folder):
        plan = Plan(load_study([], STUDY))
        seconds, _ = timed(lambda: _analyse(plan))
        return Timed(seconds, (size_of(Path("features")), size_of(plan.layout.root)))


def figures(sizes: tuple[int, int]) -> dict[str, float]:
    features, others = sizes
    ratio = round((features + others) / features, 2)
    return {"ratio": ratio, "ours_file_bytes": features + others, "feature_bytes": features}
