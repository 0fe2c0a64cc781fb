"""A study's methods as a paragraph for a manuscript, from its settings and from what it found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from labels_matter.common.version import VERSION
from labels_matter.images.sources.source import ImageSource
from labels_matter.models.objectives.meanings import OfMeanings
from labels_matter.report import search_page, words
from labels_matter.report.citations import Citations
from labels_matter.report.photographs import photographs_note
from labels_matter.report.provenance import source_name
from labels_matter.report.results import Results, where
from labels_matter.report.table_formats import markdown_text
from labels_matter.report.tasks import AUGMENTATIONS, described
from labels_matter.study.addresses import STUDYS_SPOSE, TOY
from labels_matter.study.digests import nested
from labels_matter.study.groupings import RANDOM, WORD_VECTORS, WORDNET
from labels_matter.study.search import WINNER
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy

_OF_IMAGES = {
    "cifar100": ["krizhevsky2009"],
    "things": ["hebart2019"],
    "things_cc0": ["stoinski2024"],
    "images_92": ["kriegeskorte2008"],
}
_OF_TARGETS = {"behaviour_92": ["mur2013"], "it_92": ["kriegeskorte2008"]}


@dataclass
class Methods:
    """`made` is the provenance of a trained model's features. It is empty if they have none."""

    study: Study
    taxonomy: Taxonomy
    results: Results
    made: Mapping[str, Any]
    cautions: Sequence[str] = ()
    cite: Citations = field(default_factory=Citations)

    def __post_init__(self) -> None:
        trained = self._sent() if self.results["images"].empty else self._trained()
        parts = (
            trained,
            self._groupings(),
            self._references(),
            self._measures(),
            self.cautions,
            self._tests(),
        )
        self.paragraph = " ".join(sentence for part in parts for sentence in part)

    @property
    def markdown(self) -> str:
        return (
            f"# Methods\n\n{markdown_text(self.paragraph)}\n\n"
            f"## References\n\n```bibtex\n{self.cite.bibtex}\n```\n"
        )

    def _source(self, source: ImageSource) -> str:
        keys = ["deng2009"] if source.is_imagenet else _OF_IMAGES.get(source.kind, [])
        return source_name(source) + self.cite(*keys)

    def _spose(self) -> str:
        if self.study.spose == TOY:
            return "a made-up stand-in for SPoSE"
        return f"SPoSE, an embedding of people's choices{self.cite('hebart2020')}"

    def _opening(self) -> str:
        return f"We used labels-matter {VERSION}, after a published design{self.cite('ahn2021')}"

    def _sent(self) -> Iterator[str]:
        conditions = words.listed(map(self.results.title, self.study.conditions))
        yield (
            f"{self._opening()}, to analyse features that were computed elsewhere, of "
            f"{len(self.taxonomy.basic)} categories and {words.counted(self.results.seeds, 'seed')}"
            f", in these conditions: {conditions}."
        )

    def _trained(self) -> Iterator[str]:
        study, images, results = self.study, self.study.images, self.results
        counts = results["images"].groupby("set").n.sum()
        sizes = {level: len(self.taxonomy.names(level)) for level in self.taxonomy.levels}
        higher = [f"{size} labels at the level {level}" for level, size in list(sizes.items())[1:]]
        yield f"{self._opening()}."
        yield (
            f"The networks learned from {counts['train']:,} images of {self._source(images.train)}"
            f", at {images.size} × {images.size} pixels, of {sizes['basic']} basic categories. "
            f"Another {counts['validation']:,} served for validation."
        )
        if higher:
            yield f"The taxonomy also had {words.listed(higher)}."
        origin = f"came from {self._source(images.test)}" if images.test else "were held out"
        leaks = len(where(results["leakage"], set="test"))
        yield (
            f"The {counts['test']:,} test images {origin}, and {leaks or 'none'} of them "
            f"{'was' if leaks < 2 else 'were'} left out as possibly seen in training."
        )
        of_timm = self.cite("wightman2019") if study.encoder.kind == "timm" else ""
        yield f"The network was {study.encoder.title}{of_timm}."
        yield from self._conditions()
        yield from self._optimisation()

    def _conditions(self) -> Iterator[str]:
        known = dict(self.study.definitions)
        if winner := search_page.winner(self.results):
            known[WINNER] = self.study.raced[winner]
        conditions = {self.results.title(name): known[name] for name in self.study.conditions}
        for title, condition in conditions.items():
            yield f"“{title}” {described(condition, self.cite)}."
        taught = [one for one in nested(conditions) if isinstance(one, OfMeanings)]
        if any(one.uses_spose for one in taught):
            yield f"Those vectors came from {self._spose()}."
        tables = {one.word_vectors or self.study.word_vectors for one in taught if not one.table}
        for table in sorted(tables):
            origin = "a model trained on made-up text" if table == TOY else table.file_name
            cited = self.cite(*["grave2018"] * ("/fasttext/vectors-crawl/" in table))
            yield f"Word vectors came from {origin}{cited}."

    def _optimisation(self) -> Iterator[str]:
        training, history = self.study.training, self.results["history"]
        yield (
            f"Each condition was run with {words.counted(len(self.study.seeds), 'seed')}. For a "
            "given seed, all conditions had the same first weights and batches."
        )
        if history.empty:
            return
        options = [
            f"a learning rate of {training.learning_rate:g}",
            *[f"a warm-up of {training.warmup_epochs:g} epochs"] * bool(training.warmup_epochs),
            *["cosine decay"] * bool(training.horizon),
            *[f"a decoupled weight decay of {training.weight_decay:g}"]
            * bool(training.weight_decay),
            f"batches of {training.batch_size}",
            *(AUGMENTATIONS[name] for name in training.augment),
        ]
        yield (
            f"Training used Adam{self.cite('kingma2015')} in {self.made['training']['precision']}, "
            f"with {words.listed(options)}."
        )
        stages = history.groupby(["model", "seed", "stage"])
        lengths = " to ".join(map(str, sorted({stages.size().min(), stages.size().max()})))
        capped = (stages.capped.first() == "true").sum()
        ending = (
            f"It stopped after {training.patience} epochs with no lower validation loss, or at a "
            f"cap of {training.max_epochs}, which {capped or 'none'} of the {stages.ngroups} "
            "stages reached."
        )
        yield f"A stage took {lengths} epochs, and kept the weights of its lowest validation loss."
        if not training.horizon:
            yield ending

    def _groupings(self) -> Iterator[str]:
        for name, one in self.study.groupings.items():
            if one.source == WORDNET:
                how = f"ancestors in WordNet{self.cite('miller1995')}"
            elif one.source == RANDOM:
                how = "random groups"
            else:
                named = "word vectors" if one.source == WORD_VECTORS else one.source.file_name
                vectors = self._spose() if one.source == STUDYS_SPOSE else named
                how = f"clusters of {vectors}, by Ward's method on unit vectors"
            yield f"The levels of “{name}” were {how}."
        if (search := self.study.search) and len(rows := self.results["search"]):
            size = f" at {search.size} pixels" if search.size else ""
            counts = [str(count - 1) for count in rows.groupby("round").size()]
            yield (
                f"“{self.results.title(WINNER)}” won a race by successive halving"
                f"{self.cite('jamieson2016')}{size}, in rounds of {words.listed(counts)} "
                f"candidates, with a seed of its own. The race was decided on {rows.n.max():,.0f} "
                "judgments, whose triplets were left out of every other score."
            )
        elif search:
            yield (
                f"A share of {search.share:g} of the triplets, on which "
                f"“{self.results.title(WINNER)}” was chosen, was left out of every score."
            )

    def _references(self) -> Iterator[str]:
        called = {
            name: f"{one.model}{self.cite('wightman2019')} at {one.layer[-1]}"
            + (f", with the weights in {one.weights.file_name}" if one.weights else "")
            for name, one in self.study.pretrained.items()
        }
        if "spose" in self.study.references:
            called["spose"] = self._spose()
        named = [called.get(name, self.results.title(name)) for name in self.study.references]
        if named:
            yield f"For reference we also scored {words.listed(named)}."

    def _measures(self) -> Iterator[str]:
        study, results = self.study, self.results
        yield (
            "We measured how the features cluster by the ratio of the distance between categories "
            "to that within them."
        )
        for added in results.added_measures:
            yield f"We also measured {added.title} on the test images."
        if study.judged:
            yield (
                f"A model picked as the odd one of three the item outside the most similar pair "
                f"({study.similarity})."
            )
        for judges, rows in results.judgment_sets(benchmark=False):
            if not results.models(rows.model):
                continue
            yield (
                f"It was scored on {rows.n.max():,.0f} choices by {judges} among the trained "
                "categories, each represented by its training images' mean."
            )
        for judges, rows in results.judgment_sets(benchmark=True):
            benchmark = None if study.features_from else study.things_benchmark
            pictures = _OF_IMAGES.get(benchmark.photographs.kind, []) if benchmark else []
            cited = self.cite(*pictures, *["hebart2023"] * (not judges.simulated))
            n = rows.groupby("split").n.max()
            yield (
                f"It was scored on {n['all']:,.0f} choices by {judges} among THINGS' concepts"
                f"{cited}, of which {n.get('unseen', 0):,.0f} hold no trained category."
            )
            yield photographs_note(results)
        if study.judged and "centred" in study.readouts:
            yield "We scored the features again with their mean over the items taken off."
        if study.judged and "learned" in study.readouts:
            yield (
                "We also fitted a linear transform to the choices, and scored it on other items"
                f"{self.cite('muttenthaler2023')}."
            )
        for name, (title, _) in results.targets.items():
            yield (
                f"The models' {study.rsa_distance} distances were compared with the "
                f"dissimilarities of {title}{self.cite(*_OF_TARGETS.get(name, []))}, by "
                f"{words.CORRELATIONS[study.rsa_comparison]}."
            )
        if study.robustness:
            distortions = [name for name, strengths in study.robustness if strengths]
            yield f"The test images were also distorted by {words.listed(distortions)}."
        if layers := list(dict.fromkeys(results["layers"].get("layer", []))):
            yield f"Clustering and fit to judgments were also measured at {words.listed(layers)}."
        if study.snapshots:
            epochs = words.listed(map(str, study.snapshots))
            yield f"Those measures were also taken after these epochs of the last stage: {epochs}."
        if study.simulation:
            yield f"Separately, we simulated small autoassociators{self.cite('lupyan2005')}."

    def _tests(self) -> Iterator[str]:
        yield f"The {self.results.intervals}"
        if len(self.study.conditions) > 1 and self.results.seeds > 1:
            yield (
                "Conditions were compared in pairs by Tukey's test, with seeds and items as "
                "crossed random factors, and with no correction across measures."
            )
        if planned := self.study.contrasts:
            pairs = (" with ".join(map(self.results.title, pair)) for pair in planned)
            yield f"Planned contrasts (Bonferroni-corrected) compared {words.listed(pairs)}."
