"""A digest of the code that shapes a step's result.

Snakemake's own `code` trigger follows a script's modification time, so a reinstall would retrain
everything, and it misses imported modules. This follows the package's imports instead, and is
blind to comments, docstrings and layout.
"""

import ast
import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from labels_matter.io.files import write_text

PACKAGE = Path(__file__).parent.parent
# Parsing every module would double the time of a dry run, so each text is parsed once.
_MEMO = Path(".snakemake/labels-matter/code")
_OWN_TEXT = Path(__file__).read_bytes()
# Settings count by their values, in the stamps of the steps that use them, and the rest shape no
# result.
_NOT_CODE = ("study.", "common.version", "common.errors", "io.files")
# Edits that change no more than speed and rounding, as a new PyTorch may. Such code goes by the
# digest of the release before it, so that an upgrade keeps trained models.
_SAME_RESULTS = {"f3e7e06fb1587ac3": "3af3c37960330297"}  # models.training, in 0.1.0
_TEMPLATE_SUFFIXES = (".html", ".css", ".js", ".j2", ".jinja", ".mplstyle")


@cache
def code_digest(module: str) -> str:
    """For a module, named from within the package, with its imports and their templates."""
    modules = sorted(imported(module))
    texts = [_outline(name)[0] for name in modules]
    for package in sorted({name.partition(".")[0] for name in modules if "." in name}):
        texts += _templates(package)
    found = _sha(" ".join(texts).encode())
    return _SAME_RESULTS.get(found, found)


@cache
def _templates(package: str) -> list[str]:
    files = sorted((PACKAGE / package).rglob("*"))
    return [_sha(file.read_bytes()) for file in files if file.suffix in _TEMPLATE_SUFFIXES]


def imported(module: str) -> set[str]:
    """`module`, and each module of the package that it needs, directly or not."""
    found, waiting = {module}, [module]
    while waiting:
        for name in _outline(waiting.pop())[1]:
            if name not in found and not name.startswith(_NOT_CODE) and _file(name).is_file():
                found.add(name)
                waiting.append(name)
    return found


def _file(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"


def _sha(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _outline(module: str) -> tuple[str, list[str]]:
    """The digest of a module's syntax, and the dotted names that it imports from the package."""
    text = _file(module).read_bytes()
    memo = _MEMO / _sha(_OWN_TEXT + text)
    with suppress(FileNotFoundError):
        syntax, names = json.loads(memo.read_text())
        return syntax, names
    tree, imports = ast.parse(text), []
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                imports += [alias.name for alias in node.names]
            case ast.ImportFrom(module=str(parent)):
                imports += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node):
                del node.body[0]
    prefix = f"{PACKAGE.name}."
    names = [name.removeprefix(prefix) for name in imports if name.startswith(prefix)]
    outline = _sha(_spelled(tree).encode()), names
    with suppress(OSError):  # a dry run may be in a folder that cannot be written
        write_text(memo, json.dumps(outline))
    return outline


def _spelled(node: object) -> str:
    """Like `ast.dump`, but the same in every Python: without the empty fields that new ones add."""
    if isinstance(node, ast.AST):
        parts = [f"{k}={_spelled(v)}" for k, v in ast.iter_fields(node) if v not in (None, [])]
        return f"{type(node).__name__}({','.join(parts)})"
    return f"[{','.join(map(_spelled, node))}]" if isinstance(node, list) else ascii(node)
