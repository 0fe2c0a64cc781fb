"""One small study on a real one-node cluster, through the shipped profile, with every mishap."""

import os
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch

from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.models.reader import load_network
from labels_matter.workflow.shipped import ROOT, STUDIES
from tests.cluster.conftest import ONE_JOB

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif(os.geteuid() != 0, reason="starting a SLURM cluster needs root"),
    pytest.mark.skipif(not shutil.which("slurmctld"), reason="slurmctld is not installed"),
]
EPOCHS = 60
LONG = f"training={{max_epochs: {EPOCHS}}}"
WEIGHTS = "results/small/models/basic/seed0/weights.pt"


@pytest.fixture(scope="module")
def inside(cluster):
    return cluster()


def edited_profile(folder, **edits):
    text = (ROOT / "profiles/slurm/config.yaml").read_text()
    for old, new in edits.values():
        assert text.count(old) == 1
        text = text.replace(old, new)
    folder.mkdir()
    (folder / "config.yaml").write_text(text)
    return folder.name


@pytest.fixture(scope="module")
def story(inside, start, run, tmp_path_factory):
    shell = tmp_path_factory.mktemp("slurm") / "a folder"
    work = shell / "the work"
    shell.mkdir()

    def slurm(*words):
        return subprocess.check_output([*inside, *words], text=True)

    def jobs():
        lines = slurm("scontrol", "--oneliner", "show", "job").splitlines()
        return [dict(re.findall(r"([\w/]+)=(\S*)", line)) for line in lines if "JobId" in line]

    names = read_taxonomy(STUDIES["toy"].with_suffix(".tsv")).basic
    rows = (f"{name} 1 {row} {row % 3}\n" for row, name in enumerate(names))
    (shell / "words.vec").write_text(f"{len(names)} 3\n{''.join(rows)}")
    start(*inside, sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", shell, "8000")

    def submit(profile, *options):
        return start(
            *(*inside, f"--wdns={shell}", *run(work.name), "results/small/tables/clustering.csv"),
            *("--profile", profile, "--slurm-init-seconds-before-status-checks", "1", *options),
            *("--config", LONG, "cache_dir=the cache", "references=[word_vectors]"),
            "word_vectors=http://127.0.0.1:8000/words.vec",
            env={**os.environ, "no_proxy": "127.0.0.1"},
        )

    account = ("# slurm_account: my_project", "slurm_account: lab")
    with_gpu = edited_profile(shell / "with gpu", account=account)
    without_gpu = edited_profile(
        shell / "without gpu",
        partition=("slurm_partition: gpu", "slurm_partition: cpu"),
        gpu=("gpu: 1", "gpu: 0"),
    )

    # The declared GPU passes for checked, but cannot be used. The run is then killed while its
    # retry waits in the queue.
    (work / "results/small/inputs").mkdir(parents=True)
    (work / "results/small/inputs/gpu.txt").touch()
    first = submit(with_gpu)
    first.until(lambda: (work / "results/small/logs/basic/seed0/train.log").exists())
    slurm("scontrol", "update", "PartitionName=gpu", "State=DOWN")
    first.until(lambda: len(re.findall(r"submitted.*rule_train_model", first.log.read_text())) > 1)
    first.kill()
    left = jobs()

    second = submit(without_gpu)
    second.until(lambda: list((work / WEIGHTS).parent.glob("checkpoint-*")))
    slurm("scancel", "--state=RUNNING", "--partition=cpu")
    output = second.finish()
    return SimpleNamespace(
        shell=shell, work=work, first=first.log.read_text(), second=output, left=left, jobs=jobs()
    )


def of(jobs, name):
    return [job for job in jobs if job["Comment"].startswith(f"rule_{name}")]


def megabytes(job):
    number, unit = job["MinMemoryNode"][:-1], job["MinMemoryNode"][-1]
    return float(number) * {"M": 1, "G": 1024}[unit]


def minutes(job):
    hours, rest, seconds = map(int, job["TimeLimit"].split(":"))
    return 60 * hours + rest + seconds / 60


def test_a_training_asks_for_one_gpu_and_one_task(story):
    job = of(story.left, "train_model")[0]
    assert job["TresPerJob"].endswith("gpu:1")
    assert (job["Partition"], job["Account"], job["Requeue"]) == ("gpu", "lab", "1")
    assert (job["NumTasks"], job["NumCPUs"]) == ("1", "1")


def test_nothing_else_asks_for_a_gpu(story):
    others = [job for job in story.jobs if job not in of(story.jobs, "train_model")]
    assert others
    assert all("gpu" not in job.get("TresPerJob", "") + job["TRES"] for job in others)
    assert {job["Partition"] for job in others} == {"cpu"}


def test_slurm_gets_the_cpus_memory_and_minutes_that_are_stated(story):
    for rule in ("decode", "train_model"):
        stated = re.search(rf"rule {rule}:.*?mem_mb=(\d+).*?runtime=(\d+)", story.first, re.S)
        job = of(story.jobs, rule)[0]
        assert (megabytes(job), minutes(job)) == tuple(map(int, stated.groups()))
    assert of(story.jobs, "decode")[0]["CPUs/Task"] == "8"
    assert of(story.jobs, "measure")[0]["CPUs/Task"] == "4"


def test_a_retry_asks_for_more(story):
    first, retry = of(story.left, "train_model")
    assert (megabytes(retry), minutes(retry)) == (2 * megabytes(first), 2 * minutes(first))


def test_short_jobs_share_one_allocation_in_turn(story):
    (prepare,) = of(story.jobs, "prepare")
    assert prepare["Comment"] == "rule_prepare_count_images_label_vectors_leakage"
    assert prepare["NumCPUs"] == "1"
    assert minutes(prepare) >= 30 and megabytes(prepare) < 2000
    assert [job["Comment"] for job in of(story.jobs, "measure")] == [
        "rule_measure_extract_measure_clustering"
    ]


def test_downloads_run_on_the_login_node(story):
    assert list(story.shell.glob("the cache/downloads/*/words.vec"))
    assert "localrule download" in story.first
    assert not any("download" in job["Comment"] for job in story.jobs)


def test_a_job_that_cannot_use_its_gpu_fails_and_says_why(story):
    assert of(story.left, "train_model")[0]["JobState"] == "FAILED"
    assert "This job was given a GPU, but PyTorch" in story.first


def test_the_next_run_cancels_what_a_killed_run_left_in_the_queue(story):
    states = [of(jobs, "train_model")[1]["JobState"] for jobs in (story.left, story.jobs)]
    assert states == ["PENDING", "CANCELLED"]


def test_a_cancelled_training_ends_with_the_weights_of_an_unbroken_one(story, start, run, tmp_path):
    states = [job["JobState"] for job in of(story.jobs, "train_model")[2:]]
    assert states == ["CANCELLED", "COMPLETED"]
    log = (story.work / "results/small/logs/basic/seed0/train.log").read_text()
    assert "The job was told to stop" in story.second
    assert 0 < int(re.search(r"resuming after epoch (\d+)", log)[1]) < EPOCHS

    start(*run(tmp_path), "train", "--config", LONG).finish()
    (ours, ours_told), (unbroken, told) = (
        load_network(f / WEIGHTS) for f in (story.work, tmp_path)
    )
    torch.testing.assert_close(ours.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    # The best epoch may come before the cancellation, so the later ones are compared too.
    losses = [[row["train_loss"] for row in one["history"]] for one in (ours_told, told)]
    assert losses[0] == losses[1]
    assert (story.work / "results/small/tables/clustering.csv").exists()


QUICKLY = ("--slurm-init-seconds-before-status-checks", "1")


def test_a_card_asked_for_by_gres_is_seen_and_an_old_one_fails_once(
    cluster, start, run, trained, with_v100, tmp_path
):
    inside, work = cluster(), trained(tmp_path / "work")
    profile = tmp_path / edited_profile(tmp_path / "gres", gres=("gpu: 1", 'gres: "gpu:1"'))
    words = (*inside, *run(work), "train", "--profile", profile, *QUICKLY)
    output = start(*words, "--config", "seeds=[0, 1, 2]", env=with_v100).finish(fails=True)
    assert "has no kernels for this Tesla V100" in output and "+cu126" in output
    (job,) = subprocess.check_output([*inside, "scontrol", "-o", "show", "job"]).splitlines()
    assert re.search(rb"Partition=gpu .*Comment=rule_check_gpu .*TresPerNode=\S*gpu:1", job)


def test_a_training_that_asked_by_gres_does_not_fall_back_on_the_cpu(
    cluster, start, run, trained, tmp_path
):
    work = trained(tmp_path / "work")
    profile = tmp_path / edited_profile(tmp_path / "gres", gres=("gpu: 1", 'gres: "gpu:1"'))
    words = (*cluster(), *run(work), "train", "--profile", profile, *QUICKLY, "--retries", "0")
    output = start(*words, "--config", LONG).finish(fails=True)
    assert "Error in train_model: This job was given a GPU, but PyTorch" in output


@pytest.mark.skipif(not shutil.which("slurmdbd"), reason="slurmdbd is not installed")
def test_a_job_cancelled_and_purged_between_two_polls_is_retried(cluster, start, run, tmp_path):
    inside = cluster(ACCOUNTING="1")

    def slurm(*words):
        return subprocess.check_output([*inside, *words], text=True)

    slurm("scontrol", "update", "PartitionName=cpu", "State=DOWN")
    command = start(
        *inside, *run(tmp_path), *ONE_JOB, "--profile", ROOT / "profiles/slurm", *QUICKLY
    )
    command.until(lambda: "has been submitted" in command.log.read_text())
    (snakemake,) = psutil.Process(command.process.pid).children()
    snakemake.suspend()
    slurm("scancel", "1")
    command.until(lambda: not slurm("squeue", "--noheader", "--states=all"))
    slurm("scontrol", "update", "PartitionName=cpu", "State=UP")
    os.killpg(command.process.pid, signal.SIGCONT)  # nsenter stops when its child does
    assert command.process.wait(120) == 0
    states = slurm("sacct", "--allocations", "--noheader", "--parsable2", "--format=State")
    assert states.startswith("CANCELLED by 0\n") and (tmp_path / ONE_JOB[0]).exists()


def test_ctrl_c_empties_the_queue_quietly(cluster, start, run, tmp_path):
    inside = cluster()
    subprocess.run([*inside, "scontrol", "update", "PartitionName=cpu", "State=DOWN"], check=True)
    command = start(*inside, *run(tmp_path), "data", "--profile", ROOT / "profiles/slurm", *QUICKLY)
    command.until(lambda: "has been submitted" in command.log.read_text())
    (snakemake,) = psutil.Process(command.process.pid).children()
    snakemake.send_signal(signal.SIGINT)
    assert command.process.wait(120) == 130
    assert "Traceback" not in command.log.read_text()
    assert not subprocess.check_output([*inside, "squeue", "--noheader"])
