"""Where the workflow's own files are: inside an installed wheel, or else in the checkout."""

from pathlib import Path

from labels_matter.common.errors import InputError, suggestion

_PACKAGE = Path(__file__).resolve().parent.parent
ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent.parent
# Tells the workflow where `labels-matter run` was typed, since `-d` moves it elsewhere.
SHELL_VARIABLE = "LABELS_MATTER_SHELL_FOLDER"
STUDIES = {
    "toy": ROOT / "studies" / "toy.yaml",
    "tiny": ROOT / "studies" / "tiny.yaml",
    "wide": ROOT / "studies" / "wide.yaml",
    "paper": ROOT / "config.yaml",
}


def study_file(study: str) -> Path:
    """The YAML file of a built-in study, or the one at the path `study`."""
    path = STUDIES.get(study, Path(study).expanduser())
    if not path.is_file():
        raise InputError(
            f"{study!r} is neither a study's YAML file nor one of {', '.join(STUDIES)}."
            + suggestion(study, STUDIES)
        )
    return path.resolve()
