"""Feature files that someone sent give their tables, and are refused if they are something else."""

import os
import shutil

import h5py
import pytest

from tests.workflow.finished import RUN, tables

SENT = (*RUN, "--config", "features_from=sent")


@pytest.fixture
def recipient(finished, new_checkout):
    other = new_checkout()
    shutil.copytree(finished.root / "results/s/features", other.root / "sent")
    for name in ("study.yaml", "taxonomy.csv", "judgments.csv"):
        shutil.copy(finished.root / name, other.root)
    return other


def test_feature_files_alone_rebuild_the_tables(finished, recipient):
    recipient.snakemake(*SENT)
    assert tables(recipient) == tables(finished)
    assert not (recipient.root / "results/s/models").exists()
    assert not (recipient.root / "resources/images").exists()

    edited = recipient.root / "sent/basic/seed0/train.h5"
    with h5py.File(edited, "r+") as file:
        file["features"][0] += 1
    os.utime(edited, (0, 0))
    assert recipient.pending(*SENT)["measure_clustering"] == 1


def test_turning_to_sent_features_and_back_leaves_no_number_of_the_other(finished, project):
    shutil.copytree(project.root / "results/s/features", project.root / "sent")
    other = ("--config", "training={learning_rate: 1e-2}")
    project.snakemake(*RUN, *other)
    own = tables(project)
    project.snakemake(*SENT)
    assert tables(project) == tables(finished) != own
    project.snakemake(*RUN, *other)
    assert tables(project) == own


def swapped(root):
    first, second, aside = (root / "sent" / n for n in ("basic", "basic_then_superordinate", "x"))
    for source, target in ((first, aside), (second, first), (aside, second)):
        source.rename(target)


def seed_copied(root):
    for model in (root / "sent").iterdir():
        shutil.copytree(model / "seed0", model / "seed1")


def held_out_as_train(root):
    shutil.copy(root / "sent/basic/seed0/test.h5", root / "sent/basic/seed0/train.h5")


def regrouped(root):
    taxonomy = root / "taxonomy.csv"
    taxonomy.write_text(taxonomy.read_text().replace("bee,insect", "bee,vessel"))


def other_rate(root):
    with h5py.File(root / "sent/basic/seed0/train.h5", "r+") as file:
        file.attrs["provenance"] = file.attrs["provenance"].replace("0.001", "0.5")


@pytest.mark.parametrize(
    ("edit", "seeds", "refusal"),
    [
        (swapped, [0], "it holds the features of basic_then_superordinate, seed 0"),
        (seed_copied, [0, 1], "it holds the features of basic, seed 0"),
        (held_out_as_train, [0], "it holds the features of the test images"),
        (regrouped, [0], "trained with 'bee' as 'insect', and the taxonomy has 'vessel'"),
        (other_rate, [0], "their learning_rate is 0.5 and 0.001"),
        (lambda root: None, [4], "lacks basic/seed4/train.h5"),
    ],
)
def test_files_that_are_not_what_the_study_says_are_refused(recipient, edit, seeds, refusal):
    edit(recipient.root)
    assert refusal in recipient.snakemake(*SENT, f"seeds={seeds}", fails=True)
