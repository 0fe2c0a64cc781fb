"""Matrices in the files of NumPy, MATLAB, rsatoolbox and Meadows."""

import json
import logging
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from labels_matter.behaviour.dissimilarities import Matrices, mean_of_present, refuse_too_many
from labels_matter.behaviour.headers import is_usual, refuse_conditions
from labels_matter.common.errors import InputError
from labels_matter.io.arrays import chosen_array, item_names, read_arrays
from labels_matter.io.matlab import item_ids
from labels_matter.io.spreadsheets import tidy
from labels_matter.io.text import open_text
from labels_matter.study.rsa import MatrixReading

log = logging.getLogger(__name__)
_SAYS_SIMILAR = re.compile(r"(?<!dis)(?<!dis[ _-])similarit|(?<![a-z])(sims?|rsms?)(?![a-z])")


def from_arrays(path: Path, settings: MatrixReading, count: int | None) -> list[Matrices]:
    """`count` is the number of items that is expected of an array without ids."""
    arrays = read_arrays(path)
    if people := [name for name in arrays if name.startswith("rdmutv") and not settings.variable]:
        return _from_meadows_matlab(path, arrays, people)
    name = chosen_array(path, arrays, settings.variable)
    array = np.squeeze(arrays[name])
    refuse_too_many(path, array.size)
    lists = [ids for ids in item_names(arrays) if _layouts(array, len(ids))]
    ids = lists[0] if len(lists) == 1 else None
    if name.endswith(".RDM") and array.ndim > 1 and array.shape[-1] == array.shape[-2]:
        # The struct array of rsatoolbox for MATLAB: people, and perhaps their scans.
        size = array.shape[-1]
        scans = array.reshape(len(array) if array.ndim > 2 else 1, -1, size, size)
        return [Matrices(ids or (None if count else item_ids(size)), mean_of_present(scans, 1))]
    if not (ids or count):
        raise unnamed(path)
    rdms = _stack(path, array, len(ids) if ids else count or 0)
    if not settings.values and _SAYS_SIMILAR.search(f"{path.stem} {name}".lower()):
        raise InputError(
            f"By its name, {path} may hold similarities. Set values to similarities or to "
            "dissimilarities."
        )
    return [Matrices(ids, rdms)]


def unnamed(path: Path) -> InputError:
    return InputError(
        f"{path} does not name its items. List their ids in its order, one on each line, and give "
        "that file as the target's items, or to `score` as --items."
    )


def square(condensed: np.ndarray, size: int) -> np.ndarray:
    """People × size × size, from each person's upper triangle, row by row."""
    rdms = np.full((len(condensed), size, size), np.nan)
    rdms[:, ~np.tri(size, dtype=bool)] = condensed
    return rdms


def _layouts(array: np.ndarray, size: int) -> list[np.ndarray]:
    """The array with the people first, in each way that its shape allows."""
    shapes = (size, size), (math.comb(size, 2),)
    if array.shape in shapes:
        return [array[None]]
    turned = (array, np.moveaxis(array, -1, 0)) if array.ndim > 1 else ()
    return [one for one in turned if one.shape[1:] in shapes]


def _stack(path: Path, array: np.ndarray, size: int) -> np.ndarray:
    layouts = _layouts(array, size)
    if not layouts:
        raise InputError(
            f"{path} has the shape {array.shape}, which does not fit {size} items. They need a "
            f"{size} × {size} matrix or a list of {math.comb(size, 2)} pairs, or a stack of either."
        )
    if len(layouts) > 1 and array.ndim == 3:
        layouts = [one for one in layouts if np.allclose(one, one.mT, equal_nan=True)]
    if len(layouts) != 1:
        raise InputError(
            f"{path}: its shape, {array.shape}, does not tell the people from the items. Save "
            "whole symmetric matrices, as people × items × items."
        )
    stack = np.array(layouts[0], float)
    if stack.ndim == 3:
        return stack
    if (
        array.shape[1:] in ((3,), (4,))
        and (array[:, :2] % 1 == 0).all()
        and all(np.diff(array)[:, 0])
    ):
        raise InputError(
            f"{path}: the first columns look like the numbers of items, and not like people's "
            "ratings. Save pairs or triplets as a table with a header, or people × pairs."
        )
    return square(stack, size)


