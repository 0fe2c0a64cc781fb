import numpy as np
import pytest
import torch
from scipy.special import expit, log_softmax
from torch import nn

from labels_matter.models.batches import ImageBatches
from labels_matter.models.encoders.cnn import Cnn
from labels_matter.models.network import Blueprint, Network
from labels_matter.models.objectives.labels import Labels
from labels_matter.models.objectives.vectors import Vectors
from labels_matter.models.randomness import generator

CNN = Cnn(widths=(4, 6, 8, 10, 32), initialisation="he")
CPU = torch.device("cpu")
LABELS = {"basic": tuple("abcdef"), "group": tuple("xxxyyz")}


def head_of(objective, vectors=None):
    targets = objective.targets(LABELS, vectors, 0)
    return Network(Blueprint(28, 28, LABELS["basic"], CNN, (objective,), (targets,))).classifier


def loss(head, output, category):
    return head.objective.loss(head.module, torch.as_tensor(output), None, category).item()


def noise(count, side):
    return np.random.default_rng(0).integers(256, size=(count, side, side, 3), dtype=np.uint8)


@pytest.mark.parametrize("size", [28, 56, 112, 224])
def test_every_size_gives_1568_features_and_decodes_back(size):
    encoder = CNN.module(size)
    inputs = CNN.prepare(encoder, torch.from_numpy(noise(2, size)))
    features, code = CNN.read(encoder, inputs)
    assert features.shape == (2, CNN.width()) == (2, 1568)
    assert CNN.decoder(size)(code).shape == inputs.shape
    assert sum(isinstance(layer, nn.Conv2d) for layer in encoder.modules()) == 10


def test_pooling_first_equals_the_papers_order():
    encoder = CNN.module(56)
    CNN.start_head(encoder, generator(0))
    blocks = []
    for name in CNN.layers().values():
        encoder.get_submodule(name).register_forward_hook(lambda *call: blocks.append(call[2]))
    convolutions = [layer for layer in encoder.modules() if isinstance(layer, nn.Conv2d)]
    maps = inputs = torch.randn(4, 3, 56, 56, generator=generator(1))
    code = encoder(inputs)
    for block in range(5):
        maps = convolutions[2 * block + 1](convolutions[2 * block](maps).relu()).relu()
        before = nn.functional.max_pool2d(maps, 2) if block < 3 else maps
        torch.testing.assert_close(blocks[block], before, atol=1e-3, rtol=1e-3)
        maps = nn.functional.batch_norm(before, None, None, training=True)
    torch.testing.assert_close(code, maps, atol=1e-3, rtol=1e-3)


def test_inputs_are_bgr_centred_on_the_training_mean():
    pixels = noise(20, 28) // np.array([1, 2, 4], np.uint8)
    encoder = CNN.module(28)
    CNN.start(encoder, ImageBatches(pixels, np.arange(10), 28, CPU), generator(0))
    centred = (pixels[:10] - pixels[:10].mean((0, 1, 2)))[..., ::-1]
    inputs = CNN.prepare(encoder, torch.from_numpy(pixels[:10]))
    np.testing.assert_allclose(inputs.permute(0, 2, 3, 1), centred / centred.std(), atol=1e-4)
    np.testing.assert_array_equal(CNN.restore(encoder, inputs), pixels[:10])


def test_an_epoch_shows_each_row_once_as_a_crop_that_may_be_mirrored():
    pixels, rows = noise(300, 32), np.arange(0, 300, 2)
    seen, ways = [], set()
    for positions, batch in ImageBatches(pixels, rows, 28, CPU).epoch(0, 1, 64, ("crop", "flip")):
        seen += positions.tolist()
        for whole, shown in zip(pixels[rows[positions]], batch.numpy(), strict=True):
            (way,) = [
                (top, left, step)
                for top, left in np.ndindex(5, 5)
                for step in (1, -1)
                if np.array_equal(whole[top : top + 28, left : left + 28][:, ::step], shown)
            ]
            ways.add(way)
    assert sorted(seen) == list(range(150)) != seen
    assert [set(part) for part in zip(*ways, strict=True)] == [set(range(5))] * 2 + [{1, -1}]


def test_without_augmentation_training_sees_the_central_crop():
    pixels = noise(10, 32)
    ((positions, batch),) = ImageBatches(pixels, np.arange(10), 28, CPU).epoch(0, 1, 64, ())
    np.testing.assert_array_equal(batch, pixels[positions, 2:30, 2:30])


def test_losses_are_the_papers():
    rng, category = np.random.default_rng(0), torch.tensor([0, 3, 5])
    one_hot = head_of(Labels(labels="group"))
    output = rng.normal(size=(3, 3)).astype(np.float32)
    by_hand = -np.diag(log_softmax(output, axis=1)).mean()
    assert loss(one_hot, output, category) == pytest.approx(by_hand)

    two_hot = head_of(Labels(labels=["basic", "group"]))
    output, on = rng.normal(size=(3, 9)).astype(np.float32), np.zeros((3, 9), bool)
    on[[0, 0, 1, 1, 2, 2], [0, 6, 3, 7, 5, 8]] = True
    by_hand = -np.log(np.where(on, expit(output), 1 - expit(output))).mean()
    assert loss(two_hot, output, category) == pytest.approx(by_hand)

    # Stored in another order than the taxonomy's, and with unlike lengths.
    words = dict(zip("yzx", torch.tensor([[0, 50], [-0.1, 0], [3, 0]]), strict=True))
    vectors = head_of(Vectors(vectors="group"), words)
    wanted = 2**0.5 * torch.tensor([[1.0, 0], [0, 1], [-1, 0]])
    assert loss(vectors, wanted + 0.5, category) == pytest.approx(0.25)
    assert vectors.exact(torch.tensor([[9.0, 1], [1, 0.9], [-0.1, 0]]), category).tolist() == [
        *(True, False, True)
    ]


def test_shuffled_groups_keep_their_sizes_and_change_with_the_seed():
    def groups(seed):
        truth = Labels(labels="group", shuffled=True).targets(LABELS, {}, seed)["truth"]
        return frozenset(frozenset(np.flatnonzero(column)) for column in truth.T.numpy())

    drawn = [groups(seed) for seed in range(200)]
    assert all(sorted(map(len, one)) == [1, 2, 3] for one in drawn)
    assert frozenset(map(frozenset, ([0, 1, 2], [3, 4], [5]))) not in drawn
    assert len(set(drawn)) > 50
    assert groups(7) == drawn[7]
