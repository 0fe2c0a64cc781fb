"""A study, checked against its taxonomy and its files, and laid out as runs. The rules read it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from labels_matter.analysis.inputs import Benchmark, Categories
from labels_matter.common.errors import InputError
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.io.assets import Asset, Finder
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.addresses import THINGS_REPEATS, TOY
from labels_matter.study.base import Location
from labels_matter.study.conditions import Target
from labels_matter.study.judgments import JudgmentsFile, SimulatedJudgments
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import BASIC, Taxonomy, folded
from labels_matter.workflow.features_from import check_borrowed, usable_with_borrowed
from labels_matter.workflow.image_sets import THINGS, PlannedImages, plan_images
from labels_matter.workflow.input_files import LabelVectors, Sources
from labels_matter.workflow.layout import Layout, run_of
from labels_matter.workflow.problems import Problems
from labels_matter.workflow.shipped import ROOT
from labels_matter.workflow.stages import built_on, no_level, plan_stages

SPOSE, WORD_VECTORS = Run("spose", NO_SEED), Run("word_vectors", NO_SEED)
CHECKED = "checked"
BRIDGE = ("autoencoder", "autoencoder_with_labels")


class Plan:
    """Raises an InputError that lists every mistake that can be found without reading the data.

    Given `noted`, it adds them to that instead, and raises only if the taxonomy cannot be read.
    """

    def __init__(self, study: Study, noted: Problems | None = None) -> None:
        problems = noted or Problems()
        if "data_dir" in study.model_fields_set and not study.data_dir.is_dir():
            problems.add("data_dir", f"{study.data_dir} is not a folder.")
        for key, folder in (("cache_dir", study.cache_dir), ("features_from", study.features_from)):
            if {"{", "}"} & set(str(folder)):
                problems.add(key, f"Snakemake cannot use a path with braces: {folder}")
        self.finder = Finder(study.data_dir, study.cache_dir)
        try:
            self.taxonomy = _taxonomy(study, self.finder)
        except InputError as error:
            problems.add("taxonomy", str(error))
            problems.raise_any()

        self.study = study = (
            usable_with_borrowed(study, self.finder) if study.features_from else study
        )
        self.trains = study.features_from is None
        self.layout = Layout(Path("results", study.name), study.features_from)
        self.sources = Sources(study, self.taxonomy, self.finder, self.layout)
        self.group_level = self._group_level(problems)
        self.stages = plan_stages(study) if self.trains else {}
        self.condition_runs = self.runs_of(study.conditions)
        self.runs = self.runs_of((*study.conditions, *study.references))
        # Those with a vector for each picture, and not only for each category.
        self.picture_runs = self.runs_of((*study.conditions, *study.pretrained))
        self.category_runs = [run for run in self.runs if run not in self.picture_runs]
        self.concept_runs = self._concept_runs()
        self.bridged = BRIDGE if set(BRIDGE) <= set(study.conditions) else ()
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
        self.rsa_targets = {t.name: (one.name, t) for one in study.rsa for t in one.targets}

        self.pictures: dict[str, PlannedImages] = {}
        self.vectors: dict[str, LabelVectors] = {}
        self._borrowed: dict[Path, str] = {}
        self._find_peoples_data(problems)
        if self.trains:
            self.pictures = plan_images(study, self.taxonomy, self.finder, self.layout, problems)
            self._find_meanings(problems)
        else:
            with problems.under("features_from"):
                needed = [self.layout.features(SPOSE, "categories")] if self.simulated else []
                self._borrowed = check_borrowed(study, needed + self.feature_files(), self.finder)
        if not noted:
            problems.raise_any()

    def runs_of(self, models: Iterable[str]) -> list[Run]:
        return [
            Run(model, seed)
            for model in models
            for seed in (self.study.seeds if model in self.study.conditions else [NO_SEED])
        ]

    def features(self, images: str, runs: Iterable[Run] | None = None) -> dict[Run, Path]:
        chosen = self.picture_runs if runs is None else runs
        return {run: self.layout.features(run, images) for run in chosen}

    def feature_files(self) -> list[Path]:
        files = [
            self.features(name) for name in ("train", "test", *(s.name for s in self.study.rsa))
        ]
        files.append(self.features("categories", self.category_runs))
        if self.study.things_benchmark:
            files.append(self.features(THINGS, self.picture_runs + self.concept_runs))
        return [path for by_run in files for path in by_run.values()]

    def borrowed_for(self, wildcards: Any) -> list[str]:
        """Under `features_from`, the fingerprints of a job's own run's files, or else of all."""
        folder = (
            self.layout.features(run_of(wildcards), "").parent if wildcards.get("seed") else None
        )
        return [found for path, found in self._borrowed.items() if folder in (None, path.parent)]

    def targets(self, model: str) -> list[tuple[Target, Path | None]]:
        """What a model is trained on, each target with the file of its word vectors."""
        return [
            (t, self.sources.vectors(t.vectors, t.word_vectors).path if t.vectors else None)
            for t in self.stages[model].targets
        ]

    def labels(self, model: str) -> Taxonomy:
        """The part of the taxonomy that a model sees, so that edits to the rest retrain nothing."""
        used = sorted({folded(level) for t in self.stages[model].targets for level in t.levels})
        return Taxonomy(self.taxonomy.basic, {k: self.taxonomy.levels[k] for k in used}, {})

    def earlier_stage(self, run: Run) -> Path | None:
        after = self.stages[run.model].after
        return self.layout.model(Run(after, run.seed)) if after else None

    def training_inputs(self, run: Run, scheduling: bool) -> list[Path]:
        """A first training also waits for every other input, so that a bad one stops it.

        Later ones do not: that would retrain whenever, say, the judgments changed. Nor does a
        cluster's job, which sees the folder only after its old weights were removed.
        """
        needed = [self.earlier_stage(run), *(path for _, path in self.targets(run.model))]
        heirs = (Run(model, run.seed) for model in built_on(self.stages, run.model))
        made = (self.layout.model(run), *self.features("train", heirs).values())
        first = scheduling and not any(map(Path.exists, made))
        return [*filter(None, needed), *([self.layout.prepared(CHECKED)] if first else [])]

    @cached_property
    def prepared(self) -> list[Path]:
        """Every input in the form that the study reads it in. Making these checks them all."""
        layout, study = self.layout, self.study
        files = [
            *(layout.judgments(name) for name in (*self.judgment_files, *self.simulated)),
            *(layout.dissimilarities(name) for name in self.rsa_targets),
            *(path for one in self.pictures.values() for path in one.files),
            *(vectors.path for vectors in self.vectors.values()),
            *(layout.features(run, "categories") for run in self.category_runs),
        ]
        if self.trains:
            files += [layout.prepared(f"layers/{name}.txt") for name in study.pretrained]
            files.append(layout.table("images"))
        return list(dict.fromkeys(files))

    @property
    def concepts(self) -> Asset:
        return self.sources.find(self.study.things_concepts)

    def rsa_assets(self, target: str) -> list[Asset]:
        return [self.sources.find(file) for file in self.rsa_targets[target][1].files]

    def rsa_pictures(self, target: str) -> Path:
        """A file whose `image` dataset lists the pictures that the target's items must name."""
        images = self.rsa_targets[target][0]
        if self.trains:
            return self.pictures[images].selection.store
        return self.layout.features(self.picture_runs[0], images)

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
        pictures = (asset for one in self.pictures.values() for asset in one.source.assets)
        return list(dict.fromkeys([*pictures, *self.sources.found.values()]))

    @property
    def categories(self) -> Categories:
        """What the judgments of the study's own categories are scored from."""
        layout = self.layout
        return Categories(
            {name: layout.judgments(name) for name in self.judgments},
            {run: layout.prototypes(run) for run in self.runs},
            self.taxonomy,
            self.group_level,
            {name: layout.held_out(name) for name in self.judgments if self.study.fit_spose},
        )

    @property
    def benchmark(self) -> Benchmark | None:
        if not self.study.things_benchmark:
            return None
        name = self.study.things_benchmark.judgments.name
        return Benchmark(
            name,
            self.layout.judgments(name),
            self.taxonomy.ids["things_id"],
            self.features(THINGS),
            self.features(THINGS, self.concept_runs),
            self.layout.judgments(self.repeats.name) if self.repeats else None,
            self.study.things_benchmark.collection
            if self.trains
            else "the pictures that were sent",
        )

    def _concept_runs(self) -> list[Run]:
        """The references that have a vector for each THINGS concept."""
        tables = {SPOSE: self.study.spose, WORD_VECTORS: self.study.word_vectors}
        return [
            run
            for run in self.category_runs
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
                self.sources.judgment_assets(settings)
        for name in self.rsa_targets:
            with problems.under(f"rsa.{name}"):
                self.rsa_assets(name)
        if self.study.things_benchmark and "things_id" not in self.taxonomy.ids:
            problems.add(
                "things_benchmark",
                "The taxonomy needs a things_id column, to tell which concepts were trained on.",
            )

    def _find_meanings(self, problems: Problems) -> None:
        """The levels and word vectors that conditions name, and what the references need."""
        for model, stage in self.stages.items():
            with problems.under(f"conditions.{model}"):
                stage.check(self.taxonomy)
            for target in stage.targets:
                if target.vectors and folded(target.vectors) in self.taxonomy.levels:
                    with problems.under("word_vectors"):
                        vectors = self.sources.vectors(target.vectors, target.word_vectors)
                        self.vectors[vectors.path.stem] = vectors
        if WORD_VECTORS in self.runs:
            with problems.under("word_vectors"):
                self.sources.vectors(BASIC)
        if (SPOSE in self.runs or self.simulated) and self.study.spose != TOY:
            with problems.under("spose"):
                self.sources.spose()
                if "things_id" not in self.taxonomy.ids:
                    raise InputError(
                        "SPoSE, and observers simulated from it, need a things_id column in the "
                        "taxonomy."
                    )


def _taxonomy(study: Study, finder: Finder) -> Taxonomy:
    if study.taxonomy.is_address:
        raise InputError("It must be a file on this machine, and not an address.")
    built_in = ROOT / "studies" / study.taxonomy
    is_built_in = built_in.is_file() and not (study.data_dir / study.taxonomy).exists()
    return read_taxonomy(
        built_in if is_built_in else finder.find(study.taxonomy).path, study.levels
    )
