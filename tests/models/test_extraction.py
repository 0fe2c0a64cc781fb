import json
import subprocess
import sys

import h5py
import numpy as np
import pytest
import timm
import torch
from PIL import Image
from scipy.ndimage import gaussian_filter

from labels_matter.cli import main
from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import list_entries
from labels_matter.io.features import read_features
from labels_matter.models.extraction import write_set
from labels_matter.models.layers import read_layers
from labels_matter.models.pretrained import extract_pretrained
from labels_matter.models.reader import Reader, load_network
from labels_matter.models.robustness import distort, measure_robustness
from labels_matter.models.trials import check_layer
from labels_matter.study.network import Pretrained, Robustness
from labels_matter.study.taxonomy import Taxonomy
from tests.archives import write_files


@pytest.fixture(scope="module")
def files(toy):
    return {one.image: one.read() for one in list_entries(toy.plan.images["test"].source)}


def test_extract_gives_the_studys_own_features(toy, trained, files, tmp_path):
    weights = trained("basic")
    write_set(Reader(weights), toy.sets["test"].open(), "test", tmp_path / "study.h5")
    study = read_features(tmp_path / "study.h5")
    folder = write_files(tmp_path / "my pictures", {**files, ".DS_Store": b"", "0-0/._a.png": b""})
    assert main(["extract", str(weights), str(folder), "-o", str(tmp_path / "out.h5")]) == 0
    with h5py.File(tmp_path / "out.h5") as file:
        assert file.attrs["format_version"] == 1
        assert (file["features"].shape, file["features"].dtype) == ((240, 1568), np.float32)
        assert list(file["image"].asstr()) == list(study.image)
        assert list(file["basic"].asstr()) == [image.split("/")[0] for image in study.image]
        np.testing.assert_allclose(file["features"], study.features, atol=1e-3)


def test_extract_loads_none_of_the_slow_libraries_that_it_does_not_need():
    code = "import sys, labels_matter.models.folder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    slow = {"torch", "torch._dynamo", "torchvision", "pandas", "scipy", "snakemake"}
    assert slow & set(loaded.split()) == {"torch"}


def test_extract_names_nested_and_loose_pictures(trained, files, tmp_path):
    picture = next(iter(files.values()))
    names = ["a/bat/1.PNG", "b/bat/1.png", "b/ball/1.png", "loose.png"]
    folder = write_files(tmp_path / "in", dict.fromkeys(names, picture))
    main(["extract", str(trained("basic")), str(folder), "-o", str(tmp_path / "out.h5")])
    found = read_features(tmp_path / "out.h5")
    expected = dict(zip(names, ["a/bat", "b/bat", "ball", ""], strict=True))
    assert dict(zip(found.image, found.basic, strict=True)) == expected


def test_extract_refuses_bad_input_and_keeps_the_old_output(trained, files, tmp_path, capsys):
    weights, output = trained("basic"), tmp_path / "out.h5"
    output.write_text("earlier")
    folder = write_files(tmp_path / "in", {**files, "x/bad.jpg": b"no", "y/worse.png": b""})
    torch.save({"x": torch.ones(1)}, tmp_path / "other.pt")
    (tmp_path / "empty").mkdir()
    for words, causes in [
        ((weights, folder), ["x/bad.jpg", "y/worse.png"]),
        ((weights, tmp_path / "empty"), ["holds no pictures"]),
        ((weights, tmp_path / "nowhere"), ["cannot be listed"]),
        ((output, folder), ["cannot be read as a weights file"]),
        ((tmp_path / "other.pt", folder), ["not a labels-matter weights file"]),
    ]:
        assert main(["extract", *map(str, words), "-o", str(output)]) == 1
        message = capsys.readouterr().err
        assert all(cause in message for cause in causes)
    assert output.read_text() == "earlier"


def test_the_bottleneck_is_read_before_the_last_normalisation_or_after(toy, trained, tmp_path):
    contents = torch.load(trained("basic"), weights_only=True)
    contents["blueprint"]["encoder"]["bottleneck"] = "after_norm"
    torch.save(contents, tmp_path / "after.pt")
    inputs = torch.randn(2, 3, 28, 28)
    readers = Reader(trained("basic")), Reader(tmp_path / "after.pt")
    before, after = (reader.encode(inputs.to(reader.device))[0].cpu() for reader in readers)
    norm = load_network(trained("basic"))[0].encoder.norm
    scaled = (before.view(2, 49, 32) - norm.running_mean) / (norm.running_var + norm.eps).sqrt()
    assert before.min() == 0
    torch.testing.assert_close(after, (scaled * norm.weight + norm.bias).flatten(1))


def pretrained_features(toy, folder, **settings):
    """Of the toy's test pictures, with the weights.pt in `folder`."""
    extract_pretrained(
        settings=Pretrained(**settings),
        weights=folder / "weights.pt",
        source=toy.plan.images["test"].source,
        images=toy.sets["test"],
        set_name="test",
        leaks=None,
        output=folder / "test.h5",
    )
    return read_features(folder / "test.h5")


def test_a_pretrained_layer_equals_timms_with_its_own_preprocessing(toy, files, tmp_path):
    torch.manual_seed(0)
    model = timm.create_model("test_resnet.r160_in1k").eval()
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    found = pretrained_features(toy, tmp_path, model="test_resnet.r160_in1k", layer="layer4")
    assert found.provenance["set"] == "test"
    write_files(tmp_path, {"one.png": files[found.image[77]]})
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.no_grad():
        maps = model.forward_features(transform(Image.open(tmp_path / "one.png"))[None])
    np.testing.assert_allclose(found.features[77], maps.mean((0, 2, 3)), atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "grid", "axes"),
    [((2, 5, 8, 8), 1, (2, 3)), ((2, 8, 8, 5), 1, (1, 2)), ((2, 9, 5), 1, 1), ((2, 5), 7, ())],
)
def test_pooling_keeps_the_channels_wherever_they_are(shape, grid, axes):
    output = torch.rand(shape)
    (pooled,) = read_layers(torch.nn.Sequential(torch.nn.Identity()), ["0"], output, grid)
    np.testing.assert_allclose(pooled, output.numpy().mean(axes), rtol=1e-5)


