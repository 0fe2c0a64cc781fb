"""The `triplets` step for 120 conditions of 5 seeds, against itself for a tenth of them.

It scores the paper's design of 10,200 simulated judgments of 30 categories, and a benchmark of
100,000 judgments of 1,854 concepts. Features are 16 wide. Time that is linear in the runs gives a
ratio of 0.1.
"""

from pathlib import Path

import numpy as np

from benchmarks.planted import plant, size_of
from benchmarks.timing import Timed, timed
from labels_matter.analysis.inputs import Benchmark, Categories, Judged
from labels_matter.analysis.prototypes import make_prototypes
from labels_matter.analysis.storage import TableWriter
from labels_matter.analysis.triplets import tabulate_triplets
from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.behaviour.observers import simulate
from labels_matter.common.runs import Run
from labels_matter.io.tables import read_table
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.judgments import SimulatedJudgments
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.shipped import ROOT

GOAL = 0.1
SEEDS, WIDTH, DRAWS = 5, 16, 20
TAXONOMY = read_taxonomy(ROOT / "studies/paper.tsv", None).by_name()


def prepare(folder: Path, small: bool) -> None:
    conditions, concepts, count = (10, 60, 2000) if small else (120, 1854, 100_000)
    rng, layout, basic = np.random.default_rng(0), Layout(folder), list(TAXONOMY.basic)
    names, centres = [f"c{n}" for n in range(concepts)], rng.normal(0, 0.6, (concepts, WIDTH))
    observed = simulate(SimulatedJudgments(), centres[: len(basic)], TAXONOMY, "superordinate")
    save_judgments(observed, layout.judgments("simulated"))
    triplets = rng.integers(concepts, size=(2 * count, 3), dtype=np.int32)
    triplets = triplets[np.diff(np.sort(triplets)).all(axis=1)][:count]
    kept = np.vecdot(centres[triplets[:, [1, 0, 0]]], centres[triplets[:, [2, 2, 1]]])
    choice = (kept + rng.gumbel(size=kept.shape)).argmax(axis=1)
    people = rng.integers(count // 100, size=count, dtype=np.int32)
    judgments = Judgments(tuple(names), triplets, choice, people, source="simulated")
    save_judgments(judgments, layout.judgments("things"))
    for number, run in enumerate(_runs(conditions)):
        train = plant(layout.features(run, "train"), basic, centres, 20, 3 * number)
        test = plant(layout.features(run, "test"), basic, centres, 5, 3 * number + 1)
        plant(layout.features(run, "things"), names, centres, 1, 3 * number + 2)
        make_prototypes(train, test, None, TAXONOMY, layout.prototypes(run))


def _runs(conditions: int) -> list[Run]:
    return [Run(f"m{number}", seed) for number in range(conditions) for seed in range(SEEDS)]


def _tabulate(folder: Path, one_in: int) -> Timed:
    given, made = Layout(folder), Layout(folder / f"one_in_{one_in}")
    runs = _runs(len(list((folder / "features").iterdir())) // one_in)
    categories = Categories(
        {"simulated": given.judgments("simulated")},
        {run: given.prototypes(run) for run in runs},
        {run: {name: given.features(run, name) for name in ("train", "test")} for run in runs},
        DRAWS,
        TAXONOMY,
        "superordinate",
    )
    trained = tuple(f"c{number}" for number in range(len(TAXONOMY.basic)))
    pictured = {run: given.features(run, "things") for run in runs}
    benchmark = Benchmark("things", given.judgments("things"), trained, pictured)
    judged = Judged(categories, benchmark, "cosine")
    seconds, _ = timed(lambda: tabulate_triplets(judged, TableWriter(made, "triplets")))
    first = read_table(made.table("triplets")).query("model == 'm0'")
    return Timed(seconds, {"bytes": size_of(made.root), "scores": first.value.tolist()})


def ours(folder: Path) -> Timed:
    return _tabulate(folder, 1)


def peer(folder: Path) -> Timed:
    return _tabulate(folder, 10)


def agree(ours_result: dict, peer_result: dict) -> None:
    assert ours_result["scores"] == peer_result["scores"] != []


def figures(ours_result: dict, peer_result: dict) -> dict[str, float]:
    return {"ours_file_bytes": ours_result["bytes"], "peer_file_bytes": peer_result["bytes"]}
