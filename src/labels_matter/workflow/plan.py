"""A study, checked against its taxonomy and its files, and laid out as runs. The rules read it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from labels_matter.analysis.inputs import Benchmark, Categories, Judged
from labels_matter.common.errors import InputError
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.io.assets import Asset, Finder
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.models.recipe import Recipe
from labels_matter.study.addresses import THINGS_REPEATS, TOY
from labels_matter.study.base import Location
from labels_matter.study.digests import nested
from labels_matter.study.judgments import JudgmentsFile, SimulatedJudgments
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import BASIC, Taxonomy, folded
from labels_matter.workflow.features_from import check_sent, usable_part
from labels_matter.workflow.image_sets import THINGS, PlannedImages, plan_images
from labels_matter.workflow.input_files import InputFiles, LabelVectors
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.problems import Problems
from labels_matter.workflow.records import Records
from labels_matter.workflow.shipped import ROOT
from labels_matter.workflow.stages import built_on, no_level, plan_stages

SPOSE, WORD_VECTORS = Run("spose", NO_SEED), Run("word_vectors", NO_SEED)


class Plan:
    """Raises an InputError that lists every mistake that can be found without reading the data.

    Given `noted`, it adds them to that instead, and raises only if the taxonomy cannot be read.
    Given `scratch`, it puts there whatever the study would write.
    """

    def __init__(
        self, study: Study, noted: Problems | None = None, scratch: Path | None = None
    ) -> None:
        problems = noted or Problems()
        if "data_dir" in study.model_fields_set and not study.data_dir.is_dir():
            problems.add("data_dir", f"{study.data_dir} is not a folder.")
        for key, folder in (("cache_dir", study.cache_dir), ("features_from", study.features_from)):
            if {"{", "}"} & set(str(folder)):
                problems.add(key, f"Snakemake cannot use a path with braces: {folder}")
        self.finder = Finder(study.data_dir, study.cache_dir)
        try:
            self.listed = _taxonomy(study, self.finder)
        except InputError as error:
            problems.add("taxonomy", str(error))
            problems.raise_any()
        # The order in which rows are `listed` counts only for the toy world, for judgments that
        # number their items, and for display.
        self.taxonomy = self.listed.by_name()

        sent = study.features_from
        self.study = study = usable_part(study, sent, self.finder) if sent else study
        self.trains = sent is None
        self.layout = Layout(scratch or Path("results", study.name), sent)
        folders = {"results": self.layout.root, "cache": study.cache_dir, "features_from": sent}
        self.records = Records({name: path for name, path in folders.items() if path})
        self.files = InputFiles(study, self.listed, self.finder, self.layout)
        self.group_level = self._group_level(problems)
        self.stages = plan_stages(study) if self.trains else {}
        self.condition_runs = self.runs_of(study.conditions)
        self.runs = self.runs_of((*study.conditions, *study.references))
        # Those with a vector for each image, and not only for each category.
        self.image_runs = self.runs_of((*study.conditions, *study.pretrained))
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
        self.uses_spose = SPOSE in self.runs or bool(self.simulated)
        self.rsa_targets = {t.name: (one.name, t) for one in study.rsa for t in one.targets}

        # These hold only what was found, so that `check` can go on past a mistake.
        self.images: dict[str, PlannedImages] = {}
        self.judgment_assets: dict[str, list[Asset]] = {}
        self.rsa_assets: dict[str, list[Asset]] = {}
        self.vectors: dict[Path, LabelVectors] = {}
        self.reference_vectors: LabelVectors | None = None
        self.concepts: Asset | None = None
        self.spose: list[Asset] = []
        self._find_peoples_data(problems)
        if sent:
            with problems.under("features_from"):
                check_sent(sent, self.feature_files(), study, self.taxonomy)
        else:
            given = study, self.listed, self.finder, self.layout
            self.images = plan_images(*given, problems, scratch)
            self._find_meanings(problems)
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
        sets = dict.fromkeys(("train", "test", *(s.name for s in self.study.rsa)), self.image_runs)
        sets["categories"] = self.category_runs + [SPOSE] * self.uses_spose
        if self.study.things_benchmark:
            sets[THINGS] = self.image_runs + self.concept_runs
        return {self.layout.features(run, name): run for name in sets for run in sets[name]}

    def recipe(self, run: Run) -> Recipe:
        stage = self.stages[run.model]
        return stage.recipe(
            self.study,
            self.taxonomy,
            run.seed,
            self.images["train"].selection,
            self.images["validation"].selection,
            lambda level, location: self.files.vectors(level, location).path,
            self.layout.model(Run(stage.after, run.seed)) if stage.after else None,
        )

    def training_inputs(self, run: Run) -> list[Path]:
        return list({value: None for value in nested(self.recipe(run)) if isinstance(value, Path)})

    def is_first_training(self, run: Run) -> bool:
        """A first training waits for every other input, so that a bad one stops it.

        Later ones do not, since that would retrain whenever, say, the judgments changed.
        """
        heirs = (Run(model, run.seed) for model in built_on(self.stages, run.model))
        made = (self.layout.model(run), *self.features("train", heirs).values())
        return not any(map(Path.exists, made))

    def epochs_left(self, rule: str, wildcards: Mapping[str, str], each: float) -> float:
        """The epochs of a job that has not begun, if a whole training takes `each`."""
        trains = rule == "train_model" and self.stages[wildcards["model"]].objectives
        return each if trains else 0

    def image_listing(self, images: str) -> Path | None:
        """A file whose `image` dataset lists the images of a set."""
        if not self.trains:
            return self.layout.features(self.image_runs[0], images)
        return self.images[images].selection.store if images in self.images else None

    def pretrained_weights(self, reference: str) -> Path:
        return self.study.cache_dir / "pretrained" / f"{self.study.pretrained[reference].model}.pt"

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
    def judged(self) -> Judged:
        """What odd-one-out judgments are scored from."""
        layout, study, benchmark = self.layout, self.study, None
        categories = Categories(
            {name: layout.judgments(name) for name in self.judgments},
            {run: layout.prototypes(run) for run in self.runs},
            self.taxonomy,
            self.group_level,
            {name: layout.held_out(name) for name in self.judgments if study.fit_spose},
        )
        if things := study.things_benchmark:
            benchmark = Benchmark(
                things.judgments.name,
                layout.judgments(things.judgments.name),
                self.taxonomy.ids["things_id"],
                self.features(THINGS),
                self.features(THINGS, self.concept_runs),
                layout.judgments(self.repeats.name) if self.repeats else None,
                things.collection if self.trains else "the pictures that were sent",
            )
        return Judged(categories, benchmark, study.similarity)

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
        higher = [level for level in self.taxonomy.levels if level != BASIC]
        if self.study.group_level is None:
            return "superordinate" if "superordinate" in higher else next(iter(higher), None)
        if folded(self.study.group_level) not in higher:
            problems.add("group_level", no_level(self.study.group_level, higher))
        return folded(self.study.group_level)

    def _find_peoples_data(self, problems: Problems) -> None:
        for name, settings in self.judgment_files.items():
            with problems.under(f"judgments.{name}"):
                self.judgment_assets[name] = self.files.judgment_assets(settings)
        for name, (_, target) in self.rsa_targets.items():
            with problems.under(f"rsa.{name}"):
                self.rsa_assets[name] = list(map(self.files.find, target.files))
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
                stage.check(self.taxonomy, self.study.encoder)
            for level, location in stage.word_vectors:
                if folded(level) in self.taxonomy.levels:
                    with problems.under("word_vectors"):
                        vectors = self.files.vectors(level, location)
                        self.vectors[vectors.path] = vectors
        if WORD_VECTORS in self.runs:
            with problems.under("word_vectors"):
                self.reference_vectors = self.files.vectors(BASIC)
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


def _taxonomy(study: Study, finder: Finder) -> Taxonomy:
    if study.taxonomy.is_address:
        raise InputError("It must be a file on this machine, and not an address.")
    built_in = ROOT / "studies" / study.taxonomy
    is_built_in = built_in.is_file() and not (study.data_dir / study.taxonomy).exists()
    return read_taxonomy(
        built_in if is_built_in else finder.find(study.taxonomy).path, study.levels
    )
