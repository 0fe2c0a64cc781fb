"""Exemplars in a study whose test pictures are a share of its one source."""

import pytest

from labels_matter.images.build_store import build_store
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import Plan
from tests.archives import pictures, write_folder

PARTS = ("train", "validation", "test")


@pytest.fixture
def split(study, home):
    def split(exemplar=None):
        rows = f"basic,exemplar\ncat,{exemplar}\ndog,{exemplar}" if exemplar else "basic\ncat\ndog"
        (home / "taxonomy.csv").write_text(rows)
        sets = Plan(load_study([study()])).images
        if not (store := sets["test"].selection.store).exists():
            build_store(sets["test"].source, 8, store, 1)
        return [set(sets[part].selection.open().image) for part in PARTS]

    return split


def test_any_picture_can_be_the_exemplar_and_displaces_one_other(split):
    plain = split()
    for number in range(10):
        named = {f"cat/{number}.jpg", f"dog/{number}.jpg"}
        parts = split(f"{number}.JPG")
        assert named <= parts[2]
        assert list(map(len, parts)) == list(map(len, plain))
        assert set.union(*parts) == set.union(*plain)
        # So where both were test pictures anyway, the split is as it is without exemplars.
        moved = sum(len(now - then) for now, then in zip(parts, plain, strict=True))
        assert moved == 2 * len(named - plain[2])


def test_more_photographs_disqualify_no_exemplar(split, home):
    for count in (10, 11, 17, 40):
        write_folder(home / "photos", pictures(("cat", "dog"), count, (8, 8)))
        assert {"cat/3.jpg", "dog/3.jpg"} <= split("3")[2]
