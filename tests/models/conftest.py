import pytest

from labels_matter.common.runs import Run
from labels_matter.embeddings.toy_meanings import write_toy_word_vectors
from labels_matter.embeddings.word_vectors import label_vectors
from labels_matter.images.build_store import build_store
from labels_matter.models.training import train_model
from labels_matter.study.loading import load_study
from labels_matter.workflow.layout import Layout
from labels_matter.workflow.plan import Plan
from labels_matter.workflow.shipped import STUDIES


class Toy:
    """The toy study's data, and its trainings without Snakemake."""

    def __init__(self, folder):
        self.plan = plan = Plan(load_study([STUDIES["toy"]], {"cache_dir": str(folder)}))
        self.folder, self.sets = folder, {k: one.selection for k, one in plan.pictures.items()}
        for part in ("train", "test"):
            build_store(plan.pictures[part].source, 28, self.sets[part].store, 1)
        write_toy_word_vectors(plan.taxonomy, folder / "toy.bin")
        asset = plan.finder.find(type(plan.study.word_vectors)(folder / "toy.bin"))
        for level in plan.taxonomy.levels:
            label_vectors(asset, plan.taxonomy.names(level), folder / f"{level}.h5")
        self.no_leaks = folder / "leakage.csv"
        self.no_leaks.write_text("set,image\n")

    def train(self, model, folder, seed=0, code="", **training):
        """Returns the weights file."""
        plan, layout, run = self.plan, Layout(folder), Run(model, seed)
        stage = plan.stages[model]
        train_model(
            run=run,
            targets=[(t, t.vectors and self.folder / f"{t.vectors}.h5") for t in stage.targets],
            start_from=stage.after and self.train(stage.after, folder, seed, code, **training),
            taxonomy=plan.labels(model),
            train=self.sets["train"],
            validation=self.sets["validation"],
            size=28,
            encoder=plan.study.encoder,
            training=plan.study.training.model_copy(update=training),
            precision_record=folder / "precision.txt",
            weights=layout.model(run),
            history=layout.model(run, "history.csv"),
            code=code,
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
