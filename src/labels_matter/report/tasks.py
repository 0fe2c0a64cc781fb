"""What a condition was trained to do, in words."""

from collections.abc import Callable

from labels_matter.models.objectives.objective import Objective
from labels_matter.report import words
from labels_matter.study.conditions import Condition

AUGMENTATIONS = {
    "crop": "random crops",
    "flip": "mirroring",
    "resized_crop": "resized crops",
    "colour": "colour jitter",
    "greyscale": "greying",
}


def described(condition: Condition, cite: Callable[[str], str] = lambda key: "") -> str:
    """To follow the condition's name, as in "was trained to give the basic labels"."""

    def task(one: Objective) -> str:
        parts = [one.task + (cite("chen2020") if one.kind == "contrastive" else "")]
        if one.augment:
            parts.append(
                f"on views changed by {words.listed(map(AUGMENTATIONS.__getitem__, one.augment))}"
            )
        if one.weight != 1:
            parts.append(f"with a weight of {one.weight:g}")
        return ", ".join(parts)

    stages = ("; and at the same time ".join(map(task, stage)) for stage in condition.stages)
    return f"was trained {'; and then '.join(stages)}" if condition.stages else "was not trained"
