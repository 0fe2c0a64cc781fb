"""The claims of Ahn, Zelinsky and Lupyan as contrasts. docs/inference.md states the same rules.

The paper's figures are shown beside the verdicts, and enter none of them.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from labels_matter.common import representations as names
from labels_matter.study.conditions import PAPER_CONDITIONS

PAPER = "Ahn et al."
_VECTORS = ("basic_vectors", "superordinate_vectors")

_BEST = "Of the paper's eight ways to train, superordinate labels best predict {judges}"
_BEST_WHERE = "Superordinate labels best predict {judges} where the three items come from"
_BEATS_BASIC = "superordinate labels predict {judges} better than basic labels do."
_AVERAGE = "A category's average {} image predicts {{judges}} better than {} does."
_STATEMENTS = {
    "superordinate_best": f"{_BEST} on the trained categories.",
    "superordinate_best_things": f"{_BEST} on new concepts.",
    "beats_basic_things": f"On new concepts, {_BEATS_BASIC}",
    "best_across_groups": f"{_BEST_WHERE} three groups.",
    "best_within_group": f"{_BEST_WHERE} one group.",
    "beats_basic_within_group": f"Within one group, {_BEATS_BASIC}",
    "training_beats_test": _AVERAGE.format("training", "its average test image"),
    "test_beats_exemplars": _AVERAGE.format("test", "a single image"),
}
# The claim, its split of the judgments, the conditions that must be beaten, and the paper's figure.
_SUPERORDINATE_LEADS = (
    ("superordinate_best", "sample_mean", PAPER_CONDITIONS, "0.00 (0.74 against 0.74)"),
    ("superordinate_best_things", "unseen", PAPER_CONDITIONS, "Not tested there"),
    ("beats_basic_things", "unseen", ("basic",), "Not tested there; 0.04 on trained categories"),
    ("best_across_groups", "3", PAPER_CONDITIONS, "0.02 (0.63 against 0.61)"),
    ("best_within_group", "1", PAPER_CONDITIONS, "−0.06 (0.59 against 0.65)"),
    ("beats_basic_within_group", "1", ("basic",), "0.03 (0.59 against 0.56)"),
)
_BETTER_REPRESENTATIONS = (
    ("training_beats_test", names.TRAINING_PROTOTYPES, names.TEST_PROTOTYPES),
    ("test_beats_exemplars", names.TEST_PROTOTYPES, names.SINGLE_EXEMPLARS),
)

# Weighted measurements, each picked out by the values of some columns.
Terms = list[tuple[float, Mapping[str, str]]]


class Claim(NamedTuple):
    """That every one of `contrasts` is above zero, in the rows of `table` that have `keys`.

    `contrasts` are keyed by what they measure, in words. `{judges}` in the statement stands for
    who made the judgments.
    """

    id: str
    statement: str
    paper_figure: str
    table: str
    keys: Mapping[str, str]
    contrasts: Mapping[str, Terms]
    note: str = ""

    @property
    def models(self) -> list[str]:
        """The conditions without which it cannot be judged."""
        terms = (term for terms in self.contrasts.values() for term in terms)
        return list(dict.fromkeys(keys["model"] for _, keys in terms))


def paper_claims(conditions: Collection[str], titles: Mapping[str, str]) -> Iterator[Claim]:
    """Claims that average over conditions use those of the paper's that are in `conditions`."""
    run = [name for name in PAPER_CONDITIONS if name in conditions]
    yield from _of_judgments(run, titles)
    yield from _of_clustering(run, titles)


def _leads(
    measure: str, leaders: Collection[str], rivals: Collection[str], titles: Mapping[str, str]
) -> dict[str, Terms]:
    pairs = [(one, rival) for one in leaders for rival in rivals if rival not in leaders]
    least = f" (the smallest of {len(pairs)} leads)" if len(pairs) > 1 else ""
    return {
        f"{measure}: {titles.get(one, one)} minus {titles.get(rival, rival)}{least}": [
            (1, {"model": one}),
            (-1, {"model": rival}),
        ]
        for one, rival in pairs
    }


def _of_judgments(run: list[str], titles: Mapping[str, str]) -> Iterator[Claim]:
    for name, split, rivals, figure in _SUPERORDINATE_LEADS:
        vectors = names.CONCEPT_PROTOTYPES if split == "unseen" else names.TRAINING_PROTOTYPES
        keys = {"metric": "accuracy", "split": split, "representation": vectors}
        leads = _leads("Odd-one-out accuracy", ["superordinate"], rivals, titles)
        yield Claim(name, _STATEMENTS[name], figure, "triplets", keys, leads)
    for name, better, worse in _BETTER_REPRESENTATIONS if run else ():
        terms: Terms = [
            (sign / len(run), {"model": model, "representation": representation})
            for model in run
            for sign, representation in ((1, better), (-1, worse))
        ]
        measure = f"Odd-one-out accuracy: {better} minus {worse}".replace("_", " ")
        yield Claim(
            name,
            _STATEMENTS[name],
            "Higher, in its Figure 3",
            "triplets",
            {"metric": "accuracy", "split": "sample_mean"},
            {f"{measure}, {_of(run, titles)}": terms},
            "The interval does not cover another choice of training images.",
        )


def _of_clustering(run: list[str], titles: Mapping[str, str]) -> Iterator[Claim]:
    labelled = [name for name in run if name != "autoencoder"]
    for level, figure in (
        ("basic", "0.32 (half of 0.94, minus 0.15)"),
        ("superordinate", "0.29 (half of 0.79, minus 0.11)"),
    ):
        if labelled:
            half: Terms = [(0.5 / len(labelled), {"model": name}) for name in labelled]
            measure = f"Clustering ratio: half of that with labels ({_of(labelled, titles)})"
            yield Claim(
                f"little_structure_{level}",
                f"Without labels there is little {level}-level category structure: less than half "
                "as much as with them.",
                figure,
                "clustering",
                {"metric": "ratio", "level": level},
                {f"{measure}, minus the autoencoder's": [*half, (-1, {"model": "autoencoder"})]},
            )
    for level, figure in (
        ("basic", "0.21 (1.14 against 0.93)"),
        ("superordinate", "0.19 (0.95 against 0.76)"),
    ):
        yield Claim(
            f"vectors_tightest_{level}",
            f"Training on word vectors clusters {level}-level categories most tightly.",
            figure,
            "clustering",
            {"metric": "ratio", "level": level},
            _leads("Clustering ratio", _VECTORS, PAPER_CONDITIONS, titles),
        )
    controls = ["untrained", "shuffled_superordinate", "autoencoder"]
    for name, table, images in (
        ("basic_structure", "clustering", "training"),
        ("basic_structure_test", "clustering_test", "test"),
    ):
        yield Claim(
            name,
            "Superordinate labels alone teach a network to tell apart the categories within a "
            f"group, in the {images} images.",
            "Seen in its Figure 2, not measured",
            table,
            {"metric": "separation_within_groups", "level": "basic"},
            _leads("Separation within groups", ["superordinate"], controls, titles),
        )


def _of(models: list[str], titles: Mapping[str, str]) -> str:
    if len(models) == 1:
        return f"in {titles.get(models[0], models[0])}"
    return f"averaged over {len(models)} conditions"
