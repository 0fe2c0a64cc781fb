"""The image source `things_cc0`: a photograph of each THINGS concept that needs no password."""

from typing import Literal

from labels_matter.images.sources.things import Things
from labels_matter.study.addresses import THINGS_VALIDATION, Published
from labels_matter.study.base import Location


class ThingsCc0(Things):
    """THINGSplus' public-domain photographs: the zip, or its folder. By `things_id`."""

    title = "THINGSplus' public-domain photographs"
    address = Location("https://osf.io/download/wb36u/")
    published = Published(
        ("images_THINGSplus-CC0.zip", "images_THINGSplus-CC0", "object_images_CC0"),
        "sha256:ed86912f6848ac5cf8b405a727f875295cc081cdd64271e80ae4d607b7d447e3",
    )
    terms = unlocked_by = None
    images_per_class = 1
    has_bare_names = True
    benchmark_triplets = THINGS_VALIDATION
    benchmark_title = "THINGSplus' public-domain set, which is not the one that participants saw"

    kind: Literal["things_cc0"] = "things_cc0"  # type: ignore[assignment]
