"""A small experiment on grey pictures."""

import numpy as np

from labels_matter.study.taxonomy import Taxonomy

# Each category's picture is a grey of this level. No two pairs are equally far apart.
GREY = {"ant": 170, "</script>": 10, "crème": 110, "dog": 0, "elk": 40}
BASIC = tuple(GREY)
TAXONOMY = Taxonomy(
    BASIC,
    {"basic": BASIC, "group": tuple("aabbb")},
    {"folder": tuple("54321"), "exemplar": ("shown.png",) * 5},
)
CONSENT = "Read <b>this</b> & agree.\n\n</script><img src=x onerror=alert(1)>"


def by_brightness(shown):
    a, b, c = (GREY[name] for name in shown)
    return int(np.argmin([abs(b - c), abs(a - c), abs(a - b)]))
