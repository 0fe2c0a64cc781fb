"""What Lupyan (2005) claims, each claim as a number that one corpus gives."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from labels_matter.simulation.experiment import METRICS, VARIABILITY, Outcome
from labels_matter.simulation.paper import ACCURACY
from labels_matter.simulation.stimuli import ITEMS

Expected = Literal["above zero", "below zero", "no effect", "near perfect"]
_REBUILT, _PROTOTYPE = "reconstruction_error", "prototype_error"
_METRICS = {
    "accuracy": "accuracy",
    _REBUILT: "reconstruction error",
    _PROTOTYPE: "error to the prototype",
    "hidden_separation": "share of hidden variance between categories",
}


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


class Quantity(NamedTuple):
    description: str
    value: Callable[[Means], np.ndarray]


class Claim(NamedTuple):
    statement: str
    paper_figure: str
    expected: Expected
    quantity: Quantity
    when: Literal["last epoch", "mean over training", "every checkpoint"] = "last epoch"
    paper_value: float | None = None


def _gain(variability: str, metric: str = "accuracy", items: str = "trained") -> Quantity:
    description = f"{_METRICS[metric]}, labelled minus unlabelled"
    return Quantity(description, lambda m: m.gain(variability, metric, items))


def _interaction(metric: str = "accuracy", items: str = "trained") -> Quantity:
    return Quantity(
        f"{_METRICS[metric]}, labelled minus unlabelled, high minus low variability",
        lambda m: m.gain("high", metric, items) - m.gain("low", metric, items),
    )


def _printed_gain(items: str) -> float:
    return ACCURACY["labelled", "high", items][0] - ACCURACY["unlabelled", "high", items][0]


CLAIMS = {
    "low_no_gain": Claim(
        "Labels do not change accuracy on low-variability categories",
        "t(38) = 1.16",
        "no effect",
        _gain("low"),
    ),
    "high_gain": Claim(
        "Labels raise accuracy on high-variability categories",
        "55.6% to about 100%; t(38) = 22.57",
        "above zero",
        _gain("high"),
        paper_value=_printed_gain("trained"),
    ),
    "gain_interaction": Claim(
        "Labels raise accuracy more where variability is high",
        "F(3,76) = 487.18",
        "above zero",
        _interaction(),
    ),
    "low_near_perfect": Claim(
        "Without labels, accuracy on low-variability categories is very close to 100%",
        "very close to 100%",
        "near perfect",
        Quantity("accuracy", lambda m: m.level("low", False)),
    ),
    "high_labelled_near_perfect": Claim(
        "With labels, accuracy on high-variability categories is very close to 100%",
        "very close to 100%",
        "near perfect",
        Quantity("accuracy", lambda m: m.level("high", True)),
    ),
    "novel_harder": Claim(
        "Accuracy is lower on novel items than on trained ones",
        "lower overall",
        "below zero",
        Quantity(
            "accuracy, novel minus trained items, mean of the four conditions",
            lambda m: np.mean([m.both(v, "accuracy", "novel") - m.both(v) for v in VARIABILITY], 0),
        ),
    ),
    "novel_low_no_gain": Claim(
        "Labels do not change accuracy on novel low-variability items",
        "t(38) = 0.6",
        "no effect",
        _gain("low", "accuracy", "novel"),
    ),
    "novel_high_gain": Claim(
        "Labels raise accuracy on novel high-variability items",
        "37.20% to 54.75%; t(38) = 7.06",
        "above zero",
        _gain("high", "accuracy", "novel"),
        paper_value=_printed_gain("novel"),
    ),
    "novel_gain_interaction": Claim(
        "On novel items too, labels raise accuracy more where variability is high",
        "F(3,76) = 368.27",
        "above zero",
        _interaction("accuracy", "novel"),
    ),
    "low_no_gain_ever": Claim(
        "At no point of training do labels change accuracy on low-variability categories",
        "t(24) = 0.65",
        "no effect",
        _gain("low"),
        "every checkpoint",
    ),
    "high_gain_throughout": Claim(
        "Over training, labels raise accuracy on high-variability categories",
        "t(24) = 7.30",
        "above zero",
        _gain("high"),
        "mean over training",
    ),
    "novel_high_gain_throughout": Claim(
        "Over training, labels raise accuracy on novel high-variability items",
        "t(24) = 8.03",
        "above zero",
        _gain("high", "accuracy", "novel"),
        "mean over training",
    ),
    "high_harder_to_reconstruct": Claim(
        "High-variability items are harder to reconstruct",
        "F(1,78) = 553.24",
        "above zero",
        Quantity(
            "reconstruction error, high minus low variability",
            lambda m: m.both("high", _REBUILT) - m.both("low", _REBUILT),
        ),
    ),
    "low_no_cost": Claim(
        "Labels do not change the reconstruction of low-variability items",
        "t(38) = −0.15",
        "no effect",
        Quantity(
            "reconstruction error, labelled minus unlabelled, as a share of unlabelled",
            lambda m: m.gain("low", _REBUILT) / m.level("low", False, _REBUILT),
        ),
    ),
    "high_cost": Claim(
        "Labels worsen the reconstruction of high-variability items",
        "t(38) = 14",
        "above zero",
        _gain("high", _REBUILT),
    ),
    "cost_interaction": Claim(
        "Labels cost more reconstruction where variability is high",
        "F(3,76) = 550",
        "above zero",
        _interaction(_REBUILT),
    ),
    **{
        f"{variability}_nearer_prototype": Claim(
            f"Labels bring outputs nearer the prototype at {variability} variability",
            "F(1,78) = 224.38, for both corpora together",
            "below zero",
            _gain(variability, _PROTOTYPE),
        )
        for variability in VARIABILITY
    },
    "prototype_interaction": Claim(
        "Labels bring outputs nearer the prototype by more where variability is high",
        "F(3,76) = 2087",
        "below zero",
        _interaction(_PROTOTYPE),
    ),
    **{
        f"{variability}_hidden_more_categorical": Claim(
            f"Labels make the hidden layer more categorical at {variability} variability",
            "Figure 4",
            "above zero",
            _gain(variability, "hidden_separation"),
        )
        for variability in VARIABILITY
    },
}
