import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

from labels_matter.cli import main
from labels_matter.common.errors import InputError
from labels_matter.common.version import VERSION
from labels_matter.io.features import read_features
from labels_matter.io.tables import read_table
from labels_matter.models import hardware, loop
from labels_matter.models.batch_loss import BatchLoss
from labels_matter.models.encoders.cnn import Cnn
from labels_matter.models.extraction import write_set
from labels_matter.models.loop import Loop
from labels_matter.models.reader import Reader, load_network
from labels_matter.models.weights import tensors_digest
from labels_matter.study.conditions import PRESETS
from tests.archives import pictures, write_folder

UNSCORED = ("untrained", "contrastive")
ONE_STAGE = [name for name, preset in PRESETS.items() if len(preset["stages"]) == 1]


def state(weights):
    return torch.load(weights, weights_only=True)["state"]


def same(first, second):
    return first.keys() == second.keys() and all(first[key].equal(second[key]) for key in first)


@pytest.mark.parametrize("condition", [name for name in PRESETS if name not in UNSCORED])
def test_every_condition_learns_on_the_toy_study(condition, toy, trained, tmp_path):
    write_set(Reader(trained(condition)), toy.sets["test"].open(), "test", tmp_path / "test.h5")
    found = read_features(tmp_path / "test.h5").extras
    assert ("scores" in found) == (condition != "autoencoder")
    assert ("reconstruction_error" in found) == condition.startswith("autoencoder")
    if "scores" in found:
        scores, truth = found["scores"], found["truth"]
        right = np.where(truth, scores, np.inf).min(1) > np.where(truth, -np.inf, scores).max(1)
        assert right.mean() > 0.5  # chance is at most 0.25
    if "reconstruction_error" in found:
        assert found["reconstruction_error"].mean() < 0.5  # the mean colour gives 1


def test_conditions_of_one_seed_start_alike_and_see_the_same_batches(toy, tmp_path, monkeypatch):
    starts, batches, fit, forward = {}, {}, Loop.fit, BatchLoss.__call__

    def watched_fit(self, *given):
        starts[self.title] = {
            k: v.cpu().clone() for k, v in self.network.encoder.state_dict().items()
        }
        return fit(self, *given)

    def watched_forward(self, images, taught):
        if torch.is_grad_enabled():
            seen = images.cpu().numpy().tobytes(), taught[0].tolist()
            batches.setdefault(list(starts)[-1], []).append(seen)
        return forward(self, images, taught)

    monkeypatch.setattr(loop, "Replayed", lambda step, _: step)  # a replay cannot be watched
    monkeypatch.setattr(Loop, "fit", watched_fit)
    monkeypatch.setattr(BatchLoss, "__call__", watched_forward)
    for condition, seed in [*((name, 3) for name in ONE_STAGE), ("basic", 4)]:
        toy.train(condition, tmp_path, seed, max_epochs=1, augment=("flip",))
    untrained = load_network(toy.train("untrained", tmp_path, 3))[0].encoder.state_dict()
    for condition in ONE_STAGE:
        assert same(starts[f"{condition}, seed 3"], untrained)
        assert batches[f"{condition}, seed 3"] == batches["basic, seed 3"]
    assert not same(starts["basic, seed 4"], untrained)
    assert batches["basic, seed 4"] != batches["basic, seed 3"]

    toy.train("basic_then_superordinate", tmp_path, 3, max_epochs=1, augment=("flip",))
    first = load_network(tmp_path / "models/basic/seed3/weights.pt")[0].encoder.state_dict()
    assert same(starts["basic_then_superordinate, seed 3"], first)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_seed_repeats_exactly_even_when_interrupted(precision, toy, tmp_path, epochs_run):
    settings = {"max_epochs": 3, "augment": ("flip",), "precision": precision}
    unbroken = toy.train("basic", tmp_path / "unbroken", **settings)
    epochs_run.clear()
    for epochs_run.fatal in ([1], [2], [3]):
        with pytest.raises(KeyboardInterrupt):
            toy.train("basic", tmp_path, **settings)
    epochs_run.fatal = ()
    assert same(state(toy.train("basic", tmp_path, **settings)), state(unbroken))
    assert epochs_run == [1, 2, 3]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_replayed_steps_give_the_weights_of_plain_ones(precision, toy, tmp_path, monkeypatch):
    settings = {"max_epochs": 3, "precision": precision}
    replayed = toy.train("autoencoder_with_labels", tmp_path / "replayed", **settings)
    monkeypatch.setattr(loop, "Replayed", lambda step, _: step)
    assert same(state(toy.train("autoencoder_with_labels", tmp_path, **settings)), state(replayed))


