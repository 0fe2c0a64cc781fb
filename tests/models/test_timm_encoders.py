import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file

from labels_matter import load_model
from labels_matter.common.errors import InputError
from labels_matter.models.encoders.timm_model import TimmModel
from labels_matter.models.extraction import features_of, layers_of
from labels_matter.models.hub import import_weights
from labels_matter.models.reader import Reader
from labels_matter.models.timm_models import create
from labels_matter.models.trials import check_encoder
from labels_matter.models.weights import open_weights, tensors_digest
from labels_matter.study.network import Layers

RESNET, VIT = "test_resnet.r160_in1k", "test_vit.r160_in1k"
SCHEDULED = {"schedule": "cosine", "warmup_epochs": 0.5, "weight_decay": 0.05}


def state(weights):
    return open_weights(weights)["state"]


def test_a_small_transformer_learns(toy, tmp_path):
    changes = {"encoder": TimmModel(model=VIT), "size": 16}
    weights = toy.train("superordinate", tmp_path, changes=changes, max_epochs=8, **SCHEDULED)
    history = open_weights(weights)["provenance"]["history"]
    assert [row["capped"] for row in history] == [False] * 8
    assert history[-1]["validation_accuracy"] > 0.5  # chance is 0.25


@pytest.mark.parametrize("model", [RESNET, VIT])
def test_it_repeats_exactly_when_interrupted_and_conditions_start_alike(
    model, toy, tmp_path, epochs_run
):
    def train(condition, folder, **more):
        changes = {"encoder": TimmModel(model=model), "size": 16 if model == VIT else 28}
        return toy.train(condition, folder, changes=changes, max_epochs=2, **SCHEDULED, **more)

    unbroken = train("basic", tmp_path / "unbroken", snapshots=[0])
    epochs_run.fatal = [2]
    with pytest.raises(KeyboardInterrupt):
        train("basic", tmp_path)
    epochs_run.fatal = ()
    assert tensors_digest(state(train("basic", tmp_path))) == tensors_digest(state(unbroken))
    assert epochs_run == [1, 2, 1, 2]
    start = open_weights(unbroken)["snapshots"][0]
    assert all(one.equal(start[key]) for key, one in state(train("untrained", tmp_path)).items())


@pytest.fixture
def own_weights(tmp_path):
    """Someone's ResNet for seven classes, with statistics of its own."""
    torch.manual_seed(1)
    model = timm.create_model(RESNET, num_classes=7)
    model(torch.rand(4, 3, 32, 32))
    save_file(model.state_dict(), tmp_path / "own.safetensors")
    return model.eval(), str(tmp_path / "own.safetensors")


def test_given_weights_give_timms_own_features(toy, own_weights, tmp_path):
    model, path = own_weights
    changes = {"encoder": TimmModel(model=RESNET, weights=path)}
    weights, test = toy.train("untrained", tmp_path, changes=changes), toy.sets["test"].open()
    found = features_of(Reader(weights), test, "test", None)
    mean, spread = (np.array(model.pretrained_cfg[key]) for key in ("mean", "std"))
    pixels = test.store.pixels[test.rows]
    inputs = torch.tensor((pixels / 255 - mean) / spread).float().permute(0, 3, 1, 2)
    with torch.no_grad():
        expected = model.forward_head(model.forward_features(inputs), pre_logits=True)
    np.testing.assert_allclose(found.features, expected, atol=1e-4)

    layers = layers_of(Reader(weights), test, None, Layers())
    assert list(layers) == ["act1", "layer1", "layer2", "layer3", "layer4"]
    np.testing.assert_allclose(layers["layer4"].features, expected, atol=1e-4)
    loaded = load_model(weights)
    np.testing.assert_allclose(
        loaded(loaded.prepare(map(Image.fromarray, pixels[:3]))), expected[:3], atol=1e-4
    )
    assert path not in str(open_weights(weights)["provenance"])


def test_frozen_layers_keep_their_weights_and_statistics(toy, own_weights, tmp_path):
    model, path = own_weights
    changes = {"encoder": TimmModel(model=RESNET, weights=path, frozen="layer2")}
    after = state(toy.train("basic", tmp_path, changes=changes, max_epochs=1, weight_decay=0.1))
    before = {k: one for k, one in model.state_dict().items() if not k.startswith("fc.")}
    kept = {key for key, one in before.items() if one.equal(after[f"encoder.{key}"])}
    assert kept == {key for key in before if not key.startswith(("layer3", "layer4"))}


def test_a_frozen_transformer_keeps_its_embeddings():
    module = TimmModel(model=VIT, frozen="blocks.1").module(32)
    frozen = {name for name, one in module.named_parameters() if not one.requires_grad}
    first = ("cls_token", "pos_embed", "patch_embed", "blocks.0.", "blocks.1.")
    assert frozen == {name for name, _ in module.named_parameters() if name.startswith(first)}


@pytest.mark.parametrize("made_at", [64, 160])
@pytest.mark.parametrize("classes", [0, 5, 1000])
def test_a_transformers_weights_fit_at_their_own_size_or_are_resampled(made_at, classes):
    given = timm.create_model(VIT, img_size=made_at, num_classes=classes).state_dict()
    found = create(VIT, 64, given).state_dict()
    assert found["pos_embed"].shape[1] == 1 + 4 * 4
    assert all(found[key].equal(one) for key, one in given.items() if key != "pos_embed")


def test_weights_that_do_not_fit_whole_are_refused(tmp_path):
    given, path = timm.create_model(RESNET).state_dict(), tmp_path / "own.pt"

    def take(contents):
        torch.save(contents, path)
        import_weights(model=RESNET, size=None, path=path, output=tmp_path / "taken.pt")

    take({"state_dict": {f"module.{key}": one for key, one in given.items()}})
    with pytest.raises(InputError, match=r"not weights of test_resnet.*layer4"):
        take({key: one for key, one in given.items() if not key.startswith("layer4")})
    with pytest.raises(InputError, match="state_dict"):
        take(timm.create_model(RESNET))


@pytest.mark.parametrize(
    ("settings", "size", "batch", "layers", "cause"),
    [
        ({"model": "test_resnt"}, 32, 8, None, "Did you mean 'test_resnet"),
        ({"model": RESNET, "frozen": "layer9"}, 32, 8, None, "has no layer 'layer9'"),
        ({"model": RESNET}, 32, 1, None, "cannot train on batches of 1 at 32 px"),
        ({"model": "mixer_s32_224", "pretrained": True}, 64, 8, None, "cannot take the size 64"),
        ({"model": RESNET, "frozen": "layer4"}, 32, 8, None, "All of it is frozen"),
        ({"model": RESNET}, 16, 8, None, "shrink to one pixel"),
        ({"model": VIT}, 28, 8, None, "divisible by patch size"),
        ({"model": RESNET}, 32, 8, Layers(names="block1"), "has no layer 'block1'"),
    ],
)
def test_what_cannot_work_is_refused(settings, size, batch, layers, cause, toy, tmp_path):
    given = {"sizes": [size], "batch_size": batch, "layers": layers, "output": tmp_path / "x"}
    with pytest.raises(InputError, match=cause):
        check_encoder(encoder=TimmModel(**settings), taxonomy=toy.plan.taxonomy, **given)
