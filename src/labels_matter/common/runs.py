"""A run: one model with one seed."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

# References and bounds do not depend on a seed, and are filed under this one.
NO_SEED = 0


class Run(NamedTuple):
    model: str
    seed: int


SPOSE, WORD_VECTORS = Run("spose", NO_SEED), Run("word_vectors", NO_SEED)

RunFiles = Mapping[Run, Path]
