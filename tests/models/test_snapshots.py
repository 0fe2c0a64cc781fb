import numpy as np
import pytest
import torch

from labels_matter import load_model
from labels_matter.common.errors import InputError
from labels_matter.models.batches import ImageBatches
from labels_matter.models.loop import Loop
from labels_matter.models.schedule import learning_rate
from labels_matter.models.weights import open_weights, tensors_digest
from labels_matter.study.network import Training


def digests(weights):
    found = open_weights(weights)
    states = {"kept": found["state"], **found.get("snapshots", {})}
    return {key: tensors_digest(state) for key, state in states.items()}


def test_a_snapshot_is_the_network_that_a_run_cut_short_there_leaves(toy, tmp_path):
    weights = toy.train("basic", tmp_path, max_epochs=3, snapshots=[0, 1])
    assert (
        digests(weights)[1] == digests(toy.train("basic", tmp_path / "one", max_epochs=1))["kept"]
    )
    untrained = load_model(toy.train("untrained", tmp_path)).state_dict()
    assert tensors_digest(load_model(weights, epoch=0).state_dict()) == tensors_digest(untrained)
    with pytest.raises(InputError, match=r"no snapshot at epoch 2. It has \[0, 1\]"):
        load_model(weights, epoch=2)


def test_adding_snapshots_repeats_only_the_epochs_up_to_them(toy, tmp_path, epochs_run):
    expected = digests(toy.train("basic", tmp_path / "at once", max_epochs=3, snapshots=[1]))
    toy.train("basic", tmp_path, max_epochs=3)
    epochs_run.clear()
    for _ in range(2):
        assert digests(toy.train("basic", tmp_path, max_epochs=3, snapshots=[1])) == expected
    assert epochs_run == [1]


def test_a_late_snapshot_changes_neither_the_stop_nor_the_weights_kept(toy, tmp_path, monkeypatch):
    losses = iter([2.0, 3.0] + [2.0, 3.0, 1.0, 0.5] * 2)
    monkeypatch.setattr(Loop, "_validate", lambda *_: (next(losses), None))
    plain = digests(toy.train("basic", tmp_path, patience=1))
    late = toy.train("basic", tmp_path / "late", patience=1, snapshots=[4])
    assert digests(late)["kept"] == plain["kept"] != digests(late)[4]
    assert [row["epoch"] for row in open_weights(late)["provenance"]["history"]] == [1, 2]
    assert digests(toy.train("basic", tmp_path, patience=1, snapshots=[4])) == digests(late)


def test_the_schedule_is_pytorchs_cosine_after_a_straight_rise():
    training = Training(schedule="cosine", warmup_epochs=2, max_epochs=12, learning_rate=0.1)
    optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.1)
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 10)
    for epoch in range(2, 13):
        assert learning_rate(training, epoch) == pytest.approx(cosine.get_last_lr()[0], abs=1e-12)
        optimiser.step()
        cosine.step()
    assert learning_rate(training, 0.5) == pytest.approx(0.025)


def test_a_longer_schedule_starts_anew(toy, tmp_path, epochs_run):
    for cap in (1, 2):
        toy.train("basic", tmp_path, max_epochs=cap, schedule="cosine")
    assert epochs_run == [1, 1, 2]


def test_weight_decay_shrinks_filters_and_not_normalisations(toy, tmp_path):
    slow = {"max_epochs": 1, "learning_rate": 1e-7, "weight_decay": 1e5, "snapshots": [0]}
    found = open_weights(toy.train("basic", tmp_path, **slow))
    start, end, steps = found["snapshots"][0], found["state"], 11
    filters = "encoder.layers.0.weight"
    np.testing.assert_allclose(end[filters], start[filters] * 0.99**steps, atol=1e-5)
    np.testing.assert_allclose(end["encoder.norm.weight"], 1, atol=1e-5)


@pytest.mark.parametrize(
    ("count", "size", "expected"),
    [(9, 4, [4, 4]), (10, 4, [4, 4, 2]), (3, 1, [1] * 3), (1, 4, [1])],
)
def test_no_batch_is_a_lone_last_image(count, size, expected):
    pixels = np.zeros((count, 8, 8, 3), np.uint8)
    batches = ImageBatches(pixels, np.arange(count), 8, torch.device("cpu")).epoch(0, 1, size, ())
    assert [len(batch) for _, batch in batches] == expected
