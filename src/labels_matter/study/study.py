"""A study: everything that one YAML file says."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    field_validator,
    model_validator,
)

from labels_matter.common.errors import suggestion
from labels_matter.common.representations import BOUNDS, SPOSE_FITTED
from labels_matter.study import addresses
from labels_matter.study.base import Folder, Location, Name, OneOrMore, Settings, Switch
from labels_matter.study.benchmark import ThingsBenchmark
from labels_matter.study.conditions import PRESETS, USUAL_CONDITIONS, Condition
from labels_matter.study.experiment import Experiment
from labels_matter.study.groupings import Grouping, level_names
from labels_matter.study.images import Images
from labels_matter.study.inference import Inference
from labels_matter.study.judgments import JudgmentSet, SposeFit
from labels_matter.study.kinds import STANDARD_MEASURES, AnyEncoder, AnyMeasure
from labels_matter.study.network import FeatureFolder, Layers, Pretrained, Robustness, Training
from labels_matter.study.rsa import RsaSet
from labels_matter.study.search import WINNER, Search
from labels_matter.study.simulation import Simulation

REFERENCE_TITLES = {
    "spose": "SPoSE",
    "word_vectors": "Word vectors",
    "vgg16_early": "VGG16, early layer",
}
# Rows of the tables that are not models.
_RESERVED = (SPOSE_FITTED, *BOUNDS)
_IMAGE_SETS = ("train", "validation", "test", "things", "categories")
_PRESETS = {name: Condition(**preset) for name, preset in PRESETS.items()}

Seed = Annotated[int, Field(ge=0, lt=2**31)]


def _among(built_in: Iterable[str], custom: str) -> AfterValidator:
    """Refuses a name that is neither built in nor defined in the earlier field `custom`."""

    def known(name: str, info: ValidationInfo) -> str:
        # A field with a mistake of its own is not in `info.data`.
        allowed = [*built_in, *info.data.get(custom, [name])]
        if name not in allowed:
            raise ValueError(
                f"{name!r} is unknown.{suggestion(name, allowed)} Allowed: {', '.join(allowed)}"
            )
        return name

    return AfterValidator(known)


ConditionName = Annotated[Name, _among([*PRESETS, WINNER], "custom_conditions")]
ReferenceName = Annotated[Name, _among(REFERENCE_TITLES, "custom_references")]
Reference = Annotated[
    Annotated[Pretrained, Tag("<layer>")] | Annotated[FeatureFolder, Tag("<files>")],
    Discriminator(lambda one: "<files>" if "features" in _keys(one) else "<layer>"),
]


def _keys(value: Any) -> Iterable[str]:
    return dict(value) if isinstance(value, dict | Settings) else ()


class Study(Settings):
    """One question: the pictures, the labels, the network, and what it is measured against."""

    name: Name = Field(description="Results go to `results/<name>/`.")
    taxonomy: Location = Field(
        description="A CSV, TSV or xlsx table with a row for each basic category. `paper.tsv`, "
        "`tiny.tsv`, `wide.tsv`, `cifar100.tsv` and `toy.tsv` are built in."
    )
    levels: Annotated[tuple[str, ...], OneOrMore] | None = Field(
        None,
        description="The taxonomy's columns of labels. By default, all but those of ids, notes "
        "and row numbers.",
    )
    group_level: str | None = Field(
        None,
        description="The level that splits triplets and orders figures. By default "
        "`superordinate`, or else the first level after `basic`.",
    )
    groupings: dict[Annotated[Name, AfterValidator(str.lower)], Grouping] = Field(
        default_factory=dict, description="Levels to generate, which serve wherever a level does."
    )
    encoder: AnyEncoder = Field(
        default_factory=dict, validate_default=True, description="The network."
    )
    images: Images = Field(description="The pictures.")

    data_dir: Folder = Field(
        Path("data"),
        description="Where archives and public tables are looked for, under their usual names, "
        "before anything is downloaded. It may be read-only.",
    )
    cache_dir: Folder = Field(
        Path("resources"), description="Downloads and decoded pictures. Studies can share it."
    )
    features_from: Folder | None = Field(
        None,
        description="A folder of feature files, `<model>/seed<k>/<set>.h5`, to analyse in place "
        "of training.",
    )

    custom_conditions: dict[Name, Condition] = Field(
        default_factory=dict, description="Your own conditions, which `conditions` can then name."
    )
    conditions: Annotated[tuple[ConditionName, ...], OneOrMore] = Field(
        tuple(USUAL_CONDITIONS), min_length=1, description="The conditions to train."
    )
    seeds: Annotated[tuple[Seed, ...], OneOrMore] = Field(
        (0, 1, 2, 3, 4), min_length=1, description="Each condition is trained once for each."
    )
    training: Training = Field(default_factory=Training, description="How it is trained.")

    search: Annotated[Search | None, Switch] = Field(
        None, description="Race many labellings, and add the best as the condition `best_found`."
    )
    layers: Annotated[Layers | None, Switch] = Field(
        None, description="Take every measure at each block of the network too."
    )
    snapshots: Annotated[tuple[Annotated[int, Field(ge=0)], ...], OneOrMore] = Field(
        (),
        max_length=100,
        description="Take every measure after these epochs of each condition's last stage too. 0 "
        "is its start.",
    )
    custom_references: dict[Name, Reference] = Field(
        default_factory=dict,
        description="Other people's models and features, which `references` can then name.",
    )
    references: Annotated[tuple[ReferenceName, ...], OneOrMore] = Field(
        (), description="Any of `spose`, `word_vectors`, `vgg16_early` and `custom_references`."
    )
    word_vectors: Location = Field(
        addresses.FASTTEXT_ENGLISH,
        description="A `.bin`, `.vec` or `.vec.gz` file: its name in `data_dir`, a path or an "
        "address. `toy` trains a small model on generated text.",
    )
    spose: Location = Field(
        addresses.SPOSE,
        description="The SPoSE embedding, a row for each THINGS concept. `toy` makes one up.",
    )
    things_concepts: Location = Field(
        addresses.THINGS_CONCEPTS, description="THINGS' concept ids, in the order of its indices."
    )

    wordnet: Location = Field(addresses.WORDNET, description="WordNet 3.0, as NLTK's zip.")
    judgments: Annotated[tuple[JudgmentSet, ...], OneOrMore] = Field(
        (),
        description="Odd-one-out judgments of the categories. Each is `simulated`, a file, or "
        "the settings of either.",
    )
    similarity: Literal["cosine", "dot", "euclidean"] = Field(
        "cosine", description="How a model finds a triplet's most similar pair."
    )
    readouts: Annotated[tuple[Literal["centred", "learned"], ...], OneOrMore] = Field(
        ("centred",),
        description="Other ways to read choices from features, to see whether a ranking holds.",
    )
    draws: int = Field(
        20, ge=1, le=1000, description="Draws averaged where a representation samples pictures."
    )
    fit_spose: Annotated[SposeFit | None, Switch] = Field(
        None, description="Fit SPoSE to each set of judgments, as an upper reference."
    )
    things_benchmark: Annotated[ThingsBenchmark | None, Switch] = Field(
        None, description="Score every model on THINGS' public triplets."
    )
    rsa: Annotated[tuple[RsaSet, ...], OneOrMore] = Field(
        (), description="Pictures with measured dissimilarities. `images_92` is built in."
    )
    rsa_distance: Literal["cosine", "correlation", "euclidean"] = Field(
        "cosine", description="A model's dissimilarity of two pictures."
    )
    rsa_comparison: Literal["spearman", "pearson"] = Field(
        "spearman", description="How two sets of dissimilarities are compared."
    )
    robustness: Annotated[Robustness | None, Switch] = Field(
        None, description="Measure accuracy and features under distortions of the test pictures."
    )
    contrasts: tuple[tuple[Name, Name], ...] = Field(
        (),
        description="Comparisons that you planned in advance, each a pair of conditions or "
        "references. They are corrected only for each other.",
    )
    measures: Annotated[tuple[AnyMeasure, ...], OneOrMore] = Field(
        (), description="Measures to take beside those that every study has."
    )
    inference: Inference = Field(default_factory=Inference, description="Intervals and verdicts.")
    simulation: Annotated[Simulation | None, Switch] = Field(
        default_factory=Simulation, description="Lupyan (2005). `false` leaves it out."
    )
    experiment: Experiment | None = Field(
        None, description="The odd-one-out experiment that the `experiment` target exports."
    )

    @property
    def definitions(self) -> dict[str, Condition]:
        """Every condition that the study could train, whether or not it does, but the winner."""
        return _PRESETS | self.custom_conditions

    @property
    def all_groupings(self) -> dict[str, Grouping]:
        """With the random controls that a search adds."""
        return self.search.with_controls(self.groupings) if self.search else self.groupings

    @property
    def raced(self) -> dict[str, Condition]:
        """The search's candidates, and its baseline."""
        spare = [name for name in self.custom_conditions if name not in self.conditions]
        return self.search.entrants(self.groupings, self.definitions, spare) if self.search else {}

    def uses_spose(self, condition: Condition) -> bool:
        """Whether its labels come from SPoSE, and so from THINGS' judgments."""
        levels = level_names(self.groupings)
        derived = {k for k, (name, _) in levels.items() if self.groupings[name].source == "spose"}
        return any(one.uses_spose or derived & {*one.levels()} for one in condition.objectives)

    @property
    def judged(self) -> list[str]:
        """The names of the sets of judgments, with the benchmark's first."""
        benchmark = [self.things_benchmark.judgments] if self.things_benchmark else []
        return [one.name for one in (*benchmark, *self.judgments)]

    @property
    def searched(self) -> str | None:
        """The judgments of which the search takes a share."""
        return (self.search.judgments or next(iter(self.judged), None)) if self.search else None

    @property
    def chosen_on(self) -> dict[str, Any] | None:
        return {"judgments": self.searched, "share": self.search.share} if self.search else None

    @property
    def has_seen_imagenet(self) -> bool:
        """Pretrained weights are taken to have."""
        return self.images.trains_on_imagenet or self.encoder.is_pretrained

    @property
    def all_measures(self) -> tuple[AnyMeasure, ...]:
        return *STANDARD_MEASURES, *self.measures

    @property
    def pretrained(self) -> dict[str, Pretrained]:
        """The references that are layers of pretrained models."""
        vgg = Pretrained(
            model="vgg16.tv_in1k", layer=("features.4",), grid=7, size=self.images.size
        )
        own = {k: one for k, one in self.custom_references.items() if isinstance(one, Pretrained)}
        known = {"vgg16_early": vgg} | own
        untitled = {"title": None}  # so that a new title extracts nothing anew
        return {k: known[k].model_copy(update=untitled) for k in self.references if k in known}

    @property
    def feature_folders(self) -> dict[str, Location]:
        """The references whose features were made elsewhere."""
        named = ((name, self.custom_references.get(name)) for name in self.references)
        return {name: one.features for name, one in named if isinstance(one, FeatureFolder)}

    @property
    def titles(self) -> dict[str, str]:
        named: dict[str, Any] = {**self.definitions, **self.custom_references}
        titles = {name: one.title or name for name, one in named.items()} | REFERENCE_TITLES
        titles.setdefault(WINNER, "Best found")
        return {name: titles[name] for name in (*self.conditions, *self.references)}

    # Checked field by field where possible: a model's validator runs only if all fields are sound.
    @field_validator("*")
    @classmethod
    def _named_apart(cls, value: Any, info: ValidationInfo) -> Any:
        match info.field_name:
            case "conditions" | "references" | "seeds" | "readouts" | "snapshots":
                _refuse_repeats(value)
            case "custom_conditions" | "custom_references":
                earlier = info.data.get("custom_conditions", ())
                _refuse_repeats(
                    [*USUAL_CONDITIONS, *REFERENCE_TITLES, *_RESERVED, *earlier, *value]
                )
            case "groupings":
                level_names(value)
            case "measures":
                _refuse_repeats(name for one in (*STANDARD_MEASURES, *value) for name in one.tables)
            case "judgments":
                _refuse_repeats(one.name for one in value)
            case "things_benchmark" if value:
                sets = (*info.data.get("judgments", ()), value.judgments)
                _refuse_repeats(one.name for one in sets)
            case "rsa":
                _refuse_repeats([*_IMAGE_SETS, *(one.name for one in value)])
                _refuse_repeats(target.name for one in value for target in one.targets)
        return value

    @field_validator("contrasts", mode="before")
    @classmethod
    def _in_pairs(cls, pairs: Any) -> Any:
        lists = list | tuple
        if not (
            isinstance(pairs, lists) and all(isinstance(p, lists) and len(p) == 2 for p in pairs)
        ):
            raise ValueError("give a list of pairs, such as [[basic, superordinate]]")
        return pairs

    @field_validator("contrasts")
    @classmethod
    def _between_models(cls, pairs: Any, info: ValidationInfo) -> Any:
        if {"conditions", "references"} <= info.data.keys():
            models = [*info.data["conditions"], *info.data["references"]]
            if unknown := [name for pair in pairs for name in pair if name not in models]:
                raise ValueError(
                    f"{unknown[0]!r} is not among the study's conditions and references."
                    + suggestion(unknown[0], models)
                )
        if any(one == other for one, other in pairs):
            raise ValueError("a model cannot be compared with itself")
        _refuse_repeats((" and ".join(sorted(pair)) for pair in pairs), "Give each pair once.")
        return pairs

    @model_validator(mode="before")
    @classmethod
    def _with_winner(cls, given: Any) -> Any:
        if isinstance(given, dict) and str(given.get("search")).lower() not in ("none", "false"):
            named = given.get("conditions", [*USUAL_CONDITIONS])
            named = named if isinstance(named, list | tuple) else [named]
            return given | {"conditions": named if WINNER in named else [*named, WINNER]}
        return given

    @field_validator("images")
    @classmethod
    def _fits_the_encoder(cls, images: Images, info: ValidationInfo) -> Images:
        if "encoder" in info.data:
            _check_size(info.data["encoder"], images.size)
        return images

    @field_validator("search")
    @classmethod
    def _can_race(cls, search: Search | None, info: ValidationInfo) -> Search | None:
        if not search:
            return None
        own = info.data.get("custom_conditions", {})
        if search.seed in info.data.get("seeds", ()):
            raise ValueError(f"the winner needs fresh seeds, and seed {search.seed} is in `seeds`")
        if WINNER in own:
            raise ValueError(f"it names its winner {WINNER}. Rename your own condition")
        if search.size and {"images", "encoder"} <= info.data.keys():
            _check_size(info.data["encoder"], search.size)
            if search.size > info.data["images"].size:
                raise ValueError("its size cannot be larger than images.size")
        return search.in_lower_case(but=own)

    @field_validator("snapshots")
    @classmethod
    def _within_training(cls, epochs: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        if "training" in info.data and max(epochs, default=0) > info.data["training"].max_epochs:
            raise ValueError(f"epoch {max(epochs)} lies beyond training.max_epochs")
        return tuple(sorted(epochs))

    @field_validator("training")
    @classmethod
    def _room_to_crop(cls, training: Training, info: ValidationInfo) -> Training:
        images = info.data.get("images")
        if "crop" in training.augment and images and images.side == images.size:
            raise ValueError("augment: crop needs an images.stored_size above images.size")
        return training

    @model_validator(mode="after")
    def _titled_apart(self) -> Self:
        _refuse_repeats(self.titles.values(), "Give each model its own title.")
        _refuse_repeats([*self.conditions, *self.references])
        return self


def _check_size(encoder: AnyEncoder, size: int) -> None:
    if encoder.sizes and size not in encoder.sizes:
        raise ValueError(
            f"the encoder {encoder.kind} takes a size of {', '.join(map(str, encoder.sizes))}, "
            f"and not {size}. A timm `model` takes others"
        )


def _refuse_repeats(values: Iterable[Any], fix: str = "Leave it out, or use another name.") -> None:
    # Regardless of case, since names become folders.
    counts = Counter(str(value).lower() for value in values)
    if repeated := [repr(name) for name, count in counts.items() if count > 1]:
        raise ValueError(f"{', '.join(repeated)} is taken already. {fix}")