def test_a_checkpoint_serves_only_its_own_settings_data_and_code(toy, tmp_path, epochs_run):
    first = state(toy.train("basic", tmp_path, max_epochs=1))
    toy.train("basic", tmp_path, max_epochs=1, learning_rate=0.002)
    toy.train("basic", tmp_path, max_epochs=1, code="edited")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(toy.plan.images, "train", toy.plan.images["validation"])
        toy.train("basic", tmp_path, max_epochs=1)
    assert epochs_run == [1] * 4
    assert same(state(toy.train("basic", tmp_path, max_epochs=1)), first)
    assert epochs_run == [1] * 4


def test_a_checkpoint_counts_vectors_by_content_and_not_the_bottleneck(toy, tmp_path, epochs_run):
    toy.train("basic_vectors", tmp_path, max_epochs=1)
    moved = Path(shutil.copy(toy.plan.files.word_vectors("basic", None), tmp_path))
    after = toy.plan.study.encoder.model_copy(update={"bottleneck": "after_norm"})
    changes = {"vectors": (moved,), "encoder": after}
    weights = toy.train("basic_vectors", tmp_path, changes=changes, max_epochs=1)
    assert (epochs_run, load_network(weights)[0].blueprint.encoder) == ([1], after)
    with h5py.File(moved, "r+") as file:
        file["features"][0, 0] += 1
    toy.train("basic_vectors", tmp_path, changes=changes, max_epochs=1)
    assert epochs_run == [1, 1]


def test_a_new_setting_counts_without_being_listed(toy, tmp_path, epochs_run):
    class Later(Cnn):
        new: int

    for new in (1, 2, 1):
        encoder = Later(new=new, widths=(2, 2, 2, 2, 32))
        toy.train("basic", tmp_path, changes={"encoder": encoder}, max_epochs=1)
    assert epochs_run == [1, 1]


def test_another_cap_ends_as_an_unbroken_run_would(toy, tmp_path, epochs_run):
    def train(folder, cap):
        weights = toy.train("basic", folder, max_epochs=cap)
        history = read_table(weights.with_name("history.csv")).drop(columns="seconds")
        return tensors_digest(state(weights)), history.to_csv()

    unbroken = {cap: train(tmp_path / str(cap), cap) for cap in (1, 2, 3)}
    assert len({digest for digest, _ in unbroken.values()}) == 3
    for cap, epochs in [(1, [1]), (3, [2, 3]), (1, []), (2, [1, 2]), (3, []), (2, [])]:
        epochs_run.clear()
        assert (train(tmp_path, cap), epochs_run) == (unbroken[cap], epochs)
    assert len(list(tmp_path.rglob("weights-*"))) == 2


@pytest.mark.parametrize(("stops_early", "epochs"), [(True, [3]), (False, [3, 1, 2, 3])])
def test_a_raised_cap_serves_a_second_stage(
    stops_early, epochs, toy, tmp_path, epochs_run, monkeypatch
):
    def validate(self, *given):
        return (1 if stops_early and self.title == "basic, seed 0" else -epochs_run[-1]), None

    monkeypatch.setattr(Loop, "_validate", validate)
    model = "basic_then_superordinate"
    unbroken = toy.train(model, tmp_path / "unbroken", patience=1, max_epochs=3)
    toy.train(model, tmp_path, patience=1, max_epochs=2)
    epochs_run.clear()
    assert same(state(toy.train(model, tmp_path, patience=1, max_epochs=3)), state(unbroken))
    assert epochs_run == epochs


def test_earlier_weights_are_kept_if_they_differ(toy, tmp_path):
    def kept():
        return {file.read_bytes() for file in weights.parent.glob("weights-*.pt")}

    toy.train("basic", tmp_path, max_epochs=1)
    weights = toy.train("basic", tmp_path, code="new", max_epochs=1)
    assert not kept()
    first = weights.read_bytes()
    second = toy.train("basic", tmp_path, max_epochs=1, learning_rate=0.002).read_bytes()
    assert kept() == {first}
    toy.train("basic", tmp_path, max_epochs=1)
    assert kept() == {second}


