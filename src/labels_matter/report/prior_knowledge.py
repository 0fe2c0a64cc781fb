"""Cautions about what a model knew before the study: from pretraining, or from its labels."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from labels_matter.report import words
from labels_matter.report.results import Results
from labels_matter.study.study import Study

ENCODER = ""


def pretraining(study: Study, trials: Mapping[str, Path], categories: int) -> Iterator[str]:
    """`trials` has what was found of each pretrained reference, and of the `ENCODER`."""
    for name, path in trials.items():
        found = json.loads(path.read_bytes())
        subject = study.titles.get(name, f"Each condition's network ({study.encoder.title})")
        seen = ["this study's pictures come from there"] * study.images.trains_on_imagenet
        if count := len(found["categories"]):
            seen.append(f"{count} of the {categories} categories are among its classes")
        if not found["imagenet"]:
            yield (
                f"{subject} was pretrained on data that could not be checked, and may have seen "
                "this study's pictures or labels."
            )
        elif seen:
            naive = "none of them is" if name == ENCODER else "it is not"
            yield (
                f"{subject} was pretrained on ImageNet, and {words.listed(seen)}. So {naive} new "
                "to these pictures or labels."
            )


def circularity(results: Results, models: Sequence[str]) -> Iterator[str]:
    if models:
        yield (
            f"{words.listed(map(results.title, models))}: these labels come from SPoSE, or were "
            "chosen among some that do, and SPoSE was fitted to THINGS' triplets. To score them on "
            "the trained categories would hand back what they were taught. So of THINGS' triplets "
            "only those with no trained category count, and no observers simulated from SPoSE."
        )
