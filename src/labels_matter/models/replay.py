"""Replaying a training step on a GPU, where launching its small kernels takes most of the time."""

from collections.abc import Callable

import torch
from torch import Tensor

_WARM_UP_STEPS = 3


class Replayed:
    """Calls `step`, which after a few calls is recorded as a CUDA graph and then only replayed.

    Each call takes effect exactly once. A batch of another length than `batch_size` is not
    replayed, and what a replay returns is overwritten by the next.
    """

    def __init__(self, step: Callable[..., Tensor], batch_size: int) -> None:
        self._step, self._batch_size = step, batch_size
        self._stream = torch.cuda.Stream()
        self._warmed = 0
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *batch: Tensor) -> Tensor:
        if len(batch[0]) != self._batch_size or self._warmed < _WARM_UP_STEPS:
            self._warmed += len(batch[0]) == self._batch_size
            return self._directly(*batch)
        if self._graph is None:
            self._graph, self._inputs = torch.cuda.CUDAGraph(), [part.clone() for part in batch]
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._output = self._step(*self._inputs)
        for recorded, part in zip(self._inputs, batch, strict=True):
            recorded.copy_(part)
        self._graph.replay()
        return self._output

    def _directly(self, *batch: Tensor) -> Tensor:
        # The recording stream must have run the step before it can record it.
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            output = self._step(*batch)
        torch.cuda.current_stream().wait_stream(self._stream)
        return output
