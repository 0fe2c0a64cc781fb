"""Random streams that depend on the seed and the purpose alone.

That is what makes conditions comparable, and lets a training resume with no random state saved.
"""

import hashlib
import json

import torch


def _number(*values: str | int) -> int:
    return int(hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16], 16)


def generator(seed: int, *purpose: str | int) -> torch.Generator:
    return torch.Generator().manual_seed(_number(seed, *purpose))


def seed_torch(seed: int, *purpose: str | int) -> None:
    """Seed the draws that take no generator, such as dropout's."""
    torch.manual_seed(_number(seed, *purpose))
