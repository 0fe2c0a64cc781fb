"""Verdicts on the paper's own tables, given small or large errors."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from labels_matter.analysis.claims import judge_claims
from labels_matter.analysis.score_sets import ScoreSet
from labels_matter.analysis.storage import TableWriter
from labels_matter.io.tables import read_table, write_table
from labels_matter.study.conditions import PAPER_CONDITIONS, USUAL_CONDITIONS
from labels_matter.study.inference import Inference
from labels_matter.workflow.layout import Layout

RATIO = {
    "basic": [0.15, 0.84, 0.80, 0.78, 0.90, 0.93, 1.14, 1.18],
    "superordinate": [0.11, 0.64, 0.71, 0.61, 0.76, 0.75, 0.95, 1.11],
}
ACCURACY = {
    "1": [0.58, 0.56, 0.59, 0.65, 0.63, 0.63, 0.65, 0.61],
    "3": [0.43, 0.59, 0.63, 0.58, 0.60, 0.61, 0.61, 0.59],
    "sample_mean": [0.58, 0.70, 0.74, 0.72, 0.73, 0.74, 0.71, 0.72],
}
CONTROLS = ["untrained", "shuffled_superordinate", "autoencoder"]
DROPS = {"training_prototypes": 0, "test_prototypes": 0.05, "single_exemplars": 0.03}


def judged(
    folder,
    conditions=(*USUAL_CONDITIONS,),
    error=0.001,
    seeds=3,
    appended=(),
    spread=0,
    separations=(0.3, 0.1, 0.2, 0.15),
):
    def score_set(values, drops, models=PAPER_CONDITIONS, n=1000, **keys):
        rows = [
            {
                "model": model,
                "seed": seed,
                "representation": kind,
                "value": value - drop + spread * (seed - 1) * (-1) ** place,
            }
            for place, (model, value) in enumerate(zip(models, values, strict=True))
            for seed in range(seeds)
            for kind, drop in drops.items()
            if model in conditions
        ]
        table = pd.DataFrame(rows, columns=["model", "seed", "representation", "value"])
        return ScoreSet(table.assign(n=n, **keys), np.eye(len(rows)) * error**2, 99)

    triplets = [
        score_set(values, DROPS, split=split, metric="accuracy", judgments=name, source=source)
        for name, source in (("simulated", "simulated"), ("lab", "human"))
        for split, values in ACCURACY.items()
    ]
    things = {"split": "unseen", "metric": "accuracy", "judgments": "things", "source": "human"}
    triplets.append(score_set(ACCURACY["3"], {"concept_prototypes": 0}, n=91, **things))
    clustering = [score_set(RATIO[level], {"": 0}, level=level, metric="ratio") for level in RATIO]
    separation = {"level": "basic", "metric": "separation_within_groups"}
    clustering.append(score_set(separations, {"": 0}, ["superordinate", *CONTROLS], **separation))
    for name, score_sets in (("triplets", triplets), ("clustering", clustering)):
        TableWriter(Layout(folder), name).write_scores([one for one in score_sets if len(one.rows)])
    judge_claims(
        sampling={name: Layout(folder).sampling(name) for name in ("triplets", "clustering")},
        conditions=conditions,
        titles={name: preset["title"] for name, preset in USUAL_CONDITIONS.items()},
        settings=Inference(),
        output=folder / "verdicts",
        appended=appended,
    )
    return read_table(folder / "verdicts").set_index("claim")


def test_the_papers_tables_give_the_papers_figures(tmp_path):
    rows = judged(tmp_path)
    stated = rows.paper_figure.str.replace("−", "-").str.extract(r"^([+-]?0\.\d+)")[0].dropna()
    assert len(stated) == 12
    assert list(rows.estimate[stated.index]) == pytest.approx(list(map(float, stated)), abs=0.0051)


def test_verdicts_follow_the_interval(tmp_path):
    rows = judged(tmp_path)
    others = rows.verdict[(rows.verdict != "supported") & (rows.basis != "simulated observers")]
    assert others.to_dict() == {
        "superordinate_best:lab": "not settled",
        "best_within_group:lab": "contradicted",
        "test_beats_exemplars:lab": "contradicted",
        "superordinate_best_things:things": "no verdict",
        "beats_basic_things:things": "no verdict",
    }
    assert "minus Superordinate then basic" in rows.measure["superordinate_best:lab"]
    assert "at least 300 judgments" in rows.note["superordinate_best_things:things"]
    assert rows.estimate["training_beats_test:lab"] == pytest.approx(0.05)
    assert set(judged(tmp_path, error=1).verdict) == {"not settled", "no verdict"}
    assert set(judged(tmp_path, error=np.nan).verdict) == {"no verdict"}


def test_simulated_observers_are_never_called_people(tmp_path):
    rows = judged(tmp_path)
    simulated = rows[rows.index.str.endswith(":simulated")]
    assert list(simulated.basis) == ["simulated observers"] * 6
    assert not simulated.statement.str.contains("people").any()


def test_one_seed_gives_no_verdict(tmp_path):
    rows = judged(tmp_path, seeds=1)
    assert set(rows.verdict) == {"no verdict"}
    assert rows.note[rows.n == 1000].str.contains("two or more seeds").all()


def test_an_unsettled_claim_says_what_would_settle_it(tmp_path):
    claim = "beats_basic_within_group:lab"
    assert "needs more data" in judged(tmp_path, error=0.3).note[claim]
    # The lead is 0.03. Pooled over 8 conditions, a seed's lead has a variance of 16/7 × 0.03².
    by_hand = (1.96 + 0.84) ** 2 * 16 / 7
    said = re.search(r"about (\d+) seeds", judged(tmp_path, spread=0.03).note[claim])
    assert int(said[1]) == pytest.approx(by_hand, abs=1.5)


@pytest.mark.parametrize("control", CONTROLS)
def test_basic_structure_must_beat_every_control(tmp_path, control):
    higher = [0.3, *(0.4 if name == control else 0.1 for name in CONTROLS)]
    assert judged(tmp_path, separations=higher).verdict["basic_structure"] == "contradicted"
    assert "basic_structure" not in judged(tmp_path, [*USUAL_CONDITIONS.keys() - {control}]).index


def test_no_verdicts_interval_leaves_its_range(tmp_path):
    rows = judged(tmp_path, error=5)
    of_accuracy = rows[rows.basis != "images"]
    assert (of_accuracy.low.min(), of_accuracy.high.max()) == pytest.approx((-1, 1))


def test_claims_whose_conditions_were_not_run_are_left_out(tmp_path):
    rows = judged(tmp_path, ["basic", "superordinate"])
    assert {claim.split(":")[0] for claim in rows.index} == {
        "beats_basic_within_group",
        "beats_basic_things",
        "training_beats_test",
        "test_beats_exemplars",
    }
    assert judged(tmp_path, ["untrained"]).empty


def test_other_verdicts_are_appended_unchanged(tmp_path):
    others = judged(tmp_path)
    write_table(others.reset_index(), tmp_path / "others")
    appended = judged(tmp_path, ["untrained"], appended=[tmp_path / "others"])
    pd.testing.assert_frame_equal(appended, others)


def test_every_claim_is_in_the_manual(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "inference.md").read_text(encoding="utf-8")
    claims = {claim.split(":")[0] for claim in judged(tmp_path).index}
    assert claims <= set(re.findall(r"`(\w+)`", manual))
