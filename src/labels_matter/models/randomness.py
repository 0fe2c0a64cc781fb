"""Random streams that depend on the seed and the purpose alone.

That is what makes conditions comparable, and lets a training resume with no random state saved.
"""

import torch

from labels_matter.study.digests import digest


def generator(seed: int, *purpose: str | int) -> torch.Generator:
    return torch.Generator().manual_seed(int(digest(seed, *purpose), 16))
