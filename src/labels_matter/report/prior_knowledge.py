"""Cautions about what a model knew before the study: from pretraining, or from its labels."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from labels_matter.report import words
from labels_matter.report.results import Results
from labels_matter.study.study import Study


def pretraining(study: Study, trials: Mapping[str, Path], categories: int) -> Iterator[str]:
    """`trials` has what was found of each pretrained reference and, under no name, the encoder."""
    for name, path in trials.items():
        found = json.loads(path.read_bytes())
        subject = study.titles.get(name, f"Each condition's network ({study.encoder.title})")
        seen = ["this study's pictures come from there"] * study.images.trains_on_imagenet
        if count := len(found["categories"]):
            seen.append(f"{count} of the {categories} categories are among its classes")
        if found["imagenet"] and seen:
            yield f"{subject} was pretrained on ImageNet, and {words.listed(seen)}."
        else:
            yield f"{subject} was pretrained, and may have seen this study's pictures or labels."


def circularity(results: Results, models: Sequence[str]) -> Iterator[str]:
    if models:
        named = words.listed(f"“{results.title(model)}”" for model in models)
        yield (
            f"The labels of {named} came from SPoSE, or were chosen among some that did. SPoSE was "
            "fitted to THINGS' triplets, so a score on the trained categories would hand back "
            "what was taught. Such labels were scored only on THINGS' triplets with no trained "
            "category, and not on observers simulated from SPoSE."
        )
