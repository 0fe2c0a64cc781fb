"""The five blocks of the paper's CNN, each averaged to 7 × 7, for 6,000 pictures at 56 px.

Both sides have the decoded pictures. The peer makes a pass for each layer, as extractors do.
"""

from pathlib import Path

import numpy as np

from benchmarks import epochs
from benchmarks.photographs import write_photographs
from benchmarks.timing import Timed, timed

GOAL = 3.0
SIZE = 56


def prepare(folder: Path, small: bool) -> None:
    write_photographs(folder / "train", "train", 8 if small else 200, (64, 64))
    epochs.train(folder, SIZE, epochs=0)


def ours(folder: Path) -> Timed:
    import torch

    from labels_matter.images.selection import Selection
    from labels_matter.models.extraction import layers_of
    from labels_matter.models.reader import Reader
    from labels_matter.study.network import Layers

    reader = Reader(folder / "0.pt", torch.get_num_threads())
    images = Selection(folder / "store.h5").open()
    seconds, found = timed(lambda: layers_of(reader, images, None, Layers()))
    return Timed(seconds, [one.features[::50] for one in found.values()])


def peer(folder: Path) -> Timed:
    import torch
    from torch.nn.functional import adaptive_avg_pool2d

    from benchmarks import plain
    from labels_matter.images.store import open_store

    model, mean, spread = plain.load_encoder(folder / "0.pt", SIZE)
    pixels = torch.tensor(open_store(folder / "store.h5").pixels[:]).flip(3).permute(0, 3, 1, 2)
    inputs = ((pixels / 255 - torch.tensor(mean)[:, None, None]) / spread).contiguous()

    @torch.no_grad()
    def block(number: int) -> np.ndarray:
        found: list[torch.Tensor] = []
        with model[6 * number + 4].register_forward_hook(
            lambda _, __, maps: found.append(adaptive_avg_pool2d(maps, 7).flatten(1).cpu())
        ):
            for batch in inputs.split(64):
                model.eval()(batch.to(plain.DEVICE))
        return torch.cat(found).numpy()[::50]

    return timed(lambda: [block(number) for number in range(5)])


def agree(ours_result: list[np.ndarray], peer_result: list[np.ndarray]) -> None:
    np.testing.assert_allclose(ours_result, peer_result, rtol=1e-3, atol=1e-5)
