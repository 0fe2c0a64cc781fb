from dataclasses import replace
from importlib import import_module

import pytest

from labels_matter.common.runs import Run
from labels_matter.images.build_store import build_store
from labels_matter.models.loop import Loop
from labels_matter.models.training import train_model
from labels_matter.study.conditions import PRESETS
from labels_matter.study.loading import load_study
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.preparations import preparations
from labels_matter.workflow.shipped import STUDIES
from labels_matter.workflow.steps import script_function


class Toy:
    """The toy study's data, and its trainings without Snakemake."""

    def __init__(self, folder):
        settings = {"cache_dir": str(folder), "conditions": list(PRESETS), "references": []}
        self.plan = plan = Plan(load_study([STUDIES["toy"]], settings), scratch=folder)
        self.folder, self.sets = folder, {k: one.selection for k, one in plan.images.items()}
        for part in ("train", "test"):
            build_store(plan.images[part].source, 28, self.sets[part].store, 1)
        self.no_leaks = folder / "leakage.csv"
        self.no_leaks.write_text("set,image\n")

    def prepare(self):
        """Run the jobs that make the tables which trainings have asked for."""
        for job in preparations(self.plan):
            if not job.output.exists() and "judgments" not in job.rule:
                module, name = script_function(job.rule)
                getattr(import_module(module), name)(**job.arguments, output=job.output)

    def train(self, model, folder, seed=0, code="", changes=None, snapshots=(), **training):
        """Returns the weights file. `changes` replace parts of the recipe."""
        layout, run, stage = Layout(folder), Run(model, seed), self.plan.stages[model]
        changes = dict(changes or {})
        study = self.plan.study.model_copy(update={k: changes[k] for k in {"encoder"} & {*changes}})
        before = stage.after and self.train(stage.after, folder, seed, code, changes, **training)
        stage = replace(stage, objectives=changes.get("objectives", stage.objectives))
        recipe = stage.recipe(study, self.plan.files, self.plan.images, seed, before)
        self.prepare()
        training = recipe.training.model_copy(update=training)
        train_model(
            model=model,
            recipe=replace(recipe, training=training, **changes),
            code=code,
            snapshots=snapshots,
            precision_record=folder / "precision.txt",
            weights=layout.model(run),
            history=layout.model(run, "history.csv"),
        )
        return layout.model(run)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return Toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def trained(toy, tmp_path_factory):
    """A condition's weights under the toy study's own settings. Each is trained once."""
    folder = tmp_path_factory.mktemp("trained")
    return lambda model: toy.train(model, folder)


@pytest.fixture
def epochs_run(monkeypatch):
    """The number of each epoch that is trained. It dies in those that `.fatal` holds."""

    class Epochs(list):
        fatal = ()

    run, train_epoch = Epochs(), Loop._train_epoch

    def watched(self, step, optimiser, epoch):
        loss = train_epoch(self, step, optimiser, epoch)
        if epoch in run.fatal:
            raise KeyboardInterrupt
        run.append(epoch)
        return loss

    monkeypatch.setattr(Loop, "_train_epoch", watched)
    return run
