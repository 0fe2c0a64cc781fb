from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.special import logsumexp
from scipy.stats import pearsonr
from sklearn.neighbors import NearestCentroid

from labels_matter.io.features import read_features
from labels_matter.models.augmentation import augmented
from labels_matter.models.extraction import features_of
from labels_matter.models.objectives.contrastive import Contrastive
from labels_matter.models.objectives.labels import Labels
from labels_matter.models.objectives.objective import Pictures
from labels_matter.models.objectives.picture_labels import PictureLabels
from labels_matter.models.objectives.similarities import Similarities
from labels_matter.models.objectives.vectors import Vectors
from labels_matter.models.reader import Reader
from labels_matter.models.weights import open_weights, tensors_digest


def draws(seed=0):
    return torch.Generator().manual_seed(seed)


def trained_state(toy, folder, *objectives, **training):
    weights = toy.train("basic", folder, changes={"objectives": objectives}, **training)
    return tensors_digest(open_weights(weights)["state"])


@pytest.fixture(scope="module")
def label_table(toy):
    """Each picture's own category, as three people gave it."""
    store, path = toy.sets["train"].open().store, toy.folder / "labels.csv"
    basic = [toy.sets["train"].basic_of[name] for name in store.category]
    rows = [f"{image},{label}\n" for image, label in zip(store.image, basic, strict=True)]
    path.write_text("image,label\n" + "".join(rows * 3))
    return str(path)


def test_the_contrastive_loss_is_simclrs():
    output = torch.randn(10, 4, generator=draws())
    unit = F.normalize(output).numpy()
    logits = unit @ unit.T / 0.3
    each = [logsumexp(np.delete(logits[i], i)) - logits[i, (i + 5) % 10] for i in range(10)]
    loss = Contrastive(temperature=0.3).loss(None, output, None, None)
    assert loss.item() == pytest.approx(np.mean(each), rel=1e-5)


def test_the_loss_on_similarities_is_one_minus_their_correlation():
    output, meanings = torch.rand(12, 5, generator=draws()), torch.rand(4, 3, generator=draws(1))
    head, category = SimpleNamespace(meanings=meanings, truth=torch.eye(4)), torch.arange(12) % 4
    products = pdist(meanings[category], np.dot)
    loss = Similarities(similarities="basic").loss(head, output, None, category)
    expected = 1 - pearsonr(1 - pdist(output, "cosine"), products).statistic
    assert loss.item() == pytest.approx(expected, abs=1e-5)


def test_contrastive_learning_separates_the_categories(toy, trained):
    def accuracy(model):
        reader = Reader(trained(model))
        train, test = (features_of(reader, toy.sets[k].open(), k, None) for k in ("train", "test"))
        ours, theirs = (F.normalize(torch.tensor(one.features)).numpy() for one in (train, test))
        return NearestCentroid().fit(ours, train.basic).score(theirs, test.basic)

    history = open_weights(trained("contrastive"))["provenance"]["history"]
    # Among a batch's 127 other views, a guess has a loss of log 127.
    assert history[-1]["train_loss"] < min(history[0]["train_loss"] - 0.2, np.log(127))
    assert accuracy("contrastive") > 0.5  # chance is 1/12


@pytest.mark.parametrize("name", ["contrastive", "mixed", "similarities", "table"])
def test_each_objective_repeats_exactly_when_resumed(name, toy, label_table, tmp_path, epochs_run):
    objectives = {
        "contrastive": [Contrastive()],
        "mixed": [Contrastive(), Labels(labels="basic", wrong=0.2, unlabelled=0.9)],
        "similarities": [Similarities(similarities="basic", table="spose", augment=["colour"])],
        "table": [PictureLabels(picture_labels=label_table, wrong=0.1)],
    }[name]
    shared = {"augment": ("flip", "resized_crop")}
    unbroken = trained_state(toy, tmp_path / "unbroken", *objectives, max_epochs=2, **shared)
    trained_state(toy, tmp_path, *objectives, max_epochs=1, **shared)
    assert trained_state(toy, tmp_path, *objectives, max_epochs=2, **shared) == unbroken
    assert epochs_run == [1, 2, 1, 2]


def test_a_table_of_the_true_labels_trains_as_the_level_does(toy, label_table, tmp_path):
    tabled = PictureLabels(picture_labels=label_table, level="basic")
    expected = trained_state(toy, tmp_path / "level", Labels(labels="basic"), max_epochs=1)
    assert trained_state(toy, tmp_path, tabled, max_epochs=1) == expected


