"""The files that hold what the page shows, as links from the page's folder."""

from pathlib import Path
from urllib.parse import quote

# For each kind of thing, its folders in order of preference, and the formats in each.
_PLACES = {
    "table": {
        "tables/paper": {"csv": "CSV", "md": "Markdown", "tex": "LaTeX"},
        "tables": {"csv": "CSV"},
    },
    "figure": {folder: {"png": "PNG", "pdf": "PDF"} for folder in ("figures", "simulation")},
}


def links(results: Path, kind: str, name: str) -> dict[str, str]:
    """The address of each format of a table or a figure, by the format's name."""
    for folder, formats in _PLACES[kind].items():
        files = {called: f"{folder}/{name}.{suffix}" for suffix, called in formats.items()}
        if all((results / file).is_file() for file in files.values()):
            return {called: quote(file) for called, file in files.items()}
    return {}
