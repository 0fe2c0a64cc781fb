"""Listing the images of any source."""

from collections import Counter
from operator import attrgetter

from labels_matter.common.errors import InputError
from labels_matter.images.sources.source import Entry, Source, check_classes


def list_entries(source: Source) -> list[Entry]:
    """The source's images, sorted by category and id, without reading any."""
    entries = sorted(source.settings.entries(source), key=attrgetter("category", "image"))
    check_classes(source.place, source.categories, {entry.category for entry in entries})
    repeated = [image for image, count in Counter(e.image for e in entries).items() if count > 1]
    if repeated:
        raise InputError(f"{source.place} holds more than one {repeated[0]}.")
    return entries