def test_an_augmentation_is_the_same_from_the_study_or_the_objective(toy, tmp_path):
    plain, own = Labels(labels="basic"), Labels(labels="basic", augment=["greyscale"])
    shared = trained_state(toy, tmp_path, plain, max_epochs=1, augment=("greyscale",))
    assert trained_state(toy, tmp_path, own, max_epochs=1) == shared
    assert trained_state(toy, tmp_path, plain, max_epochs=1) != shared


def test_vectors_are_scaled_or_left_as_they_are(toy):
    table = toy.plan.files.category_vectors("spose", "superordinate")
    toy.prepare()
    file, labels = (
        read_features(table),
        {"superordinate": toy.plan.taxonomy.column("superordinate")},
    )
    vectors = dict(zip(file.image, torch.tensor(file.features), strict=True))
    meanings = {
        scaled: Vectors(vectors="superordinate", scaled=scaled).targets(labels, vectors, 0)
        for scaled in (True, False)
    }
    np.testing.assert_array_equal(meanings[False]["meanings"], file.features)
    np.testing.assert_allclose(meanings[True]["meanings"].square().mean(1), 1, rtol=1e-5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(0, 1), st.floats(0, 0.9), st.integers(0, 99))
def test_the_shares_of_wrong_and_missing_labels_are_exact(wrong, unlabelled, seed):
    groups, category = tuple("aabbcc"), torch.arange(120) % 6
    objective = Labels(labels="g", wrong=wrong, unlabelled=unlabelled)
    targets = objective.targets({"g": groups}, {}, 0)
    taught = objective.taught(Pictures(None, category, {}), targets, draws(seed))
    missing = taught < 0
    assert missing.sum() == round(120 * unlabelled)
    assert np.ptp(category[missing].bincount(minlength=6).numpy()) <= 1
    mistaken = taught[~missing] // 2 != category[~missing] // 2
    assert mistaken.sum() == round(wrong * len(mistaken))

    one_hot = dict(zip("abc", F.one_hot(category // 2).float().T, strict=True))
    tabled = PictureLabels(picture_labels="t", wrong=wrong, unlabelled=unlabelled)
    shares = tabled.taught(Pictures(torch.arange(120), category, one_hot), {}, draws(seed))
    assert (~shares.any(1)).equal(missing)
    assert (shares[~missing].argmax(1) != category[~missing] // 2).equal(mistaken)
    assert shares.sum().item() == pytest.approx(120, rel=1e-5)


def test_unlabelled_images_add_no_loss():
    output, taught = torch.randn(4, 3, generator=draws()), torch.tensor([2, -1, 0, -1])
    objective, head = Labels(labels="g", unlabelled=0.5), SimpleNamespace(truth=torch.eye(3))
    loss = objective.loss(head, output, None, taught)
    assert loss.item() == pytest.approx(F.cross_entropy(output, taught, ignore_index=-1).item())
    assert objective.loss(head, output, None, torch.full((4,), -1)) == 0


def test_augmentations_do_what_they_say_to_each_image_apart():
    ramp = torch.arange(32) * 8
    image = torch.stack(torch.broadcast_tensors(ramp, ramp[:, None], torch.tensor(90)), -1).byte()
    images = image.expand(2000, -1, -1, -1)

    flipped = augmented(images, ["flip"], draws())
    same, mirrored = ((flipped == one).flatten(1).all(1) for one in (image, image.flip(1)))
    assert (same | mirrored).all() and mirrored.float().mean() == pytest.approx(0.5, abs=0.04)

    greyed = augmented(images, ["greyscale"], draws()).int()
    kept = (greyed == image).flatten(1).all(1)
    luma = image.float() @ torch.tensor([0.299, 0.587, 0.114])
    assert (greyed[~kept] - luma[..., None]).abs().max() < 0.6
    assert kept.float().mean() == pytest.approx(0.8, abs=0.03)

    # Red tells a pixel's column and green its row, so their ranges are the crop's sides.
    cropped = augmented(images, ["resized_crop"], draws()).float()[..., :2].flatten(1, 2)
    sides = (cropped.amax(1) - cropped.amin(1)) / 248
    area, ratio = sides.prod(1), sides[:, 0] / sides[:, 1]
    assert 0.18 < area.min() < 0.23 and area.max() > 0.95
    assert ratio.min() > 0.71 and ratio.max() < 1.4

    grey = augmented(torch.full((2000, 2, 2, 3), 100).byte(), ["colour"], draws()).flatten(1)
    assert (grey.amax(1) - grey.amin(1)).max() <= 1
    assert 60 <= grey.min() < 63 and 137 < grey.max() <= 140
