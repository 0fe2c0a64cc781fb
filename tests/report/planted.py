"""Small tables in the pipeline's shapes, with values planted so that tests know the answers."""

from collections.abc import Sequence
from itertools import permutations, product
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from labels_matter.analysis.benchmark import PHOTOGRAPH_COLUMNS
from labels_matter.images.selection import Selection
from labels_matter.io.tables import write_table
from labels_matter.report import words
from labels_matter.study.taxonomy import Taxonomy

KEYS = [
    *("table", "model", "level", "judgments", "source", "representation", "split", "target"),
    *("distortion", "strength", "metric", "readout"),
]
HOSTILE = ("<script>alert(1)</script>", "$x_1$", "50% & more", "a|b", "=1+1", r"[\frac{*", "007")
HALF_WIDTH = 0.02


def taxonomy_of(basic: Sequence[str], groups: Sequence[str]) -> Taxonomy:
    """The groups are dealt out in turn, so that a group's categories are not neighbours."""
    dealt = tuple(groups[row % len(groups)] for row in range(len(basic)))
    return Taxonomy(tuple(basic), {"basic": tuple(basic), "kind": dealt}, {})


class Study:
    """Each condition scores `step` more than the one before it, from 0.5."""

    def __init__(self, folder, taxonomy, titles, seeds=2, step=0.05, source="simulated"):
        self.folder, self.taxonomy, self.seeds, self.source = folder, taxonomy, seeds, source
        self.conditions = [f"c{number}" for number in range(len(titles))]
        self.titles = {**dict(zip(self.conditions, titles, strict=True)), "spose": "SPoSE"}
        self.score = {model: 0.5 + step * n for n, model in enumerate(self.conditions)}
        self.random = np.random.default_rng(0)
        self.tables: dict[str, Path] = {}
        summary = pd.DataFrame(self._summary(), columns=[*KEYS, "seeds", "n", "estimate"])
        self._write_summary(summary)
        used = [
            ("concept_prototypes", "all", 20, 50),
            ("reference_images", "first by name", 20, 20),
        ]
        self.write("photographs", [("a box", *row, 0) for row in used], PHOTOGRAPH_COLUMNS)
        sizes = {"classes": len(taxonomy.basic), "outputs": 300, "n": 1500}
        self.write("classification", [{"model": model, **sizes} for model in self.conditions])

    @property
    def models(self):
        return {
            "conditions": self.conditions,
            "references": ["spose"],
            "titles": self.titles,
            "from_spose": ["lab"] if self.source == "simulated" else [],
            "measures": (),
        }

    def write(self, name, rows, columns=None):
        self.tables[name] = self.folder / f"{name}.csv"
        write_table(pd.DataFrame(rows, columns=columns), self.tables[name])

    def _write_summary(self, summary):
        self.summary = summary
        self.write("summary", _with_intervals(summary))
        self.write("contrasts", self._contrasts(summary))

    def add_readout(self, name, scores):
        """Give the conditions these scores on every set of judgments, under another readout."""
        rows = self.summary.query("table == 'triplets' and model in @self.conditions")
        estimate = rows.model.map(dict(zip(self.conditions, scores, strict=True)))
        rows = rows.assign(table="readouts", readout=name, estimate=estimate)
        self._write_summary(pd.concat([self.summary, rows], ignore_index=True))

    def _summary(self):
        target = {"table": "rsa", "target": "behaviour_92", "source": "human", "metric": "spearman"}
        judged = {"table": "triplets", "judgments": "lab", "source": self.source}
        things = {"table": "triplets", "judgments": "things", "source": "human"}
        splits = {"1": 50, "2": 400, "3": 550, "macro_mean": 1000, "sample_mean": 1000}
        for model, score in {**self.score, "spose": 0.9}.items():
            run = {"model": model, "seeds": 1 if model == "spose" else self.seeds}
            for (fall, representation), split in product(enumerate(words.REPRESENTATIONS), splits):
                keys = {**judged, **run, "representation": representation, "split": split}
                yield {
                    **keys,
                    "metric": "accuracy",
                    "n": splits[split],
                    "estimate": score - fall / 50,
                }
            for representation, split in product(words.OF_CONCEPTS, ("all", "unseen")):
                keys = {**things, **run, "representation": representation, "split": split}
                yield {**keys, "metric": "accuracy", "n": 91, "estimate": score - 0.1}
            if model == "spose":
                continue
            run |= {"n": 1500, "estimate": score}
            for metric in ("exact", "top3", "top5", "precision", "recall"):
                yield {"table": "classification", **run, "metric": metric}
            for level, metric in product(self.taxonomy.levels, ("within", "ratio", "silhouette")):
                yield {"table": "clustering", **run, "level": level, "metric": metric}
            yield {**target, **run, "n": 92}
            for distortion, strength, metric in product(
                ("shift", "scale", "illumination", "noise", "blur"),
                (0, 0.1, 0.3),
                ("exact", "stability"),
            ):
                keys = {"distortion": distortion, "strength": strength, "metric": metric}
                yield {"table": "robustness", **run, **keys, "estimate": score - strength}
        bounds = {"null_bound": 0.34, "noise_ceiling": 0.92, "bayes_bound": 0.96}
        for (model, value), (split, n) in product(bounds.items(), splits.items()):
            keys = {**judged, "model": model, "representation": "none", "split": split}
            n = n if model == "null_bound" else n - 7
            yield {**keys, "metric": "accuracy", "seeds": 1, "n": n, "estimate": value}
        for model, value in {"ceiling_lower": 0.8, "ceiling_upper": 0.85}.items():
            yield {**target, "model": model, "seeds": 1, "n": 92, "estimate": value}

    def _contrasts(self, summary):
        """Conditions differ clearly if they are more than 0.07 apart."""
        own = summary[summary.model.isin(self.conditions)]
        pairs = own.merge(own, on=[key for key in KEYS if key != "model"], suffixes=("", "_other"))
        pairs = pairs[pairs.model < pairs.model_other]
        gap = pairs.estimate - pairs.estimate_other
        pairs = pairs[[*KEYS, "seeds"]].assign(other=pairs.model_other, estimate=gap)
        pairs = pairs.assign(family="conditions")
        return _with_intervals(pairs).assign(p_adjusted=np.where(gap.abs() > 0.07, 1e-9, 0.4))

    def add_figure_data(self):
        """Add the tables that only figures use, and return the figures' other inputs."""
        basic, kind = self.taxonomy.basic, dict(zip(*self.taxonomy.levels.values(), strict=True))
        runs = list(product(self.conditions, range(self.seeds)))
        alike = {(a, b): (kind[a] == kind[b]) + (a == b) for a, b in product(basic, basic)}
        noise = self.random.uniform
        self.write(
            "similarity",
            [
                (m, *pair, near / 2 + noise(0, 0.2))
                for m in self.titles
                for pair, near in alike.items()
            ],
            ["model", "first", "second", "value"],
        )
        self.write(
            "confusion",
            [
                (m, 0, *pair, near**5)
                for m in self.conditions
                for pair, near in alike.items()
                if near
            ],
            ["model", "seed", "true", "predicted", "count"],
        )
        self.write(
            "model_similarity",
            [(*a, *b, m, noise()) for a, b in permutations(runs, 2) for m in ("spearman", "cka")],
            ["model", "seed", "other", "other_seed", "metric", "value"],
        )
        self.write(
            "history",
            [
                (
                    *run,
                    1,
                    epoch,
                    2 / epoch,
                    2 / epoch + noise(0, 0.2),
                    *map(_flag, (epoch == 4, run == runs[0])),
                )
                for run, epoch in product(runs, range(1, 7))
            ],
            ["model", "seed", "stage", "epoch", "train_loss", "validation_loss", "best", "capped"],
        )
        gains = {
            "basic": basic,
            "variability": noise(size=len(basic)),
            "value": noise(size=len(basic)),
        }
        self.write("bridge_categories", _with_intervals(pd.DataFrame(gains), "value"))
        names = np.repeat(basic, 8)
        x, y = self.random.normal(np.repeat(self.taxonomy.codes("kind"), 8), size=(2, len(names)))
        write_table(pd.DataFrame({"basic": names, "x": x, "y": y}), self.folder / "map.csv")
        pixels = self.test_images().open().store.pixels[:10]
        np.savez(
            self.folder / "pictures.npz",
            original=pixels,
            reconstruction=pixels // 2,
            basic=basic[:10],
        )
        return {
            "maps": dict.fromkeys(self.conditions, self.folder / "map.csv"),
            "reconstructions": {self.conditions[0]: self.folder / "pictures.npz"},
        }

    def add_page_data(self):
        """Add the tables that only the page uses."""
        basic, best = self.taxonomy.basic, self.conditions[-1]
        claim = {
            "paper": "Ahn et al.",
            "measure": "a difference",
            "paper_figure": "0.74",
            "n": 1000,
        }
        claim |= {"estimate": 0.125, "low": -0.031, "high": 0.25}
        outcomes = ("supported", "supported", "contradicted", "not settled", "no verdict")
        basis = "simulated observers" if self.source == "simulated" else "human"
        self.write(
            "verdicts",
            [
                {**claim, "claim": n, "statement": f"Claim {n}", "verdict": verdict, "basis": basis}
                | {"note": f"Said of {n}. Said of all."}
                for n, verdict in enumerate(outcomes)
            ],
        )
        judged = {"judgments": "lab", "source": self.source}
        choices = {"people_choice": basic[1], "people_share": 0.8, "model_choice": basic[2], "n": 5}
        triplet = {"first": basic[0], "second": basic[1], "third": basic[2]}
        self.write("disagreements", [{**judged, "model": best, **triplet, **choices}])
        reasons = {"too_fast": 12, "kept": 1000}
        self.write("exclusions", [{**judged, "reason": r, "n": n} for r, n in reasons.items()])
        self.write(
            "leakage",
            [("test", "a/" + "long" * 30 + ".jpg", basic[0], "b/twin.jpg", basic[1], 2, "whole")],
            ["set", "image", "basic", "duplicate_of", "duplicate_basic", "distance", "match"],
        )

    def test_images(self):
        """One flat grey picture for each category, the k-th of brightness 40 k."""
        basic = self.taxonomy.basic
        with h5py.File(self.folder / "store.h5", "w") as file:
            greys = (40 * np.arange(len(basic))).astype(np.uint8)
            file["pixels"] = np.broadcast_to(greys[:, None, None, None], (len(basic), 28, 28, 3))
            file["image"] = file["category"] = np.array(basic, h5py.string_dtype())
            file.attrs["digest"] = ""
        return Selection(self.folder / "store.h5")


def _flag(value):
    return str(value).lower()


def _with_intervals(table, column="estimate"):
    return table.assign(low=table[column] - HALF_WIDTH, high=table[column] + HALF_WIDTH)