def test_an_earlier_releases_weights_are_kept_and_still_extract(toy, tmp_path):
    released, weights = Path(__file__).parents[1] / "formats/v1", toy.train("untrained", tmp_path)
    shutil.copy(released / "weights.pt", weights)
    toy.train("untrained", tmp_path)
    (kept,) = weights.parent.glob("weights-*.pt")
    assert kept.read_bytes() == (released / "weights.pt").read_bytes()
    write_folder(tmp_path / "in", pictures(["ant"], 1))
    assert main(["extract", str(kept), str(tmp_path / "in"), "-o", str(tmp_path / "o.h5")]) == 0


def test_features_say_what_they_were_trained_on(toy, trained, tmp_path):
    taxonomy = toy.plan.taxonomy
    for model, levels, shuffled in [
        ("basic_then_superordinate", ["basic", "superordinate"], False),
        ("shuffled_superordinate", ["superordinate"], True),
    ]:
        write_set(Reader(trained(model)), toy.sets["test"].open(), "things", tmp_path / "f.h5")
        made = read_features(tmp_path / "f.h5").provenance
        assert (made["model"], made["seed"], made["set"]) == (model, 0, "things")
        assert made["labels"] == {
            k: dict(zip(taxonomy.basic, taxonomy.column(k), strict=True)) for k in levels
        }
        recorded = [(one["labels"], one["shuffled"]) for (one,) in made["stages_trained"]]
        assert recorded == [([k], shuffled) for k in levels]


def test_weights_name_each_release_that_trained_them(toy, tmp_path, epochs_run, monkeypatch):
    describe = hardware.describe
    with monkeypatch.context() as first_release, pytest.raises(KeyboardInterrupt):
        first_release.setattr(hardware, "describe", lambda d: describe(d) | {"release": "0.1.0"})
        epochs_run.fatal = [2]
        toy.train("basic", tmp_path, max_epochs=2)
    epochs_run.fatal = ()
    assert load_network(toy.train("basic", tmp_path, max_epochs=2))[1]["release"] == (
        f"0.1.0; {VERSION}"
    )


def test_early_stopping_keeps_the_epoch_of_lowest_validation_loss(toy, tmp_path, monkeypatch):
    losses, states = iter([3.0, 1.0, 2.0, 1.0, 0.1]), []

    def validate(self, *given):
        states.append(
            {key: value.cpu().clone() for key, value in self.network.state_dict().items()}
        )
        return next(losses), None

    monkeypatch.setattr(Loop, "_validate", validate)
    weights = toy.train("basic", tmp_path, patience=2)
    history = read_table(weights.with_name("history.csv"))
    assert history.best.tolist() == ["false", "true", "false", "false"]
    assert set(history.capped) == {"false"}
    assert same(state(weights), states[1])


def test_a_run_that_reaches_the_cap_is_flagged_with_both_stages(toy, tmp_path):
    weights = toy.train("basic_then_superordinate", tmp_path, max_epochs=1)
    history = read_table(weights.with_name("history.csv"))
    assert history[["stage", "epoch", "capped"]].to_numpy().tolist() == [
        [1, 1, "true"],
        [2, 1, "true"],
    ]


def test_a_diverged_loss_is_a_clear_error_and_writes_nothing(toy, tmp_path):
    with pytest.raises(InputError, match=r"diverged in epoch 1\. Lower training\.learning_rate"):
        toy.train("autoencoder", tmp_path, learning_rate=1e30)
    assert not list(tmp_path.rglob("*.pt"))


def test_a_job_that_was_given_a_gpu_does_not_fall_back(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert hardware.start(1).type == "cpu"
    with pytest.raises(InputError, match="given a GPU"):
        hardware.start(1, gpu=True)


def test_the_first_training_sets_the_precision_for_the_study(tmp_path, monkeypatch):
    cpu, record = torch.device("cpu"), tmp_path / "precision.txt"
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert hardware.study_precision("auto", cpu, record) == "float32"
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    assert hardware.study_precision("auto", cpu, record) == "float32"
    assert hardware.study_precision("auto", cpu, tmp_path / "other.txt") == "bfloat16"
    assert hardware.study_precision("bfloat16", cpu, record) == "bfloat16"
