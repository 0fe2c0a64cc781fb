"""Studies that analyse someone else's feature files, through `features_from`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from labels_matter.common.errors import InputError
from labels_matter.io.assets import Finder
from labels_matter.study.base import Location
from labels_matter.study.study import Study

log = logging.getLogger(__name__)
_SHOWN = 8


def usable_with_borrowed(study: Study, finder: Finder) -> Study:
    """The study without the parts that need weights, pictures or a download."""
    assert study.features_from
    folder = study.features_from

    def is_here(images: str, files: Sequence[Location]) -> bool:
        sent = any(folder.glob(f"*/seed*/{images}.h5"))
        if sent and all(not file.is_address or finder.local(file) for file in files):
            return True
        lacking = "its human data is not in data_dir" if sent else f"there is no {images}.h5"
        log.warning("features_from: leaving out %s, as %s.", images, lacking)
        return False

    benchmark = study.things_benchmark
    if benchmark and not is_here("things", [benchmark.judgments.file, study.things_concepts]):
        benchmark = None
    rsa = tuple(
        one for one in study.rsa if is_here(one.name, [f for t in one.targets for f in t.files])
    )
    usable = {"things_benchmark": benchmark, "rsa": rsa, "robustness": None, "experiment": None}
    return study.model_copy(update=usable)


def check_borrowed(study: Study, needed: Sequence[Path], finder: Finder) -> dict[Path, str]:
    """Refuse a folder that lacks a file or mixes trainings. Return each file's fingerprint."""
    assert study.features_from
    folder = study.features_from
    missing = [
        str(path.relative_to(folder)) for path in dict.fromkeys(needed) if not path.is_file()
    ]
    if missing:
        runs = sorted(
            {str(path.parent.relative_to(folder)) for path in folder.glob("*/seed*/*.h5")}
        )
        more = f" and {len(missing) - _SHOWN} more" if missing[_SHOWN:] else ""
        raise InputError(
            f"{folder} lacks {', '.join(missing[:_SHOWN])}{more}. Set conditions, seeds, "
            "references and judgments to match what it has: "
            f"{', '.join(runs) or 'no <model>/seed<k>/<set>.h5'}."
        )
    _check_alike(needed)
    return {path: finder.fingerprint({"": path}) for path in needed}


def _check_alike(files: Sequence[Path]) -> None:
    """Runs that a study dropped stay in its folder, so one folder can hold unlike trainings."""
    from labels_matter.io.features import read_provenance

    first: dict[str, tuple[Path, Any]] = {}
    for path in files:
        made = read_provenance(path)
        if "training" not in made:
            continue
        facts = made["encoder"] | made["training"] | {"training images": made["training_images"]}
        for key, value in facts.items():
            other, expected = first.setdefault(key, (path, value))
            if value != expected:
                raise InputError(
                    f"{other} and {path} were not trained alike, so they cannot be compared: "
                    f"their {key} is {expected} and {value}."
                )
