import ast

import pytest

from labels_matter.workflow.code import _spelled, code_digest, imported


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_syntax_is_spelled_alike_in_every_python():
    tree = ast.parse("def f(x=0): return f'{x}' or None")
    assert _spelled(tree) == (
        "Module(body=[FunctionDef(name='f',args=arguments(args=[arg(arg='x')],"
        "defaults=[Constant(value=0)]),body=[Return(value=BoolOp(op=Or(),values=[JoinedStr("
        "values=[FormattedValue(value=Name(id='x',ctx=Load()),conversion=-1)]),Constant()]))])])"
    )


def test_an_upgrade_keeps_the_models_that_the_first_release_trained():
    """If this fails, see "Steps and stamps" in docs/architecture.md."""
    assert code_digest("models.training") == "3af3c37960330297"


def test_training_depends_on_no_measure_reader_or_report():
    outside = {name for name in imported("models.training") if not name.startswith("models.")}
    assert outside == {
        "io.features",
        "images.selection",
        "images.store",
        "runs",
        "stamps",
        "taxonomy",
    }
