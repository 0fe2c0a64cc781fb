"""What Lupyan (2005) claims, each claim as a number that one corpus gives."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from labels_matter.simulation.experiment import METRICS, VARIABILITY, Outcome
from labels_matter.simulation.paper import ACCURACY
from labels_matter.simulation.stimuli import ITEMS

Expected = Literal["above zero", "below zero", "no effect", "near perfect"]
When = Literal["last epoch", "mean over training", "every checkpoint"]
_REBUILT, _PROTOTYPE, _HIDDEN = "reconstruction_error", "prototype_error", "hidden_separation"
_METRICS = {
    "accuracy": "accuracy",
    _REBUILT: "reconstruction error",
    _PROTOTYPE: "error to the prototype",
    _HIDDEN: "share of hidden variance between categories",
}
# What the paper says that labels do to each metric, in words and as a sign.
_EFFECTS: dict[str, tuple[str, Expected]] = {
    "accuracy": ("raise accuracy", "above zero"),
    _REBUILT: ("worsen reconstruction", "above zero"),
    _PROTOTYPE: ("bring outputs nearer the prototype", "below zero"),
    _HIDDEN: ("make the hidden layer more categorical", "above zero"),
}
_TIMES = {"mean over training": "Over training", "every checkpoint": "At every point of training"}


class Means:
    """The mean of each condition's networks, as corpora × checkpoints."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._means = [outcome.scores.mean(axis=2) for outcome in outcomes]

    def level(
        self, variability: str, labelled: bool, metric: str = "accuracy", items: str = "trained"
    ) -> np.ndarray:
        means = self._means[VARIABILITY.index(variability)]
        return means[:, int(labelled), :, ITEMS.index(items), METRICS.index(metric)]

    def both(self, variability: str, *of: str) -> np.ndarray:
        return (self.level(variability, True, *of) + self.level(variability, False, *of)) / 2

    def gain(self, variability: str, *of: str) -> np.ndarray:
        return self.level(variability, True, *of) - self.level(variability, False, *of)


class Claim(NamedTuple):
    """`value` gives the number that is judged, and `measure` says what that is."""

    statement: str
    paper_figure: str
    expected: Expected
    measure: str
    value: Callable[[Means], np.ndarray]
    when: When = "last epoch"
    paper_value: float | None = None


def _effect(
    variability: str,
    figure: str,
    metric: str = "accuracy",
    items: str = "trained",
    when: When = "last epoch",
    absent: bool = False,
) -> Claim:
    """That labels have their effect on the metric or, if it is `absent`, that they have none."""
    effect, expected = _EFFECTS[metric]
    if absent:
        effect, expected = f"do not change {_METRICS[metric]}", "no effect"
    subject = f"{_TIMES[when]}, labels" if when in _TIMES else "Labels"
    return Claim(
        f"{subject} {effect} for {items} {variability}-variability items",
        figure,
        expected,
        f"{_METRICS[metric]}, labelled minus unlabelled",
        lambda m: m.gain(variability, metric, items),
        when,
    )


def _printed_gain(items: str, figure: str) -> Claim:
    """The gain in accuracy at high variability, whose size the paper gives too."""
    size = ACCURACY["labelled", "high", items][0] - ACCURACY["unlabelled", "high", items][0]
    return _effect("high", figure, items=items)._replace(paper_value=size)


def _interaction(figure: str, metric: str = "accuracy", items: str = "trained") -> Claim:
    effect, expected = _EFFECTS[metric]
    return Claim(
        f"For {items} items, labels {effect} by more where variability is high",
        figure,
        expected,
        f"{_METRICS[metric]}, labelled minus unlabelled, high minus low variability",
        lambda m: m.gain("high", metric, items) - m.gain("low", metric, items),
    )


def _near_perfect(variability: str, labelled: bool) -> Claim:
    figure, labels = "very close to 100%", "With labels" if labelled else "Without labels"
    statement = f"{labels}, accuracy on {variability}-variability categories is {figure}"
    return Claim(
        statement, figure, "near perfect", "accuracy", lambda m: m.level(variability, labelled)
    )


_BOTH_CORPORA = "F(1,78) = 224.38, for both corpora together"
CLAIMS = {
    "low_no_gain": _effect("low", "t(38) = 1.16", absent=True),
    "high_gain": _printed_gain("trained", "55.6% to about 100%; t(38) = 22.57"),
    "gain_interaction": _interaction("F(3,76) = 487.18"),
    "low_near_perfect": _near_perfect("low", labelled=False),
    "high_labelled_near_perfect": _near_perfect("high", labelled=True),
    "novel_harder": Claim(
        "Accuracy is lower on novel items than on trained ones",
        "lower overall",
        "below zero",
        "accuracy, novel minus trained items, mean of the four conditions",
        lambda m: np.mean([m.both(v, "accuracy", "novel") - m.both(v) for v in VARIABILITY], 0),
    ),
    "novel_low_no_gain": _effect("low", "t(38) = 0.6", items="novel", absent=True),
    "novel_high_gain": _printed_gain("novel", "37.20% to 54.75%; t(38) = 7.06"),
    "novel_gain_interaction": _interaction("F(3,76) = 368.27", items="novel"),
    "low_no_gain_ever": _effect("low", "t(24) = 0.65", when="every checkpoint", absent=True),
    "high_gain_throughout": _effect("high", "t(24) = 7.30", when="mean over training"),
    "novel_high_gain_throughout": _effect(
        "high", "t(24) = 8.03", items="novel", when="mean over training"
    ),
    "high_harder_to_reconstruct": Claim(
        "High-variability items are harder to reconstruct",
        "F(1,78) = 553.24",
        "above zero",
        "reconstruction error, high minus low variability",
        lambda m: m.both("high", _REBUILT) - m.both("low", _REBUILT),
    ),
    "low_no_cost": _effect("low", "t(38) = −0.15", _REBUILT, absent=True)._replace(
        measure="reconstruction error, labelled minus unlabelled, as a share of unlabelled",
        value=lambda m: m.gain("low", _REBUILT) / m.level("low", False, _REBUILT),
    ),
    "high_cost": _effect("high", "t(38) = 14", _REBUILT),
    "cost_interaction": _interaction("F(3,76) = 550", _REBUILT),
    "low_nearer_prototype": _effect("low", _BOTH_CORPORA, _PROTOTYPE),
    "high_nearer_prototype": _effect("high", _BOTH_CORPORA, _PROTOTYPE),
    "prototype_interaction": _interaction("F(3,76) = 2087", _PROTOTYPE),
    "low_hidden_more_categorical": _effect("low", "Figure 4", _HIDDEN),
    "high_hidden_more_categorical": _effect("high", "Figure 4", _HIDDEN),
}
