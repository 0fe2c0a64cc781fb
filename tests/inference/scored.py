"""Small sets of judgments and vectors, and the steps that score them."""

import numpy as np

from labels_matter.analysis.inputs import Benchmark, Categories, Judged
from labels_matter.analysis.prototypes import make_prototypes
from labels_matter.analysis.storage import TableWriter
from labels_matter.analysis.summary import summarise
from labels_matter.analysis.triplets import tabulate_readouts, tabulate_triplets
from labels_matter.behaviour.judgments import Judgments, save_judgments
from labels_matter.common.runs import Run
from labels_matter.io.features import write_features
from labels_matter.io.tables import read_table
from labels_matter.study.taxonomy import Taxonomy
from labels_matter.workflow.layout import Layout

NAMES = tuple("abcdefgh")
GROUPS = ("x",) * 4 + ("y",) * 3 + ("z",)
TAXONOMY = Taxonomy(NAMES, {"basic": NAMES, "superordinate": GROUPS}, {})
MODEL = Run("model", 0)


class Flat(Layout):
    """Every file lies in the root under its bare name."""

    def table(self, name):
        return self.root / name

    def sampling(self, table):
        return self.root / "sampling"

    def work(self, name):
        return self.root / name


def into(folder):
    """A writer whose main files are `table` and `sampling` in the folder."""
    return TableWriter(Flat(folder), "table")


def features(path, vectors, basic, leaked=None, image=None):
    extras = None if leaked is None else {"leaked": np.array(leaked)}
    image = image or [f"{name}_{row}" for row, name in enumerate(basic)]
    write_features(path, [{"features": np.array(vectors, float)}], image, basic, {}, extras)
    return path


def prototypes(folder, vectors, taxonomy=TAXONOMY):
    """The feature files of a run that has a vector for each category."""
    table = features(folder / "categories.h5", vectors, taxonomy.basic)
    return {"train": None, "test": None, "categories": table}


def pictured(path):
    """Those of a run that is trained and tested on the same images."""
    return {"train": path, "test": path, "categories": None}


def saved(folder, judgments):
    save_judgments(judgments, folder / "judgments.h5")
    return {"people": folder / "judgments.h5"}


def things(folder, judgments, photographed, trained=(), **others):
    return Benchmark("things", saved(folder, judgments)["people"], trained, photographed, **others)


def tabulate(folder, taxonomy=TAXONOMY, benchmark=None, similarity="cosine", readouts=(), **given):
    """The triplet table or, with `readouts`, theirs. `given` are fields of `Categories`.

    Its `prototypes` are given as each run's feature files, and are made here.
    """
    files = given.pop("prototypes", {})
    made = {run: folder / f"{run.model}{run.seed}.prototypes" for run in files}
    for run, path in made.items():
        make_prototypes(**files[run], taxonomy=taxonomy, output=path)
    level = "superordinate" if "superordinate" in taxonomy.levels else None
    defaults = {"judgments": {}, "draws": 2, "taxonomy": taxonomy, "group_level": level}
    judged = Judged(
        Categories(prototypes=made, features=files, **defaults | given), benchmark, similarity
    )
    if readouts:
        tabulate_readouts(judged, readouts, into(folder))
    else:
        tabulate_triplets(judged, into(folder))
    return read_table(folder / "table")


def summarised(folder, conditions, **families):
    """The summary and the contrasts of the folder's sampling file."""
    outputs = {name: folder / name for name in ("summary", "contrasts", "undefined")}
    summarise(sampling={"some": folder / "sampling"}, conditions=conditions, **outputs, **families)
    return read_table(outputs["summary"]), read_table(outputs["contrasts"])


def random_triplets(rng, items, n):
    drawn = rng.integers(items, size=(2 * n, 3), dtype=np.int32)
    return drawn[(drawn != np.roll(drawn, 1, axis=1)).all(axis=1)][:n]


def pair_products(vectors, triplets):
    """For each of a triplet's items, the dot product of the other two."""
    return (vectors @ vectors.T)[triplets[:, [1, 0, 0]], triplets[:, [2, 2, 1]]]


def concepts(count):
    return tuple(f"c{number}" for number in range(count))


def value(table, model, split, metric="accuracy"):
    rows = table[(table.model == model) & (table.split == split) & (table.metric == metric)]
    return rows.value.iloc[0], rows.n.iloc[0]


def odd_column(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return int(np.argmax([unit[1] @ unit[2], unit[0] @ unit[2], unit[0] @ unit[1]]))


def observers(rng, vectors, n, lapses=0.3):
    """People who follow `vectors` but for lapses. Their items are not in the taxonomy's order."""
    triplets = np.array([rng.permutation(8)[:3] for _ in range(n)], np.int32)
    choice = np.array([odd_column(vectors[::-1][row]) for row in triplets])
    choice = np.where(rng.random(n) < lapses, rng.integers(3, size=n), choice)
    people = rng.integers(12, size=n).astype(np.int32)
    return Judgments(NAMES[::-1], triplets, choice, people, None, "human", True, {"too fast": 4})
