"""What the profile and the command ask for, with no cluster."""

import re
import sys
from pathlib import Path

import pytest
import yaml
from snakemake.utils import available_cpu_count

from labels_matter.study.kinds import STANDARD_MEASURES, NearestPrototype
from labels_matter.study.loading import load_study
from labels_matter.workflow.job import asks_for_gpu
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.resources import Sizes, needs
from labels_matter.workflow.shipped import ROOT, STUDIES
from tests.cluster.conftest import ONE_JOB

PROFILE = ROOT / "profiles" / "slurm"


def asked(study, kind, gpu=True, threads=1, **settings):
    resources = getattr(Sizes(Plan(load_study([STUDIES[study]], settings)), gpu), kind)
    return resources["mem_mb"](None, 1), resources["runtime"](None, 1, threads)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", ["training", "extraction", "leakage", "one_run"])
def test_memory_and_time_follow_the_data(kind):
    paper, toy = asked("paper", kind), asked("toy", kind)
    assert paper[0] > toy[0] and paper[1] > toy[1]


def test_a_training_has_room_for_the_papers_pictures_and_more_on_a_cpu():
    pictures_mb = 30 * 1300 * 224 * 224 * 3 / 1e6
    gpu, cpu = asked("paper", "training"), asked("paper", "training", gpu=False, threads=8)
    assert pictures_mb < gpu[0] < cpu[0] < 32_000
    assert gpu[1] < cpu[1]


def test_time_grows_on_a_retry_but_not_past_a_day():
    runtime = needs(minutes=10_000)["runtime"]
    assert [runtime(None, attempt, 1) for attempt in (1, 2, 3)] == [720, 1440, 1440]


@pytest.mark.parametrize(
    ("resources", "asks"),
    [
        ({"gpu": 1}, True),
        ({"gpu": 0, "gres": "gpu"}, True),
        ({"gres": "gpu:a100:10"}, True),
        ({"gres": "shard:1"}, True),
        ({"slurm_extra": "'--signal=TERM@60 --gpus-per-node=1'"}, True),
        ({"slurm_extra": "'-G 1'"}, True),
        ({"gpu": 0, "slurm_partition": "gpu", "slurm_extra": "'--signal=TERM@60'"}, False),
        ({"gres": "gpu:0"}, False),
        ({"gres": "scratch:10G"}, False),
    ],
)
def test_each_way_of_asking_for_a_card_is_known(resources, asks):
    assert asks_for_gpu(resources) == asks


@pytest.mark.workflow
def test_a_training_is_sized_alike_however_it_asks_for_its_card(start, tmp_path):
    def sized(request):
        words = ("-m", "snakemake", "train", "-n", "-d", tmp_path, "--config", "seeds=0")
        command = start(sys.executable, *words, "--set-resources", request, cwd=ROOT)
        return re.search(r"rule train_model:.*?mem_mb=(\d+)", command.finish(), re.S)[1]

    gres, gpu, none = (sized(f"train_model:{r}") for r in ("gres='gpu:1'", "gpu=1", "gpu=0"))
    assert gres == gpu != none


def test_the_profile_names_real_rules_and_groups_every_short_one():
    text = "".join(path.read_text() for path in (ROOT / "rules").glob("*.smk"))
    rules = dict(re.findall(r"^ *rule (\w+):\n((?:  .*\n)+)", text, re.M))
    submitted = {name for name, body in rules.items() if "resources:" in body}
    prepared = "".join(path.read_text() for path in ROOT.glob("src/labels_matter/workflow/*.py"))
    local = {"check_layer", "check_encoder", "import_weights"}
    submitted |= set(re.findall(r'Preparation\(\s*"(\w+)"', prepared)) - local
    submitted |= {one.kind for one in (*STANDARD_MEASURES, NearestPrototype())}
    profile = yaml.safe_load((PROFILE / "config.yaml").read_text())
    assert {*profile["set-resources"], *profile["set-threads"]} <= submitted
    alone = {"decode", "check_gpu", "train_model", "extract_pretrained", "fit_spose"}
    alone |= {"race", "rank", "train_winner"}
    assert set(profile["groups"]) == submitted - alone


@pytest.mark.workflow
def test_the_paper_study_is_planned_with_no_slurm_data_or_password(start, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("bash", "which"):
        (tmp_path / "bin" / program).symlink_to(Path("/usr/bin", program))
    output = start(
        *(sys.executable, "-m", "snakemake", "-n", "--profile", "profiles/slurm", "-d", tmp_path),
        cwd=ROOT,
        env={"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)},
    ).finish()
    jobs = re.findall(r"rule (\w+):\n(?: .*\n)*? +resources: (.*)", output)
    assert {rule for rule, resources in jobs if "gpu=1" in resources} == {
        "check_gpu",
        "train_model",
    }


@pytest.mark.workflow
@pytest.mark.parametrize(
    ("words", "cores"),
    [([], available_cpu_count()), (["-j", "3"], 3), (["--profile", "mine"], 5), (["-c", "7"], 7)],
)
def test_all_cores_are_used_unless_the_user_says_otherwise(start, run, tmp_path, words, cores):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.yaml").write_text("cores: 5\n")
    output = start(*run(tmp_path), *ONE_JOB, "--nocolor", *words).finish()
    assert f"Provided cores: {cores}" in output


@pytest.mark.workflow
@pytest.mark.parametrize(
    "words", [["--config", "seeds"], ["--config", "seed=1"], ["--report-after-run"], ["no_target"]]
)
def test_a_mistake_fails_without_a_traceback(start, run, tmp_path, words):
    assert "Traceback" not in start(*run(tmp_path), *words).finish(fails=True)
