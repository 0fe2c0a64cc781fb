"""Gathering a study's mistakes, so that all are reported at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from labels_matter.common.errors import InputError, with_notes


class Problems:
    def __init__(self) -> None:
        self._found: dict[str, str] = {}

    def add(self, key: str, message: str) -> None:
        """A mistake that several settings run into is told once, under the first."""
        self._found.setdefault(message, key)

    @contextmanager
    def under(self, key: str) -> Iterator[None]:
        """Note an InputError as a mistake in the setting `key`, and go on after the block."""
        try:
            yield
        except InputError as error:
            self.add(key, with_notes(str(error), error))

    def raise_any(self) -> None:
        if self._found:
            raise InputError("\n".join(f"{key}: {text}" for text, key in self._found.items()))
