"""Citing works by their keys in references.bib, and listing those that were cited."""

import re
from importlib.resources import files


class Citations:
    def __init__(self) -> None:
        text = (files(__package__) / "templates" / "references.bib").read_text(encoding="utf-8")
        self._entries = {re.split("[{,]", one)[1]: one.strip() for one in text.split("\n\n")}
        self._cited: set[str] = set()

    def __call__(self, *keys: str) -> str:
        """Such as ` (Chen et al., 2020)`, with its space. It is empty for no keys."""
        self._cited.update(keys)
        return f" ({'; '.join(map(self._short, keys))})" if keys else ""

    def _short(self, key: str) -> str:
        authors = re.findall(r"author = \{(.*)\}", self._entries[key])[0].split(" and ")
        names = [author.partition(",")[0] for author in authors]
        return f"{names[0] + ' et al.' if names[2:] else ' and '.join(names)}, {key[-4:]}"

    @property
    def bibtex(self) -> str:
        return "\n\n".join(self._entries[key] for key in sorted(self._cited))
