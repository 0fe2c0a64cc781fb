"""A timm encoder, people's labels, others' models, layers and epochs, in one small study."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import timm
import torch
import yaml
from scipy.spatial.distance import pdist, squareform

from labels_matter import load_model, load_results
from labels_matter.common.errors import InputError
from labels_matter.workflow.shipped import ROOT
from tests.archives import pictures, write_folder

NET, CLASSES = "test_resnet.r160_in1k", ("ant", "bee", "cup", "jug", "lion", "pot")
RUN = ("--configfile", "study.yaml")
STUDY = {
    "name": "toy",
    "taxonomy": "taxonomy.csv",
    "images": {"size": 32, "train": {"kind": "folder", "location": "pictures"}},
    "encoder": {"model": NET, "weights": "own.pt", "frozen": "layer1"},
    "training": {"max_epochs": 2, "schedule": "cosine", "batch_size": 16},
    "custom_conditions": {
        "superordinate_people": {"stages": [["contrastive", {"picture_labels": "labels.csv"}]]}
    },
    "conditions": ["basic", "superordinate_people"],
    "custom_references": {
        "theirs": {"model": NET, "weights": "own.pt", "layer": ["layer1", "layer4"], "size": 32},
        "sent": {"features": "sent"},
    },
    "references": ["theirs", "sent"],
    "seeds": [0],
    "judgments": "people.csv",
    "rsa": {"name": "ours", "targets": [{"name": "rated", "files": "rated.csv"}]},
    "measures": ["nearest_prototype"],
    "layers": True,
    "snapshots": [0, 1, 2],
    "simulation": False,
}


@pytest.fixture(scope="module")
def project(new_checkout):
    project, rng = new_checkout(), np.random.default_rng(0)
    root = project.root
    write_folder(root / "pictures", pictures(CLASSES, 12, (32, 32)))
    images = [str(path.relative_to(root / "pictures")) for path in root.glob("pictures/*/*")]
    torch.save(timm.create_model(NET).state_dict(), root / "own.pt")
    taxonomy = {"basic": CLASSES, "superordinate": list("xxyyxy")}
    pd.DataFrame(taxonomy).to_csv(root / "taxonomy.csv", index=False)
    votes = pd.DataFrame(rng.integers(1, 9, (72, 2)), pd.Index(images, name="image"), ["a", "b"])
    votes.to_csv(root / "labels.csv")
    (root / "sent").mkdir()
    planted = np.eye(6)[[CLASSES.index(image.split("/")[0]) for image in images]]
    for name in ("train", "test"):
        pd.DataFrame(planted + rng.random((72, 6)) / 9, images).to_csv(root / f"sent/{name}.csv")
    people = pd.DataFrame(rng.permuted([CLASSES] * 90, axis=1)[:, :3], columns=["i1", "i2", "i3"])
    people.columns = ["item1", "item2", "item3"]
    people.assign(choice=people.item3).to_csv(root / "people.csv", index=False)
    pd.DataFrame(squareform(pdist(rng.random((6, 3)))), CLASSES, CLASSES).to_csv(root / "rated.csv")
    (root / "study.yaml").write_text(yaml.safe_dump(STUDY))
    project.snakemake(*RUN)
    return project


@pytest.fixture(scope="module")
def results(project):
    return load_results(project.root / "results/toy")


KEYS = ["model", "level", "judgments", "representation", "split", "target", "metric", "readout"]
MEASURES = {"clustering", "clustering_test", "triplets", "readouts", "rsa", "nearest_prototype"}


def test_the_last_layer_and_the_kept_epoch_equal_the_usual_tables(results):
    summary, history = results.table("summary"), results.table("history")
    kept = history[history.best].set_index("model").epoch
    at_last = summary[summary.layer == "layer4"]
    at_kept = summary[summary.epoch == summary.model.map(kept)]
    for rows, measures in ((at_last, MEASURES), (at_kept, MEASURES | {"classification"})):
        assert set(rows.measure) == measures
        both = rows.merge(summary, left_on=["measure", *KEYS], right_on=["table", *KEYS])
        assert len(both) == len(rows)
        for column in ("estimate", "low", "high", "n"):
            np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], atol=1e-4)
    layers = results.table("layers").groupby("model").layer.unique().map(list)
    assert layers["theirs"] == ["layer1", "layer4"]
    assert layers["basic"] == ["act1", "layer1", "layer2", "layer3", "layer4"]


def test_conditions_are_alike_at_their_start_and_in_frozen_layers(results):
    for table, column, same, other in (
        ("layers", "layer", "layer1", "layer3"),
        ("epochs", "epoch", 0, 2),
    ):
        rows = results.table(table).query("measure == 'clustering' and metric == 'ratio'")
        values = rows[rows.level == "basic"].pivot(index=column, columns="model", values="value")
        assert values.basic[same] == values.superordinate_people[same]
        assert values.basic[other] != values.superordinate_people[other]
        assert (results.folder / f"figures/{table}.png").exists()
    assert sum(one.stat().st_size for one in results.folder.glob("work/*/*/*.npz")) < 500_000


def test_features_from_elsewhere_are_joined_by_id(results):
    assert results.table("nearest_prototype").set_index("model").value["sent"] == 1
    assert results.features("sent").image.tolist() == results.features("basic").image.tolist()


def test_a_loaded_model_gives_the_studys_features(project, results):
    model = load_model(results.folder / "models/basic/seed0/weights.pt")
    test = results.features("basic", 0, "test")
    inputs = model.prepare(project.root / "pictures" / image for image in test.image)
    np.testing.assert_allclose(model(inputs), test.features, atol=1e-5)
    assert set(model.layers.values()) <= dict(model.named_modules()).keys()


def test_the_methods_say_what_ran_and_cite_it(results):
    text, page = ((results.folder / name).read_text() for name in ("methods.md", "report.html"))
    for fact in (
        "54 images",
        "frozen up to layer1",
        "cosine decay",
        "SimCLR",
        "90 choices by people",
    ):
        assert fact in text and fact in page
    paragraph, bibtex = text.split("```bibtex")
    cited = {
        f"{name.lower()}{year}"
        for name, year in re.findall(r"(\w+)(?: et al\.| and \w+)?, (\d{4})", paragraph)
    }
    assert cited == set(re.findall(r"@\w+\{(\w+),", bibtex)) >= {"chen2020", "wightman2019"}
    assert text.count("may have seen this study") == 2
    assert str(results.folder.parents[1]) not in text + page


def test_the_manuals_example_runs(project):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[:1]
    code = code.replace('"superordinate"', '"superordinate_people"')
    done = subprocess.run([sys.executable, "-c", code], cwd=project.root, capture_output=True)
    assert not done.returncode, done.stderr.decode()
    assert (project.root / "two_conditions.pdf").stat().st_size > 1000
    assert b"(1, 6, 6)" in done.stdout


def test_a_figure_is_redrawn_with_the_chosen_models_alone(results):
    figure = results.figure("answer", ["basic", "sent"])
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["Basic", "sent"]
    for call, cause in [
        (lambda: results.figure("answer", ["basik"]), "There is no model 'basik'"),
        (lambda: results.table("sumary"), "Did you mean 'summary'"),
        (lambda: results.features("basic", 3), "has seed0"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_each_edit_reruns_what_it_shapes(project, tmp_path):
    def trainings(file, old, new):
        edited = project.copy(tmp_path / str(len(list(tmp_path.iterdir()))))
        path = edited.root / file
        assert old in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old, new, 1))
        return edited.pending(*RUN).get("train_model", 0)

    source = "src/labels_matter/models/"
    assert not project.copy(tmp_path / "moved").pending(*RUN)
    assert trainings("labels.csv", b",3", b",13") == 1
    assert trainings(source + "objectives/contrastive.py", b"256, 128", b"256, 64") == 1
    assert trainings(source + "encoders/timm_model.py", b"255 *", b"256 *") == 2
    assert trainings(source + "encoders/cnn.py", b"MaxPool2d", b"AvgPool2d") == 0
    assert trainings("sent/test.csv", b",0.0", b",0.1") == 0
    other = project.copy(tmp_path / "other weights")
    torch.save(timm.create_model(NET).state_dict(), other.root / "own.pt")
    pending = other.pending(*RUN)
    assert (pending["train_model"], pending["extract_pretrained"]) == (2, 2)
