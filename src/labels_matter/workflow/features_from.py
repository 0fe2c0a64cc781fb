"""Studies that analyse someone else's feature files, through `features_from`."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from labels_matter.common.errors import InputError
from labels_matter.common.runs import Run
from labels_matter.io.assets import Finder
from labels_matter.models.recipe import as_json
from labels_matter.study.base import Location
from labels_matter.study.conditions import Condition
from labels_matter.study.network import Pretrained
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy, folded

log = logging.getLogger(__name__)
_SHOWN = 8


def usable_part(study: Study, folder: Path, finder: Finder) -> Study:
    """The study without the parts that need weights, images or a download."""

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
        one
        for one in study.rsa
        if is_here(one.image_set or "train", [f for t in one.targets for f in t.locations])
    )
    usable = {"things_benchmark": benchmark, "rsa": rsa, "robustness": None, "experiment": None}
    usable |= {"layers": None, "snapshots": ()}
    return study.model_copy(update=usable)


def check_sent(folder: Path, needed: Mapping[Path, Run], study: Study, taxonomy: Taxonomy) -> None:
    """Refuse a folder that lacks a file, or whose files say that they are something else.

    A file with no provenance, as another program writes, is taken for what its place says.
    """
    from labels_matter.io.features import read_provenance

    if missing := [str(path.relative_to(folder)) for path in needed if not path.is_file()]:
        runs = sorted(
            {str(path.parent.relative_to(folder)) for path in folder.glob("*/seed*/*.h5")}
        )
        more = f" and {len(missing) - _SHOWN} more" if missing[_SHOWN:] else ""
        raise InputError(
            f"{folder} lacks {', '.join(missing[:_SHOWN])}{more}. Set conditions, seeds, "
            "references and judgments to match what it has: "
            f"{', '.join(runs) or 'no <model>/seed<k>/<set>.h5'}."
        )
    first: dict[Any, tuple[Path, Any]] = {}
    for path, run in needed.items():
        made = read_provenance(path)
        mistakes = chain(_other_model(run, made, study), _other_data(path, made, taxonomy))
        if mistake := next(mistakes, None):
            raise InputError(f"{path} is not what this study takes it for: {mistake}.")
        if "training" not in made:
            continue
        # Runs that a study dropped stay in its folder, so one folder can hold unlike trainings.
        facts = made["encoder"] | made["training"] | {"training images": made["training_images"]}
        facts[f"stamp as {run.model}, seed {run.seed},"] = made.get("stamp")
        for key, value in facts.items():
            other, expected = first.setdefault(key, (path, value))
            if value != expected:
                raise InputError(
                    f"{other} and {path} were not trained alike, so they cannot be compared: "
                    f"their {key} is {expected} and {value}."
                )


def _other_model(run: Run, made: Mapping[str, Any], study: Study) -> Iterator[str]:
    if "training" in made and (made["model"], made["seed"]) != run:
        yield f"it holds the features of {made['model']}, seed {made['seed']}"
    if "stages_trained" in made and run.model in {*study.conditions} & study.definitions.keys():
        stages = [list(map(as_json, stage)) for stage in study.definitions[run.model].stages]
        if _completed(made["stages_trained"]) != stages:
            yield f"it was trained on {made['stages_trained']}, and {run.model} is {stages}"
    if (chosen := made.get("chosen_on")) and chosen != study.chosen_on:
        yield (
            f"a search chose it on a share of {chosen['share']:g} of the judgments "
            f"{chosen['judgments']!r}. Give `search` the same, so that those are not scored"
        )
    if pretrained := made.get("pretrained"):
        own = study.pretrained.get(run.model)
        sent = Pretrained.model_validate(pretrained)
        if not own or (own.model, own.layer) != (sent.model, sent.layer):
            yield f"it holds the features of {sent.model} at {', '.join(sent.layer)}"


def _completed(stages: Any) -> Any:
    """Recorded stages, with the defaults of the settings that were added since."""
    with suppress(ValidationError):
        return [list(map(as_json, stage)) for stage in Condition(stages=stages).stages]
    return stages


def _other_data(path: Path, made: Mapping[str, Any], taxonomy: Taxonomy) -> Iterator[str]:
    if not ("training" in made or "pretrained" in made):
        return
    labels, images = made.get("labels"), made.get("set")
    if images is None:
        labels, images = _from_datasets(path, taxonomy)
    if images not in (None, path.stem):
        yield f"it holds the features of the {images} images"
    for level, label_of in (labels or {}).items():
        ours = dict(zip(taxonomy.basic, taxonomy.levels.get(level, ()), strict=False))
        for basic, label in label_of.items():
            if (own := ours.get(taxonomy.match(basic) or "")) and folded(own) != folded(label):
                yield f"it was trained with {basic!r} as {label!r}, and the taxonomy has {own!r}"


def _from_datasets(path: Path, taxonomy: Taxonomy) -> tuple[dict[str, dict[str, str]], str | None]:
    """The labels and the set of a file from 0.1, whose provenance has neither."""
    from labels_matter.io.features import read_features

    if path.stem not in ("train", "test"):
        return {}, None
    file = read_features(path, vectors=False)
    labels: dict[str, dict[str, str]] = {}
    if "truth" in file.extras and (file.extras["truth"].sum(axis=1) == 1).all():
        given = file.extras["classes"][file.extras["truth"].argmax(axis=1)].tolist()
        for level in taxonomy.levels:
            if len(set(given) & set(taxonomy.names(level))) > len(set(given)) / 2:
                labels[level] = dict(zip(file.basic.tolist(), given, strict=True))
    # Of the two sets, only the test images were checked for leaks.
    return labels, "test" if "leaked" in file.extras else "train"
