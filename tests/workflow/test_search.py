"""A small search on THINGS-like pictures, which is killed halfway and then goes on."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from labels_matter import load_results
from labels_matter.behaviour.judgments import load_judgments
from labels_matter.models.weights import open_weights, tensors_digest
from tests.archives import pictures, write_folder

CONCEPTS = [f"thing{letter}" for letter in "abcdefghijklmnop"]
TRAINED, RUN = CONCEPTS[:4], ("--configfile", "study.yaml")
STUDY = {
    "name": "s",
    "taxonomy": "taxonomy.csv",
    "images": {"size": 56, "train": {"kind": "folder", "location": "pictures"}},
    "encoder": {"widths": [4, 4, 4, 4, 32]},
    "training": {"max_epochs": 2},
    "spose": "spose.txt",
    "things_concepts": "ids.txt",
    "things_benchmark": {"images": {"kind": "folder", "location": "things"}, "judgments": "t.txt"},
    "groupings": {"g": {"from": "spose", "groups": 2}},
    "custom_conditions": {"two": {"stages": [{"labels": "g_2"}, {"labels": "basic"}]}},
    "conditions": ["basic"],
    "search": {"rounds": [1], "keep": 0.5, "size": 28},
    "seeds": [0],
    "readouts": [],
    "simulation": False,
}


@pytest.fixture(scope="module")
def project(new_checkout):
    project, rng = new_checkout(), np.random.default_rng(0)
    root, drawn = project.root, pictures(CONCEPTS, 12, (56, 56))
    write_folder(root / "pictures", {name: drawn[name][2:] for name in TRAINED})
    write_folder(root / "things", {name: files[:2] for name, files in drawn.items()})
    pd.DataFrame({"basic": TRAINED, "things_id": TRAINED}).to_csv(
        root / "taxonomy.csv", index=False
    )
    (root / "ids.txt").write_text("\n".join(CONCEPTS))
    np.savetxt(root / "spose.txt", np.eye(2)[np.arange(16) % 2] + rng.random((16, 2)) / 9)
    np.savetxt(root / "t.txt", rng.permuted(list(combinations(range(16), 3)), axis=1), "%d")
    (root / "study.yaml").write_text(yaml.safe_dump(STUDY))

    environment = {**os.environ, "PYTHONPATH": str(root / "src")}
    command = [Path(sys.executable).with_name("labels-matter"), "run", "study.yaml"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=root, env=environment, process_group=0, **quiet) as run:
        while len(list(root.glob("results/s/work/search/round1/[!.]*"))) < 2:
            assert run.poll() is None
            time.sleep(0.1)
        os.killpg(run.pid, signal.SIGKILL)
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr
    return project


@pytest.fixture(scope="module")
def results(project):
    return load_results(project.root / "results/s")


def test_the_best_go_on_from_their_checkpoints(results):
    table = results.table("search")
    first, last = (rows for _, rows in table.groupby("round"))
    assert set(first.candidate) == {"g_2", "g_random_2", "two", "basic"}
    assert first.outcome.tolist() == ["kept", "kept", "dropped", "baseline"]
    assert last.outcome.tolist() == ["winner", "dropped", "baseline"]
    assert set(last.candidate) == set(first.candidate[first.outcome != "dropped"])
    assert first.value[:3].is_monotonic_decreasing and last.value[:2].is_monotonic_decreasing
    assert set(table.split) == {"unseen"}
    control = first.set_index("candidate").loc["g_random_2"]
    assert (control.grouping, control.groups, control.random) == ("g", 2, True)
    logs = "".join(log.read_text() for log in results.folder.glob("logs/search/round2-*.log"))
    trained = Counter(re.findall(r"(g_\w+), seed 1000: epoch (\d)", logs))
    assert trained == {(name, "2"): 1 for name in last.candidate if name.startswith("g_")}
    # The baseline waits for no ranking, so its second epoch may have come before the kill.
    assert "basic, seed 1000: epoch 1" not in logs
    assert table.epochs[table.candidate == "basic"].tolist() == [1, 2]


def test_the_winner_is_scored_only_on_other_triplets_with_no_trained_category(results):
    deciding, rest = (
        {frozenset(row) for row in load_judgments(path).triplets.tolist()}
        for path in (results.folder / f"inputs/judgments/t{end}.h5" for end in (".search", ""))
    )
    assert not deciding & rest and len(deciding | rest) == 560
    rows = results.table("triplets").query("representation == 'concept_prototypes'")
    sizes = rows.set_index(["model", "split"]).n
    assert sizes["best_found"].to_dict() == {"unseen": sum(min(one) >= 4 for one in rest)}
    assert sizes["basic", "all"] == len(rest)
    assert results.table("search").n.max() == sum(min(one) >= 4 for one in deciding)
    assert set(results.table("clustering").level) == {"basic"}


def test_the_report_names_the_winner_and_says_why_triplets_are_left_out(results):
    page, table = (results.folder / "report.html").read_text(), results.table("search")
    assert f"the winner is {table.candidate[table.outcome == 'winner'].item()}, which" in page
    assert "SPoSE was fitted to THINGS" in page and "successive halving" in page
    assert 'id="figure-search_groups"' in page and 'id="figure-search_race"' in page
    groups = results.table("groupings").groupby("g_2").basic.agg(tuple)
    assert set(groups) == {("thinga", "thingc"), ("thingb", "thingd")}


def test_the_winner_equals_a_condition_of_its_labels_and_a_new_candidate_adds_one_heat(
    project, results, tmp_path
):
    copy, table = project.copy(tmp_path / "copy"), results.table("search")
    assert not copy.pending(*RUN)
    winner = table.candidate[table.outcome == "winner"].item()
    own = STUDY["custom_conditions"].get(winner, {"stages": [{"labels": winner}]})
    more = {"custom_conditions": STUDY["custom_conditions"] | {"own": own}}
    (copy.root / "study.yaml").write_text(yaml.safe_dump(STUDY | more))
    assert copy.pending("results/s/work/search/round1.csv", *RUN)["race"] == 1

    (copy.root / "study.yaml").write_text(yaml.safe_dump(STUDY | more | {"conditions": "own"}))
    weights = [f"results/s/models/{name}/seed0/weights.pt" for name in ("own", "best_found")]
    copy.snakemake(weights[0], *RUN)
    assert len({tensors_digest(open_weights(copy.root / one)["state"]) for one in weights}) == 1
