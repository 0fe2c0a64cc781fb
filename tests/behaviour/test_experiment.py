import numpy as np
import pytest
from PIL import Image

from labels_matter.behaviour.read import read_judgments
from labels_matter.common.errors import InputError
from labels_matter.measures.odd_one_out import odd_one_out_accuracy
from labels_matter.study.judgments import Reading
from labels_matter.study.taxonomy import Taxonomy
from tests.archives import write_files
from tests.behaviour.greys import BASIC, GREY, TAXONOMY, by_brightness
from tests.participants import Participant, play, serving


def test_participants_with_a_known_rule_are_recovered_exactly(export, tmp_path):
    site = export()
    for number, grey in enumerate(GREY.values()):
        assert np.asarray(Image.open(site / f"pictures/{number}.jpg")).mean() == grey
    given = play(
        site,
        [
            Participant(by_brightness, "PROLIFIC_PID=P1&list=1", reload_after=5),
            Participant(lambda _: 0, "workerId=M2&list=2", touch=True),
            Participant(by_brightness, "workerId=M3", attentive=False),
            Participant(lambda _: 1, "PROLIFIC_PID=P1"),
        ],
        tmp_path / "answers",
    )
    judgments = read_judgments(tmp_path / "answers", Reading(), TAXONOMY)
    assert judgments.exclusions == {
        **{"repeated submission": 12, "failed catch trials": 12},
        **{"catch trial": 4, "under 500 ms": 0},
    }
    kept = [(shown, choice) for shown, choice in given[0] + given[1] if len(set(shown)) == 3]
    assert np.array(BASIC)[judgments.triplets].tolist() == [shown for shown, _ in kept]
    assert judgments.choice.tolist() == [choice for _, choice in kept]
    assert judgments.response_ms.min() >= 900

    agreed = sum(by_brightness(shown) == choice for shown, choice in kept)
    assert 10 < agreed < 20
    vectors = np.array(list(GREY.values()))[:, None]
    assert odd_one_out_accuracy(vectors, judgments.odd_last(), "euclidean") == agreed / 20


def test_the_export_needs_exemplars(export):
    with pytest.raises(InputError, match="Add a column 'exemplar'"):
        export(Taxonomy(BASIC, TAXONOMY.levels, {"folder": TAXONOMY.ids["folder"]}))


def test_another_package_than_the_pinned_one_is_refused(export, packages):
    with serving(packages["jspsych"].parent) as mirror, pytest.raises(InputError, match="sha256"):
        export(jspsych=mirror.address + packages["jspsych_preload"].name)


def test_a_new_export_removes_only_its_own_earlier_pictures(export):
    site = export()
    theirs = {"save.php": b"<?php", "answers/1.json": b"{}", "pictures/9.jpg": b"a logo"}
    write_files(site, theirs)
    ids = {name: column[:4] for name, column in TAXONOMY.ids.items()}
    export(Taxonomy(BASIC[:4], {"basic": BASIC[:4], "group": tuple("aabb")}, ids))
    assert sorted(picture.stem for picture in (site / "pictures").iterdir()) == list("01239")
    assert {name: (site / name).read_bytes() for name in theirs} == theirs