def _condensed(path: Path, ids: Sequence[str], values: Any) -> Matrices:
    pairs = np.atleast_2d(np.asarray(values, float))
    if pairs.shape[1:] != (math.comb(len(ids), 2),):
        raise InputError(f"{path}: its {pairs.shape[-1]} values do not fit its {len(ids)} items.")
    return Matrices(tuple(map(tidy, ids)), square(pairs, len(ids)))


def _from_meadows_matlab(
    path: Path, arrays: Mapping[str, np.ndarray], people: Sequence[str]
) -> list[Matrices]:
    """`rdmutv` and `stimuli`, each followed by the participant's name where there are several."""
    parts = []
    for name in people:
        stimuli = name.replace("rdmutv", "stimuli", 1)
        if stimuli not in arrays:
            raise InputError(f"{path} has Meadows' {name}, but not its {stimuli}.")
        if _took_part(path, name, arrays[name].size > 0):
            ids = arrays[stimuli].ravel().astype(str).tolist()
            parts.append(_condensed(path, ids, arrays[name].ravel()))
    return parts


def from_meadows_json(path: Path, settings: MatrixReading) -> list[Matrices]:
    """One task, one participant's `tasks`, or every participant's under their names."""
    try:
        with open_text(path) as file:
            tree = json.load(file)
        sessions = {"": tree} if "tasks" in tree or "task" in tree else tree
        tasks = [
            (person, task)
            for person, session in sessions.items()
            for task in session.get("tasks", [session])
            if task["task"].get("task_type") == "multiarrange"
        ]
        names = sorted({task["task"]["name"] for _, task in tasks})
        meant = [name for name in names if settings.variable in (None, name)]
        if len(meant) != 1:
            raise InputError(
                f"{path} has the arrangement tasks {', '.join(names)}. Name one as the variable."
                if names
                else f"{path} has no multiple arrangement task."
            )
        return [
            _condensed(path, [stimulus["name"] for stimulus in task["stimuli"]], task["rdm"])
            for person, task in tasks
            if task["task"]["name"] in meant
            and _took_part(path, person, task.get("status", "finished") == "finished")
        ]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not laid out as Meadows' JSON is ({error!r}).") from error


def _took_part(path: Path, person: str, finished: bool) -> bool:
    """A preview is the experimenter's own run."""
    if not finished or "preview" in person:
        log.warning("%s: leaving out %s.", path, "a preview" if finished else "an unfinished task")
    return finished and "preview" not in person


def is_rsatoolbox(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with h5py.File(path, "r", locking=False) as file:
        return {"dissimilarities", "pattern_descriptors", "rdm_descriptors"} <= set(file)


def from_rsatoolbox(path: Path, settings: MatrixReading) -> Matrices:
    """What `RDMs.save` writes. Each RDM is a person's, unless a descriptor names the people."""
    if not is_rsatoolbox(path):
        raise InputError(f"{path} is not a file that rsatoolbox's RDMs.save wrote.")
    with h5py.File(path, "r", locking=False) as file:
        refuse_too_many(path, file["dissimilarities"].size)
        values = file["dissimilarities"][()]
        of_items, of_rdms = (_descriptors(file[f"{n}_descriptors"]) for n in ("pattern", "rdm"))
    names = [name for name, ids in of_items.items() if len(set(ids)) == len(ids)]
    meant = [name for name in names if name != "index"] or names
    if settings.variable:
        meant = [name for name in names if name == settings.variable]
    if len(meant) != 1:
        raise InputError(
            f"{path}: the items could be named by {' or '.join(names) or 'no descriptor'}. Give "
            "one pattern descriptor, with an id for each item, as the variable."
        )
    found = _condensed(path, of_items[meant[0]], values)
    stated = settings.participant_column
    if stated and stated not in of_rdms:
        raise InputError(f"{path} has no RDM descriptor {stated!r}. It has {', '.join(of_rdms)}.")
    refuse_conditions(path, {name: texts for name, texts in of_rdms.items() if name != stated})
    person = stated or next((name for name in of_rdms if is_usual(name, "participant")), None)
    if not person:
        return found
    who = np.array(of_rdms[person])
    means = [mean_of_present(found.rdms[who == one], 0) for one in dict.fromkeys(who)]
    return found._replace(rdms=np.array(means))


def _descriptors(group: h5py.Group) -> dict[str, list[str]]:
    """A list is a dataset there, and a tuple of texts an attribute."""
    stored = {name: one for name, one in group.items() if isinstance(one, h5py.Dataset)}
    return {
        name: [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]
        for name, values in {**stored, **group.attrs}.items()
        if len(getattr(values, "shape", None) or ()) == 1
    }