def tried(folder, **settings):
    taxonomy = Taxonomy(("lion", "school bus", "greeble"), {}, {})
    check_layer(settings=Pretrained(**settings), taxonomy=taxonomy, output=folder / "trial.json")
    return json.loads((folder / "trial.json").read_text())


def test_a_wrong_layer_or_model_lists_the_right_ones(tmp_path):
    with pytest.raises(InputError, match=r"(?s)Did you mean 'layer4'.*layer1\.0\.conv1"):
        tried(tmp_path, model="resnet18", layer=["layer1", "layr4"])
    with pytest.raises(InputError, match="Did you mean 'resnet18"):
        tried(tmp_path, model="resnt18.a1_in1k", layer="fc")
    with pytest.raises(InputError, match="cannot take the size 112"):
        tried(tmp_path, model="mixer_s32_224", layer="norm", size=112)


def test_several_layers_equal_each_alone(toy, tmp_path):
    # The first is followed by a ReLU that works in place.
    name, layers = "test_resnet.r160_in1k", ["conv1.1", "layer2", "layer4"]
    torch.save(timm.create_model(name).state_dict(), tmp_path / "weights.pt")
    together = pretrained_features(toy, tmp_path, model=name, layer=layers, size=32, grid=None)
    for layer in layers:
        alone = pretrained_features(toy, tmp_path, model=name, layer=layer, size=32, grid=None)
        found = together.extras.get(f"layer:{layer}", together.features)
        np.testing.assert_array_equal(found, alone.features)
    assert together.extras["layer:conv1.1"].min() < 0


@pytest.mark.parametrize(
    ("model", "layer", "size"),
    [
        ("vit_tiny_patch16_224", "norm", 112),
        ("vit_small_patch14_dinov2.lvd142m", "norm", 56),
        ("swin_tiny_patch4_window7_224", "norm", 128),
        ("convnext_atto", "stages.3", 64),
        ("regnetx_002", "s4", 64),
    ],
)
def test_each_family_of_models_is_built_at_the_size_asked_for(model, layer, size, tmp_path):
    seen = tried(tmp_path, model=model, layer=layer, size=size)
    # DINOv2 had no labels, and its name does not tell its pictures.
    assert seen["categories"] == ([] if "dinov2" in model else ["lion", "school bus"])


def test_a_transformer_at_another_size_equals_timms_own(toy, files, tmp_path):
    name, weights = "deit_tiny_patch16_224", tmp_path / "weights.pt"
    torch.save(timm.create_model(name).state_dict(), weights)
    found = pretrained_features(toy, tmp_path, model=name, layer="norm", size=64, grid=None)
    write_files(tmp_path, {"one.png": files[found.image[77]]})
    model = timm.create_model(name, True, pretrained_cfg_overlay={"file": weights}, img_size=64)
    config = timm.data.resolve_model_data_config(model) | {"input_size": (3, 64, 64)}
    picture = timm.data.create_transform(**config)(Image.open(tmp_path / "one.png"))
    with torch.no_grad():
        tokens = model.eval().forward_features(picture[None])
    assert tokens.shape[1] == 1 + 4 * 4
    np.testing.assert_allclose(found.features[77], tokens.flatten(), atol=1e-4)


def test_distortions_have_their_stated_strength():
    dot, grey = torch.zeros(2, 1, 40, 40, 3, dtype=torch.uint8)
    dot[0, 16:24, 16:24], grey[:] = 200, 128

    def changed(picture, name, strength):
        return distort(picture, name, strength, ["a"])[0].numpy().astype(float)

    centre = np.argwhere(changed(dot, "shift", 0.25)[..., 0] == 200).mean(0)
    assert np.hypot(*(centre - 19.5)) == pytest.approx(10, abs=0.71)
    assert (changed(dot, "scale", 2)[..., 0] > 100).sum() == 16 * 16
    assert changed(dot, "illumination", 0.5).max() == 100
    assert changed(grey, "noise", 0.1).std() == pytest.approx(25.5, rel=0.05)
    expected = gaussian_filter(dot[0].numpy().astype(float), (2, 2, 0))
    np.testing.assert_allclose(changed(dot, "blur", 0.05), expected, atol=1)


def test_robustness_starts_at_the_plain_accuracy_and_falls(toy, trained, tmp_path):
    weights, images = trained("basic"), toy.sets["test"]
    measure_robustness(
        weights=weights,
        images=images,
        leaks=toy.no_leaks,
        settings=Robustness(shift=(0,), scale=(1,), illumination=(1,), blur=(0,), noise=(0, 1)),
        output=tmp_path / "robustness.npz",
    )
    write_set(Reader(weights), images.open(), "test", tmp_path / "test.h5")
    plain, found = read_features(tmp_path / "test.h5").extras, np.load(tmp_path / "robustness.npz")
    right = plain["scores"].argmax(1) == plain["truth"].argmax(1)
    noisy = (found["distortion"] == "noise") & (found["strength"] == 1)
    assert (found["exact"][~noisy] == right).all()
    np.testing.assert_allclose(found["stability"][~noisy], 1, atol=1e-5)
    assert found["stability"][noisy].mean() < 0.3  # what all pictures share earns nothing
    assert found["exact"][noisy].mean() < right.mean() / 2
