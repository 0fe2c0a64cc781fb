import subprocess
import sys

import pytest
from pydantic import ValidationError

from labels_matter.common.errors import InputError
from labels_matter.io.features import read_features
from labels_matter.models import reader
from labels_matter.models.extraction import write_set
from labels_matter.models.objectives.labels import Labels
from labels_matter.models.objectives.pixels import Pixels
from labels_matter.models.objectives.vectors import Vectors
from labels_matter.models.recipe import as_json
from labels_matter.models.weights import open_weights, tensors_digest
from labels_matter.study.base import one_of
from labels_matter.study.conditions import Condition
from labels_matter.study.study import Study
from labels_matter.workflow.stages import PlannedTraining
from tests.models.other_kinds import Dense, Twins


def test_new_kinds_train_resume_and_extract(toy, tmp_path, epochs_run, monkeypatch):
    def train(folder, cap):
        objectives = (Twins(), Labels(labels="basic"))
        changes = {"encoder": Dense(), "objectives": objectives, "vectors": (None, None)}
        return toy.train("basic", folder, changes=changes, max_epochs=cap)

    train(tmp_path, 1)
    unbroken, resumed = train(tmp_path / "unbroken", 2), train(tmp_path, 2)
    assert epochs_run == [1, 1, 2, 2]
    assert len({tensors_digest(open_weights(one)["state"]) for one in (unbroken, resumed)}) == 1

    with pytest.raises(InputError, match="'dense' is no kind"):
        reader.Reader(resumed)
    monkeypatch.setattr(reader, "AnyEncoder", one_of(Dense))
    with pytest.raises(InputError, match="'twins' is no kind"):
        reader.Reader(resumed)
    monkeypatch.setattr(reader, "AnyObjective", one_of(Twins, Labels))
    write_set(reader.Reader(resumed), toy.sets["test"].open(), "test", tmp_path / "test.h5")
    found = read_features(tmp_path / "test.h5")
    assert found.features.shape == (240, 64)
    assert found.provenance["outputs"] == len(toy.plan.taxonomy.basic)


def test_objectives_refuse_what_cannot_work(toy):
    for objective, cause in [
        (Pixels(), "needs a decoder, and the encoder dense has none"),
        (Labels(labels="basik"), "no level 'basik'. Did you mean 'basic'"),
        (Labels(labels="basic", shuffled=True), "only renames"),
    ]:
        with pytest.raises(InputError, match=cause):
            study = toy.plan.study.model_copy(update={"encoder": Dense()})
            PlannedTraining((objective,)).check(study, toy.plan.files)


def test_each_way_to_write_an_objective():
    spelled = {"pixels": False, "labels": [], "vectors": "a", "word_vectors": None, "weight": 2}
    stages = ["pixels", [{"pixels": True, "shuffled": False}, {"labels": "A"}], spelled]
    assert Condition(stages=stages).stages == (
        (Pixels(),),
        (Pixels(), Labels(labels=["a"])),
        (Vectors(vectors="a", weight=2),),
    )


def test_an_unknown_encoder_is_refused():
    with pytest.raises(ValidationError, match="'vit' is no kind"):
        Study(name="a", taxonomy="toy.tsv", images={"train": "toy"}, encoder={"kind": "vit"})


def test_recorded_settings_hold_no_location():
    own = Vectors(vectors="a", word_vectors="https://me:secret@example.org/zh.vec")
    assert as_json(own) == as_json(Vectors(vectors="a"))


def loaded_by(module):
    code = f"import sys, labels_matter.{module}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return {name.removeprefix("labels_matter.") for name in done.stdout.split()}


def test_planning_loads_no_large_library():
    assert not {"torch", "numpy", "pandas"} & loaded_by("workflow.stages")


def test_training_loads_no_kind_and_nothing_of_extraction():
    unwanted = {"study.taxonomy", "study.kinds", "io.features", "models.reader"}
    assert not unwanted & loaded_by("models.training")
