"""An encoder and an objective from outside the package, with dropout and random views."""

from typing import Literal

from labels_matter.models.encoders.encoder import Encoder
from labels_matter.models.objectives.objective import Objective


class Dense(Encoder):
    """One hidden layer on the pixels."""

    kind: Literal["dense"] = "dense"
    units: int = 64

    def module(self, size):
        from torch import nn

        return nn.Sequential(nn.Linear(3 * size**2, self.units), nn.ReLU(), nn.Dropout(0.1))

    def width(self):
        return self.units

    def layers(self):
        return {"hidden": "1"}

    def prepare(self, module, images):
        return images.flatten(1) / 255 - 0.5


class Twins(Objective):
    """Match two views of each image, which have lost different pixels."""

    kind: Literal["twins"] = "twins"

    def views(self, images):
        import torch

        both = torch.cat((images, images))
        return both * (torch.rand(both.shape, device=both.device) > 0.2)

    def head(self, encoder, size, targets):
        from torch import nn

        return nn.Linear(encoder.width(), 16)

    def loss(self, head, output, inputs, category):
        import torch
        import torch.nn.functional as F

        first, second = F.normalize(output).chunk(2)
        return F.cross_entropy(10 * first @ second.T, torch.arange(len(first), device=first.device))
