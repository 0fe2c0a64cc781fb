"""A study, checked against its taxonomy and its files, and laid out as runs. The rules read it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from labels_matter.analysis.measure import Measure
from labels_matter.common.errors import InputError
from labels_matter.common.runs import NO_SEED, SPOSE, WORD_VECTORS, Run
from labels_matter.io.assets import Asset, Finder
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.models.recipe import Recipe
from labels_matter.study.addresses import THINGS_REPEATS, TOY
from labels_matter.study.base import Location
from labels_matter.study.conditions import Condition
from labels_matter.study.digests import paths_in
from labels_matter.study.groupings import level_names
from labels_matter.study.judgments import JudgmentsFile, SimulatedJudgments
from labels_matter.study.search import WINNER
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import BASIC, Taxonomy, folded
from labels_matter.workflow.features_from import check_sent, usable_part
from labels_matter.workflow.groupings import Fetch, generated_levels
from labels_matter.workflow.image_sets import THINGS, PlannedImages, plan_images
from labels_matter.workflow.input_files import InputFiles
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.problems import Problems
from labels_matter.workflow.race import Race
from labels_matter.workflow.records import Records
from labels_matter.workflow.scoring import Scoring
from labels_matter.workflow.shipped import ROOT
from labels_matter.workflow.stages import built_on, no_level, plan_stages


class Plan:
    """Raises an InputError that lists every mistake that can be found without reading the data.

    Given `noted`, it adds them to that instead, and raises only if the taxonomy cannot be read.
    Given `scratch`, it puts there whatever the study would write. Given `fetch`, it downloads
    what generated levels are made from.
    """

    def __init__(
        self,
        study: Study,
        noted: Problems | None = None,
        scratch: Path | None = None,
        fetch: Fetch | None = None,
    ) -> None:
        problems = noted or Problems()
        if "data_dir" in study.model_fields_set and not study.data_dir.is_dir():
            problems.add("data_dir", f"{study.data_dir} is not a folder.")
        for key, folder in (("cache_dir", study.cache_dir), ("features_from", study.features_from)):
            if {"{", "}"} & set(str(folder)):
                problems.add(key, f"Snakemake cannot use a path with braces: {folder}")
        self.finder = Finder(study.data_dir, study.cache_dir)
        try:
            self.written = _taxonomy(study, self.finder)
        except InputError as error:
            problems.add("taxonomy", str(error))
            problems.raise_any()

        sent = study.features_from
        self.study = study = usable_part(study, sent, self.finder) if sent else study
        self.trains = sent is None
        self.layout = Layout(scratch or Path("results", study.name), sent)
        folders = {"results": self.layout.root, "cache": study.cache_dir, "features_from": sent}
        self.records = Records({name: path for name, path in folders.items() if path})
        self.files = InputFiles(
            study, self.written, self.written.by_name(), self.finder, self.layout
        )
        is_needed = self.trains or self._levels_in_use & level_names(study.all_groupings).keys()
        self.generated = generated_levels(self.files, fetch, problems) if is_needed else {}
        self.files.taxonomy = self.files.taxonomy.with_levels(self.generated)
        self.group_level = self._group_level(problems)
        # The order in which rows are `listed` counts only for the toy world, for judgments that
        # number their items, and for display.
        used = {k: labels for k, labels in self.generated.items() if k in self._levels_in_use}
        self.listed = self.written.with_levels(used)
        self.taxonomy = self.listed.by_name()
        self.stages = plan_stages(study) if self.trains else {}
        self.condition_runs = self.runs_of(study.conditions)
        self.runs = self.runs_of((*study.conditions, *study.references))
        # Those with a vector for each image, and not only for each category.
        self.image_runs = self.runs_of(
            (*study.conditions, *study.pretrained, *study.feature_folders)
        )
        self.category_runs = [run for run in self.runs if run not in self.image_runs]
        self.concept_runs = self._concept_runs()
        self.judgments = {one.name: one for one in study.judgments}
        self.repeats = self._repeats()
        benchmark = study.things_benchmark and study.things_benchmark.judgments
        self.judgment_files = {
            one.name: one
            for one in (*study.judgments, benchmark, self.repeats)
            if isinstance(one, JudgmentsFile)
        }
        self.simulated = {
            one.name: one for one in study.judgments if isinstance(one, SimulatedJudgments)
        }
        trained = [*self.defined.values(), *study.raced.values()]
        taught = (one.uses_spose for c in trained for one in c.objectives)
        self.uses_spose = (
            SPOSE in self.runs or bool(self.simulated) or (self.trains and any(taught))
        )
        self.rsa_targets = {t.name: (one.image_set, t) for one in study.rsa for t in one.targets}

        # These hold only what was found, so that `check` can go on past a mistake.
        self.images: dict[str, PlannedImages] = {}
        self.judgment_assets: dict[str, list[Asset]] = {}
        self.rsa_assets: dict[str, list[Asset]] = {}
        self.word_table: Asset | None = None
        self.sent_features: dict[tuple[str, str], Asset] = {}  # by reference and set of images
        self.race: Race | None = None
        self.scoring = Scoring(self)
        self.concepts: Asset | None = None
        self.spose: list[Asset] = []
        self._find_peoples_data(problems)
        if sent:
            with problems.under("features_from"):
                check_sent(sent, self.feature_files(), study, self.taxonomy)
        else:
            given = study, self.written, self.finder, self.layout
            self.images = self.files.images = plan_images(*given, problems, scratch)
            self._find_meanings(problems)
            self._find_models(problems)
            self.race = Race(self, problems, scratch) if study.searched else None
        if not noted:
            problems.raise_any()

    def runs_of(self, models: Iterable[str]) -> list[Run]:
        return [
            Run(model, seed)
            for model in models
            for seed in (self.study.seeds if model in self.study.conditions else [NO_SEED])
        ]

    def features(self, images: str, runs: Iterable[Run] | None = None) -> dict[Run, Path]:
        chosen = self.image_runs if runs is None else runs
        return {run: self.layout.features(run, images) for run in chosen}

    def feature_files(self) -> dict[Path, Run]:
        sets = dict.fromkeys(self.measured_sets, self.image_runs)
        sets["categories"] = self.category_runs + [SPOSE] * self.uses_spose
        sets[THINGS] = sets.get(THINGS, []) + self.concept_runs
        return {self.layout.features(run, name): run for name in sets for run in sets[name]}

    def recipe(self, run: Run) -> Recipe:
        stage = self.stages[run.model]
        before = self.layout.model(Run(stage.after, run.seed)) if stage.after else None
        return stage.recipe(self.study, self.files, self.images, run.seed, before)

    def training_inputs(self, run: Run) -> list[Path]:
        return paths_in(self.recipe(run))

    def is_first_training(self, run: Run) -> bool:
        """A first training waits for every other input, so that a bad one stops it.

        Later ones do not, since that would retrain whenever, say, the judgments changed.
        """
        heirs = (Run(model, run.seed) for model in built_on(self.stages, run.model))
        made = (self.layout.model(run), *self.features("train", heirs).values())
        return not any(map(Path.exists, made))

    def epochs_left(self, rule: str, wildcards: Mapping[str, str], each: float) -> float:
        """The epochs of a job that has not begun, if a whole training takes `each`."""
        if self.race and rule in ("race", "train_winner"):
            return self.race.epochs_left(wildcards, each)
        trains = rule == "train_model" and self.stages[wildcards["model"]].objectives
        return max([each, *self.study.snapshots]) if trains else 0

    def image_listing(self, images: str) -> Path | None:
        """A file whose `image` dataset lists the images of a set."""
        if not self.trains:
            return self.layout.features(self.image_runs[0], images)
        return self.images[images].selection.store if images in self.images else None

    def pretrained_weights(self, reference: str) -> Path:
        settings = self.study.pretrained[reference]
        return self.files.timm_weights(settings.model, settings.weights, settings.size)

    @property
    def published_weights(self) -> dict[str, Path]:
        """Those that are downloaded, by their names in timm."""
        references = (one.model for one in self.study.pretrained.values() if not one.weights)
        names = filter(None, [self.study.encoder.published, *references] if self.trains else ())
        return {name: self.files.timm_weights(name, None, None) for name in names}

    @property
    def pretraining(self) -> dict[str, Path]:
        """The trials of the pretrained references and, under no name, of such an encoder."""
        names = [*[""] * self.study.encoder.is_pretrained, *self.study.pretrained]
        return {name: self.layout.trial(name) for name in names if self.trains}

    @property
    def measured_sets(self) -> list[str]:
        """The sets of images of which every model has features."""
        benchmark = [THINGS] if self.study.things_benchmark else []
        return ["train", "test", *(one.name for one in self.study.rsa if one.images), *benchmark]

    @property
    def swept_runs(self) -> dict[str, list[Run]]:
        """By the table: `layers` or `epochs`."""
        study = self.study
        layered = [name for name, one in study.pretrained.items() if one.layer[1:] or study.layers]
        return {
            "layers": self.condition_runs * bool(study.layers) + self.runs_of(layered),
            "epochs": self.condition_runs * bool(study.snapshots),
        }

    @cached_property
    def swept(self) -> list[tuple[Measure, Any]]:
        inputs = ((one, one.sweep_inputs(self)) for one in self.study.all_measures)
        return [(measure, given) for measure, given in inputs if given is not None]

    def prototype_inputs(self, run: Run) -> dict[str, Path | None]:
        has = ["categories"] if run in self.category_runs else ["train", "test"]
        return {
            images: self.layout.features(run, images) if images in has else None
            for images in ("train", "test", "categories")
        }

    @property
    def assets(self) -> list[Asset]:
        """Every file that the study reads or downloads."""
        images = (asset for one in self.images.values() for asset in one.source.assets)
        return list(dict.fromkeys([*images, *self.files.found.values()]))

    @property
    def defined(self) -> dict[str, Condition]:
        """The study's conditions, but for a search's winner."""
        known = self.study.definitions
        return {name: known[name] for name in self.study.conditions if name in known}

    @cached_property
    def _levels_in_use(self) -> set[str]:
        """Of the generated levels, only these are measured."""
        objectives = (one for c in self.defined.values() for one in c.objectives)
        learned = (level for one in objectives for level in one.levels())
        return {folded(self.study.group_level or ""), *learned}

    def _concept_runs(self) -> list[Run]:
        """The references that have a vector for each THINGS concept."""
        tables = {SPOSE: self.study.spose, WORD_VECTORS: self.study.word_vectors}
        return [
            run
            for run in (self.category_runs if self.study.things_benchmark else ())
            if (tables[run] != TOY if self.trains else self.layout.features(run, THINGS).exists())
        ]

    def _repeats(self) -> JudgmentsFile | None:
        """The often judged triplets that show the benchmark's noise ceiling."""
        if not (benchmark := self.study.things_benchmark):
            return None
        name, source = benchmark.judgments.name, benchmark.judgments.source
        usual = (file for file in THINGS_REPEATS if (self.study.data_dir / file).is_file())
        file = benchmark.repeats or (next(usual, None) if source == "human" else None)
        if file is None:
            return None
        # No name that a study gives has a full stop.
        repeats = JudgmentsFile(file=Location(file), source=source)
        return repeats.model_copy(update={"name": f"{name}.repeats"})

    def _group_level(self, problems: Problems) -> str | None:
        higher = [level for level in self.written.levels if level != BASIC]
        if self.study.group_level is None:
            return "superordinate" if "superordinate" in higher else next(iter(higher), None)
        if folded(self.study.group_level) not in (allowed := [*higher, *self.generated]):
            problems.add("group_level", no_level(self.study.group_level, allowed))
        return folded(self.study.group_level)

    def _find_peoples_data(self, problems: Problems) -> None:
        if self.study.search and self.study.searched not in self.study.judged:
            known = ", ".join(self.study.judged) or "none: add `judgments` or `things_benchmark`"
            problems.add("search", f"It needs judgments to choose by. The study has {known}.")
        if not self.study.search and WINNER in self.study.conditions - self.defined.keys():
            problems.add("conditions", f"{WINNER} is the winner of a `search`, and there is none.")
        for name, settings in self.judgment_files.items():
            with problems.under(f"judgments.{name}"):
                self.judgment_assets[name] = self.files.judgment_assets(settings)
        for name, (_, target) in self.rsa_targets.items():
            with problems.under(f"rsa.{name}"):
                self.rsa_assets[name] = list(map(self.files.find, target.locations))
        if self.study.things_benchmark:
            with problems.under("things_concepts"):
                self.concepts = self.files.find(self.study.things_concepts)
        if self.study.things_benchmark and "things_id" not in self.taxonomy.ids:
            problems.add(
                "things_benchmark",
                "The taxonomy needs a things_id column, to tell which concepts were trained on.",
            )

    def _find_meanings(self, problems: Problems) -> None:
        """The levels and word vectors that conditions name, and what the references need."""
        for model, stage in self.stages.items():
            with problems.under(f"conditions.{model}"):
                stage.check(self.study, self.files)
        if WORD_VECTORS in self.runs:
            with problems.under("word_vectors"):
                self.files.word_vectors(
                    BASIC, None, self.layout.features(WORD_VECTORS, "categories")
                )
                self.word_table = self.files.word_table()
        if self.uses_spose and self.study.spose != TOY:
            with problems.under("spose"):
                files = [
                    self.files.find(self.study.spose),
                    self.files.find(self.study.things_concepts),
                ]
                if "things_id" not in self.taxonomy.ids:
                    raise InputError(
                        "SPoSE, and observers simulated from it, need a things_id column in the "
                        "taxonomy."
                    )
                self.spose = files

    def _find_models(self, problems: Problems) -> None:
        """The weights and features that were made elsewhere."""
        with problems.under("encoder"):
            self.study.encoder.first_weights(self.files, self.study.images.size)
        for name in self.study.pretrained:
            with problems.under(f"custom_references.{name}"):
                self.pretrained_weights(name)
        for name, folder in self.study.feature_folders.items():
            for images in self.measured_sets:
                with problems.under(f"custom_references.{name}"):
                    self.sent_features[name, images] = self.files.features(folder, images)


def _taxonomy(study: Study, finder: Finder) -> Taxonomy:
    if study.taxonomy.is_address:
        raise InputError("It must be a file on this machine, and not an address.")
    built_in = ROOT / "studies" / study.taxonomy
    is_built_in = built_in.is_file() and not (study.data_dir / study.taxonomy).exists()
    return read_taxonomy(
        built_in if is_built_in else finder.find(study.taxonomy).path, study.levels
    )
