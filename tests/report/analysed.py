"""A study of someone else's feature files, taken through the real steps in this process."""

from importlib import import_module
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from labels_matter.analysis.claims import judge_claims
from labels_matter.analysis.clustering import measure_clustering
from labels_matter.analysis.prototypes import make_prototypes
from labels_matter.analysis.summary import summarise
from labels_matter.io.features import write_features
from labels_matter.report.figures import draw_figures
from labels_matter.report.page import write_report
from labels_matter.report.paper_tables import write_paper_tables
from labels_matter.report.tsne import map_features
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.preparations import preparations
from labels_matter.workflow.shipped import ROOT
from labels_matter.workflow.steps import script_function

CONCEPTS = np.array([f"thing{letter}" for letter in "abcdefghijklmnopqrstuvwx"])
TRAINED = 6
# How many concepts each set pictures, and with how many pictures each.
SETS = {"train": (TRAINED, 8), "test": (TRAINED, 4), "things": (24, 2), "shown": (10, 1)}


def send(noise, seeds, spoil):
    """Write a study's inputs here. `noise` blurs each model, and `spoil` changes its features."""
    rng = np.random.default_rng(0)
    meaning = rng.normal(size=(len(CONCEPTS), 6))
    for model, blur in noise.items():
        for seed in seeds:
            for name, (concepts, each) in SETS.items():
                rows = np.repeat(np.arange(concepts), each)
                ids = [
                    f"{CONCEPTS[c]}_{n % each + 1:02}{'bs'[n % each > 0]}"
                    for n, c in enumerate(rows)
                ]
                vectors = 1 + meaning[rows] + rng.normal(0, blur, (len(rows), 6))
                blocks = [{"features": spoil.get(model, np.asarray)(vectors)}]
                write_features(
                    f"sent/{model}/seed{seed}/{name}.h5", blocks, ids, CONCEPTS[rows], {}
                )
    trained, blocks = CONCEPTS[:TRAINED], [{"features": meaning[:TRAINED]}]
    write_features("sent/word_vectors/seed0/categories.h5", blocks, trained, trained, {})
    taxonomy = {"basic": trained, "superordinate": list("xxyyzz"), "things_id": trained}
    pd.DataFrame(taxonomy).to_csv("t.csv", index=False)
    Path("ids.txt").write_text("\n".join(CONCEPTS))

    def choices(concepts, times):
        for triplet in map(list, [*combinations(range(concepts), 3)] * times):
            seen = meaning[triplet] + rng.normal(0, 0.4, (3, 6))
            odd = triplet.pop(2 - pdist(seen, "cosine").argmin())
            yield [*triplet[::-1], odd]

    np.savetxt("things.txt", list(choices(len(CONCEPTS), 1)), "%d")
    lab = pd.DataFrame(CONCEPTS[list(choices(TRAINED, 10))], columns=["first", "second", "third"])
    lab.assign(choice=lab.third).to_csv("lab.csv", index=False)
    shown = [f"{concept}_01b" for concept in CONCEPTS[:10]]
    pd.DataFrame(squareform(pdist(meaning[:10], "cosine")), shown, shown).to_csv("rdm.csv")
    targets = [{"name": "monkey", "files": "rdm.csv", "source": "animal"}]
    return {
        **{"name": "s", "taxonomy": "t.csv", "images": {"train": "toy"}, "features_from": "sent"},
        **{"conditions": list(noise), "seeds": seeds, "references": ["word_vectors"]},
        **{"judgments": "lab.csv", "things_concepts": "ids.txt", "simulation": False},
        "draws": 2,
        "things_benchmark": {"judgments": "things.txt"},
        "rsa": [{"name": "shown", "images": "things", "targets": targets}],
    }


def analyse(settings):
    """Run every step up to the page, as the rules do. Returns the folder of results."""
    plan = Plan(load_study([], settings))
    study, layout, taxonomy = plan.study, plan.layout, plan.taxonomy
    for job in preparations(plan):
        module, name = script_function(job.rule)
        getattr(import_module(module), name)(**job.arguments, output=job.output)
    for run in plan.runs:
        inputs = plan.prototype_inputs(run)
        make_prototypes(**inputs, taxonomy=taxonomy, output=layout.prototypes(run))
    for run in plan.image_runs:
        train, test = (layout.features(run, name) for name in ("train", "test"))
        output = layout.work("clustering.json", run)
        measure_clustering(train, test, run, taxonomy, plan.group_level, output)
    sampling = {}
    for measure in study.all_measures:
        if given := measure.inputs(plan):
            measure.tabulate(given, layout)
            sampling |= {name: layout.sampling(name) for name in measure.sampled_tables}
    summarise(
        sampling=sampling,
        conditions=study.conditions,
        references=study.references,
        planned=study.contrasts,
        **{name: layout.table(name) for name in ("summary", "contrasts", "undefined")},
    )
    named = {"conditions": study.conditions, "titles": study.titles}
    judge_claims(
        sampling=sampling, **named, settings=study.inference, output=layout.table("verdicts")
    )
    tables = {path.stem: path for path in layout.table("summary").parent.glob("*.csv")}
    named |= {"references": study.references, "from_spose": [], "measures": study.measures}
    shown = {"tables": tables, "models": named}
    maps = {model: layout.work(f"{model}.csv") for model in study.conditions}
    for run, path in plan.features("train").items():
        if run.seed == study.seeds[0]:
            map_features(features=path, output=maps[run.model])
    root, grouped = layout.root, {"taxonomy": taxonomy, "group_level": plan.group_level}
    write_paper_tables(**shown, output=root / "tables/paper", headline=root / "headline.txt")
    draw_figures(**shown, **grouped, maps=maps, reconstructions={}, output=root / "figures")
    write_report(
        study=study,
        taxonomy=taxonomy,
        **shown,
        figures=root / "figures",
        simulation_tables=[],
        tests=plan.features("test"),
        test_images=None,
        assets=plan.assets,
        papers_taxonomy=ROOT / "studies/paper.tsv",
        output=root / "report.html",
        methods=root / "methods.md",
    )
    return root.resolve()
