"""Odd-one-out judgments, and the HDF5 file that carries them between steps."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import h5py
import numpy as np

from labels_matter.common.errors import InputError
from labels_matter.io.files import written_aside

FORMAT_VERSION = 1
_ARRAYS = ("triplets", "choice", "participant", "response_ms", "best_chance")
# By the column of the odd item, the order of columns that puts it last.
ODD_LAST = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]], np.int8)


@dataclass(frozen=True)
class Judgments:
    """A row per response.

    `triplets` is n × 3 indices into `items`, in screen order if `positions_known`, and `choice`
    is the column chosen as odd. `participant` holds codes, never workers' ids. `exclusions` counts
    the responses that were dropped, by reason. `best_chance` is the true probability of each
    triplet's likeliest answer, which only a simulation knows. `origin` counts an experiment's
    files in words.
    """

    items: tuple[str, ...]
    triplets: np.ndarray
    choice: np.ndarray
    participant: np.ndarray | None = None
    response_ms: np.ndarray | None = None
    source: Literal["human", "simulated"] = "human"
    positions_known: bool = False
    exclusions: Mapping[str, int] = field(default_factory=dict)
    origin: str = ""
    best_chance: np.ndarray | None = None

    def only(self, rows: np.ndarray) -> "Judgments":
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return replace(self, **{k: array[rows] for k, array in arrays.items() if array is not None})

    def renumbered(self, items: tuple[str, ...]) -> "Judgments":
        """The same responses, with their items listed in another order."""
        place = {item: index for index, item in enumerate(items)}
        places = np.array([place[item] for item in self.items], self.triplets.dtype)
        return replace(self, items=items, triplets=places[self.triplets])

    def odd_last(self) -> np.ndarray:
        """The triplets, each with the chosen item in its last column."""
        return np.take_along_axis(self.triplets, ODD_LAST[self.choice], axis=1)


def save_judgments(judgments: Judgments, path: str | Path) -> None:
    with written_aside(path) as aside, h5py.File(aside, "w", locking=False) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        file.attrs["source"] = judgments.source
        file.attrs["positions_known"] = judgments.positions_known
        file.attrs["exclusions"] = json.dumps(dict(judgments.exclusions))
        file.attrs["origin"] = judgments.origin
        file.create_dataset("items", data=list(judgments.items), dtype=h5py.string_dtype())
        for name in _ARRAYS:
            if getattr(judgments, name) is not None:
                file[name] = getattr(judgments, name)


def load_judgments(path: str | Path) -> Judgments:
    with h5py.File(path, "r", locking=False) as file:
        if "triplets" not in file or file.attrs.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{path} is not a judgments file of format {FORMAT_VERSION}.")
        return Judgments(
            items=tuple(file["items"].asstr()[()]),
            source=file.attrs["source"],
            positions_known=bool(file.attrs["positions_known"]),
            exclusions=json.loads(file.attrs["exclusions"]),
            origin=file.attrs.get("origin", ""),
            **{name: file[name][()] for name in _ARRAYS if name in file},
        )
