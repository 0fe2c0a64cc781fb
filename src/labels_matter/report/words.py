"""What the tables' codes are called where people read them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from labels_matter.common import representations as codes
from labels_matter.common.plurals import counted as counted

PAPER_REPRESENTATIONS = {
    codes.TRAINING_PROTOTYPES: "Training prototypes",
    codes.TEST_PROTOTYPES: "Test prototypes",
    codes.SINGLE_EXEMPLARS: "Single exemplars",
}
REPRESENTATIONS = {
    **PAPER_REPRESENTATIONS,
    codes.TRAINING_PROTOTYPES_FEW: "Training prototypes of few images",
    codes.TRAINING_PROTOTYPES_ONE: "Training prototypes of one image",
}
MEANINGS = {
    codes.TRAINING_PROTOTYPES: "the mean of its training images",
    codes.TEST_PROTOTYPES: "the mean of its test images",
    codes.SINGLE_EXEMPLARS: "one test image: its exemplar or, if the taxonomy names none, each of "
    "several seeded draws, whose scores are averaged",
    codes.TRAINING_PROTOTYPES_FEW: "the mean of as many training images as it has test images, in "
    "seeded draws whose scores are averaged",
    codes.TRAINING_PROTOTYPES_ONE: "one training image, in seeded draws whose scores are averaged",
}
FITTED = {codes.SPOSE_FITTED: "SPoSE fitted here, out of fold"}
OF_CONCEPTS = {
    codes.CONCEPT_PROTOTYPES: "Concept means",
    codes.REFERENCE_IMAGES: "Reference images",
}
READOUTS = {codes.CENTRED: "centred features", codes.LEARNED: "the learned readout"}
READOUTS_NOTE = (
    "Centred features have the mean over the items taken off. The learned readout is a linear "
    "transform fitted to the judgments, and is scored only on triplets of items that its fit "
    "never saw."
)
BOUNDS = {
    codes.NOISE_CEILING: "Noise ceiling",
    codes.BAYES_BOUND: "Bayes bound",
    codes.CEILING_UPPER: "Upper noise ceiling",
    codes.CEILING_LOWER: "Lower noise ceiling",
    codes.ODD_GROUP: "Odd group out",
    codes.NULL_BOUND: "Null bound",
}
BOUND_NOTES = {
    codes.NOISE_CEILING: "The noise ceiling is what the best predictions could score: exact where "
    "the study drew the choices itself, and otherwise the Bayes bound, if the lower one is near "
    "it.",
    codes.BAYES_BOUND: "The Bayes bound picks each repeated triplet's most frequent answer. It is "
    "fitted to the answers that it scores, so it lies above the true ceiling.",
    codes.CEILING_LOWER: "The lower ceiling predicts each answer from the others to its triplet.",
    codes.ODD_GROUP: "Odd group out picks the item whose group stands alone.",
    codes.NULL_BOUND: "The null bound picks the most frequent screen position, or is 1/3 where "
    "positions are unknown.",
}
AXES = {"triplets": "Share of choices predicted", "rsa": "Correlation", "clustering": "Ratio"}
SPOSE_WAS_FITTED = (
    "SPoSE was fitted to THINGS' triplets, so it is no independent prediction of them."
)
SPLITS = {
    "1": "1 group",
    "2": "2 groups",
    "3": "3 groups",
    "macro_mean": "Macro mean",
    "sample_mean": "Sample mean",
    "all": "All triplets",
    "unseen": "New concepts only",
}
TARGETS = {"behaviour_92": "people's arrangements", "it_92": "human IT cortex"}
_NOT_HUMAN = {"animal": "animal data", "simulated": "simulated", "other": "not human"}
CORRELATIONS = {"spearman": "Spearman's correlation", "pearson": "Pearson's correlation"}


class Judges(NamedTuple):
    name: str
    source: str
    generator: str | None  # The reference that made them, and so does not compete on them.

    @property
    def simulated(self) -> bool:
        return self.source == "simulated"

    @property
    def judges(self) -> str:
        return "simulated observers" if self.simulated else "people"

    def __str__(self) -> str:
        name = "THINGS" if self.name == "things" else self.name
        return self.judges if name == self.source else f"{self.judges} ({name})"


def target(name: str, source: str) -> str:
    return TARGETS.get(name, name) if source == "human" else f"{name} ({_NOT_HUMAN[source]})"


def listed(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def sizes(counts: Collection[float]) -> str:
    """`n = 91`, or the range where some scores rest on fewer judgments than others."""
    return "n = " + " to ".join(f"{n:,.0f}" for n in sorted({min(counts), max(counts)}))


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
