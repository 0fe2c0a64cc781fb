"""Which downloads a study's judgments start, and which addresses may change."""

import pytest

from labels_matter.study.addresses import THINGS_CONCEPTS, THINGS_TRIPLETS
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan

SITE = "http://127.0.0.1:9"  # never contacted


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("basic\nant\nbee\ncup\n")
    (tmp_path / "table.txt").write_text("first\tsecond\tthird\tchoice\nant\tbee\tcup\tcup\n")
    (tmp_path / "jatos.txt").write_text('{"format": "labels-matter-responses"}')
    (tmp_path / "numbers.txt").write_text("5 3 2\n")
    study = {"name": "s", "taxonomy": "t.csv", "images": {"train": {"kind": "toy"}}}
    study |= {"conditions": ["basic"], "data_dir": str(tmp_path)}
    return lambda judgments, **more: Plan(load_study([], study | {"judgments": judgments} | more))


@pytest.mark.parametrize(
    ("judgments", "is_things"),
    [
        (f"{SITE}/lab.csv", False),
        (f"{SITE}/export?format=csv&name=a.txt", False),
        ("table.txt", False),
        ("jatos.txt", False),
        ("numbers.txt", True),
        (f"{SITE}/triplets.txt?token=1", True),
        ({"file": f"{SITE}/lab.csv", "format": "things"}, True),
        (str(THINGS_TRIPLETS), True),
    ],
)
def test_the_list_of_concepts_is_fetched_only_for_things(plan, judgments, is_things):
    assert (THINGS_CONCEPTS in [asset.url for asset in plan(judgments).assets]) == is_things


def test_a_list_of_concepts_that_is_at_hand_serves_any_address(plan, tmp_path):
    (tmp_path / "unique_id.txt").write_text("ant\nbee\ncup\n")
    planned = plan(f"{SITE}/download/abc")
    _, concepts = planned.files.judgment_assets(planned.study.judgments[0])
    assert concepts.path == tmp_path / "unique_id.txt"


def test_published_files_are_fetched_once(plan):
    assert plan(str(THINGS_TRIPLETS)).files.changeable() == []
    assert [a.url for a in plan(f"{SITE}/a.txt").files.changeable()] == [f"{SITE}/a.txt"]
