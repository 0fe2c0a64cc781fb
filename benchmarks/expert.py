"""An epoch as an expert writes it: tensors in memory, channels-last, bfloat16 and fused Adam."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from benchmarks.plain import DEVICE, Loss
from labels_matter.models.hardware import has_bfloat16


def epochs(
    model: nn.Module,
    sets: list[tuple[Tensor, Tensor]],
    prepare: Callable[[Tensor], Tensor],
    loss_of: Loss,
) -> Callable[[], float]:
    """`sets` are the uint8 training and validation images, each with their categories."""
    model = model.to(DEVICE, memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.001, fused=True)
    sets, reduced = [(x.to(DEVICE), y.to(DEVICE)) for x, y in sets], has_bfloat16(DEVICE)

    def once(images: Tensor, category: Tensor, learns: bool) -> float:
        model.train(learns)
        total = torch.zeros((), device=DEVICE)
        for rows in torch.randperm(len(images), device=DEVICE).split(64):
            inputs = prepare(images[rows])
            with torch.set_grad_enabled(learns):
                with torch.autocast(DEVICE.type, torch.bfloat16, reduced):
                    output = model(inputs)
                loss = loss_of(output.float(), inputs, category[rows])
            if learns:
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            total += loss.detach() * len(rows)
        return total.item() / len(images)

    return lambda: [once(*sets[0], learns=True), once(*sets[1], learns=False)][0]
