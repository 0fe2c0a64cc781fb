"""What the package's source says without being imported: its digest, and its functions' parameters.

Snakemake's own `code` trigger follows a script's modification time, so a reinstall would retrain
everything, and it misses imported modules. The digest here follows the package's imports. It is
blind to comments, docstrings, layout and the wording of errors.
"""

import ast
import hashlib
import json
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from labels_matter.io.files import write_text
from labels_matter.study.base import Kind
from labels_matter.study.digests import digest, nested

TRAINING = "labels_matter.models.training"

_PACKAGE = Path(__file__).parent.parent
# Parsing every module would double the time of a dry run, so each text is parsed once.
_MEMOS = Path(".snakemake/labels-matter/code")
_PARSER = Path(__file__).read_bytes()
# Settings count by their values, and the others shape no result.
_NOT_CODE = tuple(
    f"{_PACKAGE.name}.{name}" for name in ("study.", "common.version", "common.errors", "io.files")
)
_CODE_AFTER_ALL = f"{_PACKAGE.name}.study.taxonomy"
_TEMPLATE_SUFFIXES = (".html", ".css", ".js", ".bib")


class Source(NamedTuple):
    """`functions` gives each one's parameters, and whether they are required."""

    syntax: str
    imports: list[str]
    functions: dict[str, dict[str, bool]]


def code_digest(module: str, given: Any = None) -> str:
    """For a module with all that it imports, and for the kinds among the values in `given`."""
    kinds = {type(value).__module__ for value in nested(given) if isinstance(value, Kind)}
    return digest([_with_imports(name) for name in (module, *sorted(kinds))])


@cache
def _with_imports(module: str) -> str:
    modules = sorted(imported(module))
    folders = {file.parent for name in modules if (file := _file(name))} - {_PACKAGE}
    return digest([source(name).syntax for name in modules], list(map(_templates, sorted(folders))))


@cache
def _templates(folder: Path) -> list[str]:
    files = sorted(file for file in folder.glob("*/*") if file.suffix in _TEMPLATE_SUFFIXES)
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def imported(module: str) -> set[str]:
    """`module`, and each module of the package that importing it runs, directly or not."""
    found, waiting = {module}, [module]
    while waiting:
        name = waiting.pop()
        for other in (name.rpartition(".")[0], *source(name).imports):
            is_code = other == _CODE_AFTER_ALL or not other.startswith(_NOT_CODE)
            if other not in found and is_code and _file(other):
                found.add(other)
                waiting.append(other)
    return found


@cache
def _file(module: str) -> Path | None:
    package, *parts = module.split(".")
    path = _PACKAGE.joinpath(*parts)
    files = (path / "__init__.py", path.with_suffix(".py")) if package == _PACKAGE.name else ()
    return next(filter(Path.is_file, files), None)


@cache
def source(module: str) -> Source:
    """It is empty for a name that is no module of the package."""
    if not (file := _file(module)):
        return Source("", [], {})
    return read_source(file, module if file.stem == "__init__" else module.rpartition(".")[0])


def read_source(file: Path, package: str = "") -> Source:
    """`package` is where the file's relative imports start."""
    text = file.read_bytes()
    memo = _MEMOS / hashlib.sha256(_PARSER + package.encode() + text).hexdigest()[:24]
    with suppress(FileNotFoundError):
        return Source(*json.loads(memo.read_text()))
    tree, imports = _WhatRuns().visit(ast.parse(text)), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imports += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    functions = {f.name: _parameters(f.args) for f in tree.body if isinstance(f, ast.FunctionDef)}
    read = Source(digest(_spelled(tree)), imports, functions)
    with suppress(OSError):  # a dry run may be in a folder that cannot be written
        write_text(memo, json.dumps(read))
    return read


class _WhatRuns(ast.NodeTransformer):
    """Takes out what cannot shape a result."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node  # a docstring

    def visit_If(self, node: ast.If) -> Any:
        if isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
            node.body = []
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if isinstance(node.exc, ast.Call) and ast.unparse(node.exc.func) == "InputError":
            node.exc.args = []
        return node


def _parameters(arguments: ast.arguments) -> dict[str, bool]:
    optional = len(arguments.args) - len(arguments.defaults)
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    positional = {one.arg: place < optional for place, one in enumerate(arguments.args)}
    return positional | {one.arg: default is None for one, default in named}


def _spelled(node: object) -> str:
    """Like `ast.dump`, but the same in every Python: without the empty fields that new ones add."""
    if isinstance(node, ast.AST):
        parts = [f"{k}={_spelled(v)}" for k, v in ast.iter_fields(node) if v not in (None, [])]
        return f"{type(node).__name__}({','.join(parts)})"
    return f"[{','.join(map(_spelled, node))}]" if isinstance(node, list) else ascii(node)
