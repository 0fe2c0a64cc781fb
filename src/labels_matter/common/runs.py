"""A run: one model with one seed."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

# References and bounds do not depend on a seed, and are filed under this one.
NO_SEED = 0


class Run(NamedTuple):
    model: str
    seed: int


RunFiles = Mapping[Run, Path]
