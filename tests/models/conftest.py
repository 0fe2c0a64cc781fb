from dataclasses import replace

import pytest

from labels_matter.common.runs import Run
from labels_matter.embeddings.toy_meanings import write_toy_word_vectors
from labels_matter.embeddings.word_vectors import label_vectors
from labels_matter.images.build_store import build_store
from labels_matter.models.loop import Loop
from labels_matter.models.training import train_model
from labels_matter.study.loading import load_study
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.shipped import STUDIES


class Toy:
    """The toy study's data, and its trainings without Snakemake."""

    def __init__(self, folder):
        self.plan = plan = Plan(load_study([STUDIES["toy"]], {"cache_dir": str(folder)}))
        self.folder, self.sets = folder, {k: one.selection for k, one in plan.images.items()}
        for part in ("train", "test"):
            build_store(plan.images[part].source, 28, self.sets[part].store, 1)
        write_toy_word_vectors(plan.taxonomy, folder / "toy.bin")
        asset = plan.finder.find(type(plan.study.word_vectors)(folder / "toy.bin"))
        for level in plan.taxonomy.levels:
            label_vectors(asset, plan.taxonomy.names(level), folder / f"{level}.h5")
        self.no_leaks = folder / "leakage.csv"
        self.no_leaks.write_text("set,image\n")

    def train(self, model, folder, seed=0, code="", changes=None, **training):
        """Returns the weights file. `changes` replace parts of the recipe."""
        layout, run, stage = Layout(folder), Run(model, seed), self.plan.stages[model]
        recipe = stage.recipe(
            self.plan.study,
            self.plan.taxonomy,
            seed,
            self.sets["train"],
            self.sets["validation"],
            lambda level, _: self.folder / f"{level}.h5",
            stage.after and self.train(stage.after, folder, seed, code, changes, **training),
        )
        training = recipe.training.model_copy(update=training)
        train_model(
            model=model,
            recipe=replace(recipe, training=training, **changes or {}),
            code=code,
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

    def watched(self, step, epoch):
        loss = train_epoch(self, step, epoch)
        if epoch in run.fatal:
            raise KeyboardInterrupt
        run.append(epoch)
        return loss

    monkeypatch.setattr(Loop, "_train_epoch", watched)
    return run
