import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from labels_matter.common.errors import InputError
from labels_matter.images.leakage.crops import recropped
from labels_matter.images.leakage.thumbnails import Thumbnails
from labels_matter.images.leakage.whole import near_duplicates


def test_toy_pictures_can_be_learned_and_are_no_duplicates(plan, stored, taxonomy_of):
    taxonomy = taxonomy_of("abcdefghijkl", "wwwxxxyyyzzz")
    train = stored(plan("toy", None, taxonomy))
    test = stored(plan("toy", None, taxonomy, part="val", per_class=20))
    model = KNeighborsClassifier(1).fit(train.pixels.reshape(720, -1) / 255, train.category)
    assert 0.5 < model.score(test.pixels.reshape(240, -1) / 255, test.category) < 0.97
    assert not list(near_duplicates(Thumbnails(np.concatenate([train.pixels, test.pixels]))))
    assert not list(recropped(Thumbnails(test.pixels), Thumbnails(train.pixels)))


def test_toy_pictures_go_by_position(plan, stored, taxonomy_of):
    first, renamed, regrouped = (
        plan("toy", None, taxonomy_of(basic, groups), per_class=2)
        for basic, groups in [("abcd", "xxyy"), (["<script>", *"=/."], "ppqq"), ("abcd", "xxxy")]
    )
    assert first.fingerprint == renamed.fingerprint != regrouped.fingerprint
    assert stored(first).digest == stored(renamed, threads=1).digest != stored(regrouped).digest


def test_the_toy_generators_limit(plan, stored, taxonomy_of):
    names = [str(number) for number in range(257)]
    assert len(set(stored(plan("toy", None, taxonomy_of(names[1:]), per_class=1)).category)) == 256
    with pytest.raises(InputError, match="16 groups of 16"):
        plan("toy", None, taxonomy_of(names))
