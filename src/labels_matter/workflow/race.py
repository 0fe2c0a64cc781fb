"""The jobs of a study's search. Their number is known beforehand, though not whom they train."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from math import ceil
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from labels_matter.analysis.inputs import Choices
from labels_matter.common.errors import InputError
from labels_matter.models.recipe import Recipe
from labels_matter.search.entrants import Entrants, Stage
from labels_matter.study.groupings import RANDOM, level_names
from labels_matter.study.search import MAX_CANDIDATES, WINNER
from labels_matter.workflow.code import TRAINING, code_digest
from labels_matter.workflow.image_sets import THINGS, plan_images
from labels_matter.workflow.problems import Problems
from labels_matter.workflow.stages import PlannedTraining

if TYPE_CHECKING:
    from labels_matter.workflow.plan import Plan


class Race:
    """A heat is a candidate's name in the first round, and later a place in the round before."""

    def __init__(self, plan: "Plan", problems: Problems, scratch: Path | None) -> None:
        assert plan.study.search, "only a study with a search has a race"
        self._plan, self.settings, study = plan, plan.study.search, plan.study
        self.baseline, cap = self.settings.baseline, study.training.max_epochs
        self.conditions = study.raced
        self.stages = {
            name: [PlannedTraining(one) for one in condition.stages] or [PlannedTraining(())]
            for name, condition in self.conditions.items()
        }
        self.candidates = [name for name in self.stages if name != self.baseline]
        self.epochs = [*(epochs for epochs in self.settings.rounds if epochs < cap), cap]
        # How many start each round.
        self.counts = [len(self.candidates)]
        for _ in self.epochs[1:]:
            self.counts.append(ceil(round(self.counts[-1] * self.settings.keep, 6)))
        self.study, self.images = study, plan.images
        if size := self.settings.size:
            side = round(study.images.side * size / study.images.size)
            smaller = study.images.model_copy(update={"size": size, "stored_size": side})
            self.study = study.model_copy(update={"images": smaller})
            given = plan.written, plan.finder, plan.layout, problems, scratch
            self.images = plan_images(self.study, *given)
        with problems.under("encoder"):
            study.encoder.first_weights(plan.files, self.study.images.size)
        self._alone = cache(lambda name: self._entrants([name]))
        self._check(problems)
        self.example = SimpleNamespace(round=1, entrant=self.baseline)  # one job's wildcards

    def _check(self, problems: Problems) -> None:
        plan = self._plan
        if not 2 <= len(self.candidates) <= MAX_CANDIDATES:
            problems.add(
                "search",
                f"It needs from 2 to {MAX_CANDIDATES:,} candidates beside the baseline, and has "
                f"{len(self.candidates):,}. Add `groupings`, or name `candidates`.",
            )
        for name, stages in self.stages.items():
            with problems.under(f"search.{name}"):
                for stage in stages:
                    stage.check(self.study, plan.files)
                if (
                    plan.study.uses_spose(self.conditions[name])
                    and plan.study.searched in plan.scoring.from_things
                ):
                    raise InputError(
                        "Labels from SPoSE cannot race on judgments of the trained categories that "
                        "come from THINGS or from SPoSE. Race on `things_benchmark`."
                    )

    @property
    def choices(self) -> Choices:
        name = self._plan.study.searched or ""
        return self._plan.scoring.choices(name, self._plan.layout.judgments(f"{name}.search"))

    def heats(self, number: int) -> list[Path]:
        places = [f"place.{k + 1}" for k in range(self.counts[number - 1])]
        return [self.heat(number, one) for one in (self.candidates if number == 1 else places)]

    def heat(self, number: int | str, entrant: str) -> Path:
        return self._plan.layout.work(f"search/round{number}/{entrant}.npz")

    def ranking(self, number: int | str) -> Path:
        return self._plan.layout.work(f"search/round{number}.csv")

    def of_heat(self, wildcards: Any) -> dict[str, Any]:
        number, (name, _, place) = int(wildcards.round), wildcards.entrant.partition(".")
        scored = self.images[THINGS if self.choices.of_concepts else "train"]
        return {
            "entrants": self._field if place else self._alone(name),
            "place": int(place or 1) - 1,
            "ranking": self.ranking(number - 1) if place else None,
            "epochs": self.epochs[number - 1],
            "folder": self._plan.layout.root / "search",
            "precision_record": self._plan.layout.precision,
            "choices": self.choices,
            "images": scored.selection,
            "leaks": scored.leaks,
        }

    def heat_inputs(self, wildcards: Any) -> list[Path]:
        job = self.of_heat(wildcards)
        files = [job["ranking"], job["choices"].judgments, job["images"].store, job["leaks"]]
        if wildcards.entrant == self.baseline and int(wildcards.round) > 1:
            # Its heats share one folder, and no ranking keeps them apart.
            files.append(self.heat(int(wildcards.round) - 1, self.baseline))
        return list(dict.fromkeys([*job["entrants"].files, *filter(None, files)]))

    def of_ranking(self, wildcards: Any) -> dict[str, Any]:
        number = int(wildcards.round)
        return {
            "heats": self.heats(number),
            "baseline": self.heat(number, self.baseline),
            "earlier": self.ranking(number - 1) if number > 1 else None,
            "number": number,
            "keep": [*self.counts, 1][number],
            "is_last": number == len(self.epochs),
            "choices": self.choices,
            "groupings": dict(self._levels()),
        }

    def _levels(self) -> Iterator[tuple[str, tuple[str, int, str]]]:
        groupings, taxonomy = self.study.all_groupings, self._plan.files.taxonomy
        for level, (name, _) in level_names(groupings).items():
            if level in self.stages and level not in self.study.definitions:
                own, count = groupings[name], len(taxonomy.names(level))
                yield level, (own.like or name, count, str(own.source == RANDOM).lower())

    def ranking_inputs(self, wildcards: Any) -> list[Path]:
        job = self.of_ranking(wildcards)
        files = job["baseline"], job["earlier"], job["choices"].judgments
        return [*job["heats"], *filter(None, files)]

    def epochs_left(self, wildcards: Mapping[str, str], each: float) -> float:
        """Of a heat or of the winner, if a whole stage takes `each`. Only a first stage resumes."""
        named = self.stages.get(wildcards.get("entrant", ""))
        stages = len(named) if named else fmean(map(len, self.stages.values()))
        if "round" not in wildcards:
            return stages * each
        number = int(wildcards["round"])
        before, after = (min(epochs, each) for epochs in [0, *self.epochs][number - 1 : number + 1])
        return stages * after - before

    @property
    def result(self) -> Path:
        return self.ranking(len(self.epochs))

    @property
    def examples(self) -> dict[str, Recipe]:
        """A training that stands for the heats', and one for the winner's, to time them by."""
        name = max(self.candidates, key=lambda name: bool(self.conditions[name].stages))
        fields = {"race": self._alone(name), WINNER: self._entrants([name], in_full=True)}
        return {key: field.stages[name][-1].recipe for key, field in fields.items()}

    @cached_property
    def _field(self) -> Entrants:
        return self._entrants(self.candidates)

    @cached_property
    def finalists(self) -> Entrants:
        """Every candidate as it would train if it won."""
        return self._entrants(self.candidates, in_full=True)

    def _entrants(self, names: list[str], in_full: bool = False) -> Entrants:
        plan = self._plan
        study, images = (plan.study, plan.images) if in_full else (self.study, self.images)

        def stage(planned: PlannedTraining) -> Stage:
            recipe = planned.recipe(study, plan.files, images, self.settings.seed)
            return Stage(recipe, code_digest(TRAINING, (recipe.encoder, recipe.objectives)))

        return Entrants({name: tuple(map(stage, self.stages[name])) for name in names})
