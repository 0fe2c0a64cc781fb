"""Batches of uint8 images, cropped and mirrored in bulk."""

import warnings
from collections.abc import Collection, Iterator

import numpy as np
import torch
from torch import Tensor

from labels_matter.models.randomness import generator

# Evaluation is quickest on a CPU while a batch's first maps stay in its cache.
_CPU_BATCH_PIXELS = 16 * 56 * 56
_GPU_BATCH_PIXELS = 64 * 224 * 224


class ImageBatches:
    """Some rows of an image store. Batches come with their positions among those rows."""

    def __init__(
        self, pixels: np.ndarray, rows: np.ndarray, size: int, device: torch.device
    ) -> None:
        with warnings.catch_warnings(action="ignore"):  # PyTorch warns of a read-only array.
            store = torch.from_numpy(pixels)
        self.size, self.device = size, device
        self._rows = torch.as_tensor(rows, dtype=torch.int64)
        self._store = store
        self._margin = store.shape[1] - size
        # Images that do not fit on a GPU stay mapped from disk, so any size of store trains.
        if device.type == "cuda" and len(rows) * pixels[0].nbytes < _free_bytes(device) / 2:
            self._store = torch.empty(
                (len(rows), *store.shape[1:]), dtype=torch.uint8, device=device
            )
            for part in torch.arange(len(rows)).split(1024):
                self._store[part] = store[self._rows[part]].to(device)
            self._rows = torch.arange(len(rows), device=device)

    def __len__(self) -> int:
        return len(self._rows)

    def in_order(self) -> Iterator[tuple[slice, Tensor]]:
        """Every image's central crop."""
        step = evaluation_batch(self.size, self.device)
        centre = slice(self._margin // 2, self._margin // 2 + self.size)
        for start in range(0, len(self), step):
            part = slice(start, start + step)
            whole = self._store.index_select(0, self._rows[part])
            yield part, whole[:, centre, centre].to(self.device)

    def epoch(
        self, seed: int, epoch: int, batch_size: int, augment: Collection[str]
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """One pass in random order. It depends on these arguments alone, not on the condition."""
        draws, count = generator(seed, "batches", epoch), len(self)
        order = torch.randperm(count, generator=draws)
        corners = torch.randint(self._margin + 1, (2, count), generator=draws)
        mirrored = torch.rand(count, generator=draws) < 0.5
        if "crop" not in augment:
            corners.fill_(self._margin // 2)
        held = self._store.device
        rows, corners = self._rows[order.to(held)], corners.to(held)
        order, mirrored = order.to(self.device), mirrored.to(self.device)
        # This views every crop by image, top and left. Each of its rows is whole in memory.
        crops = self._store.flatten(2).unfold(1, self.size, 1).unfold(2, 3 * self.size, 3)
        # A last batch of one image is left out, since normalising or comparing needs two.
        has_lone_last = count > 1 and count % batch_size == 1
        for start in range(0, count - has_lone_last, batch_size):
            part = slice(start, start + batch_size)
            batch = crops[rows[part], corners[0, part], corners[1, part]].to(self.device)
            batch = batch.reshape(-1, self.size, self.size, 3)
            if "flip" in augment:
                batch = torch.where(mirrored[part, None, None, None], batch.flip(2), batch)
            yield order[part], batch

    def statistics(self) -> tuple[Tensor, Tensor]:
        """The mean of red, green and blue, and the standard deviation about those means."""
        sums = torch.zeros(2, 3 * self.size, dtype=torch.float64, device=self.device)
        for _, batch in self.in_order():
            rows = batch.reshape(-1, 3 * self.size).float()
            sums += torch.stack((rows.sum(0), rows.square_().sum(0)))
        mean, square = sums.view(2, -1, 3).sum(1) / (len(self) * self.size**2)
        return mean.float(), (square - mean**2).mean().clamp(min=1).sqrt().float()


def evaluation_batch(size: int, device: torch.device) -> int:
    pixels = _GPU_BATCH_PIXELS if device.type == "cuda" else _CPU_BATCH_PIXELS
    return min(max(pixels // size**2, 2), 1024)


def _free_bytes(device: torch.device) -> int:
    return torch.cuda.mem_get_info(device)[0]
