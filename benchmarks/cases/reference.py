"""Four layers of a ResNet-18 as a reference, from 600 JPEG files of 500 × 375 to their features.

Ours is the step of the rule `extract_pretrained`. The peer is a plain timm loop over an
ImageFolder, with workers, and hooks that read all four layers in one pass. The weights are random.
"""

import pickle
from pathlib import Path

import numpy as np

from benchmarks.photographs import write_photographs
from benchmarks.timing import Timed, timed

GOAL = 2.0
MODEL, LAYERS = "resnet18.a1_in1k", ("layer1", "layer2", "layer3", "layer4")


def prepare(folder: Path, small: bool) -> None:
    import timm
    import torch

    from labels_matter.images.build_store import build_store
    from labels_matter.images.sources.folder import Folder
    from labels_matter.io.assets import Finder

    write_photographs(folder / "pictures", "val", 1 if small else 20, (500, 375))
    torch.save(timm.create_model(MODEL).state_dict(), folder / "weights.pt")
    source = Folder(location=str(folder / "pictures")).plan(None, Finder(folder, folder))
    build_store(source, 28, folder / "store.h5", 1)
    (folder / "source.pickle").write_bytes(pickle.dumps(source))


def ours(folder: Path) -> Timed:
    import torch

    from labels_matter.images.selection import Selection
    from labels_matter.io.features import OTHER_LAYER, read_features
    from labels_matter.models.pretrained import extract_pretrained
    from labels_matter.study.network import Pretrained

    given = {
        "settings": Pretrained(model=MODEL, layer=LAYERS),
        "weights": folder / "weights.pt",
        "source": pickle.loads((folder / "source.pickle").read_bytes()),
        "images": Selection(folder / "store.h5"),
        "output": folder / "ours.h5",
        "threads": torch.get_num_threads(),
    }
    seconds = timed(lambda: extract_pretrained(**given, set_name="test", leaks=None)).seconds
    file = read_features(folder / "ours.h5")
    return Timed(seconds, [file.extras.get(OTHER_LAYER + one, file.features) for one in LAYERS])


def peer(folder: Path) -> Timed:
    import timm
    import torch
    from torchvision.datasets import ImageFolder

    from benchmarks import plain

    def work() -> list[np.ndarray]:
        model = timm.create_model(MODEL, checkpoint_path=folder / "weights.pt").to(plain.DEVICE)
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
        found: list[list[torch.Tensor]] = [[] for _ in LAYERS]
        for layer, kept in zip(LAYERS, found, strict=True):
            model.get_submodule(layer).register_forward_hook(
                lambda _, __, maps, kept=kept: kept.append(maps.mean((2, 3)).cpu())
            )
        plain.outputs(model, plain.loader(ImageFolder(folder / "pictures", transform)))
        return [torch.cat(kept).numpy() for kept in found]

    return timed(work)


def agree(ours_result: list[np.ndarray], peer_result: list[np.ndarray]) -> None:
    for our_layer, their_layer in zip(ours_result, peer_result, strict=True):
        np.testing.assert_allclose(our_layer, their_layer, rtol=1e-3, atol=1e-4)
