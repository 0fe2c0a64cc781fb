"""The THINGS benchmark's settings: what is downloaded, what is found, and what `check` counts."""

import itertools

import pytest

from labels_matter.analysis.kinds.of_prototypes import Triplets
from labels_matter.study import addresses
from labels_matter.study.benchmark import ThingsBenchmark
from labels_matter.study.images import Images
from labels_matter.study.kinds import Things, ThingsCc0
from labels_matter.study.loading import load_study
from labels_matter.workflow.plan import WORD_VECTORS, Plan
from labels_matter.workflow.shipped import STUDIES
from tests.archives import pictures, write_files, write_zip

CONCEPTS = ["cat", "dog", "saw", "awl", "yak", "elk"]
OF_THE_BENCHMARK = (ThingsCc0.address, addresses.THINGS_VALIDATION)


@pytest.fixture
def tiny(tmp_path):
    return lambda **more: Plan(load_study([STUDIES["tiny"]], {"data_dir": str(tmp_path)} | more))


def test_tiny_meets_people_with_two_checked_downloads_and_no_password(tiny):
    plan = tiny()
    downloads = {asset.url: asset for asset in plan.assets}
    assert all(downloads[address].checksum for address in OF_THE_BENCHMARK)
    assert not any(asset.terms or asset.unlocked_by for asset in plan.assets)
    assert not {Things.address, addresses.THINGS_TRIPLETS} & set(downloads)
    assert (
        plan.scoring.judged.benchmark.repeats is None
        and WORD_VECTORS in plan.scoring.judged.benchmark.tabled
    )


@pytest.mark.parametrize("name", ["images_THINGSplus-CC0.zip", "object_images_CC0"])
def test_copies_in_data_dir_are_used(tiny, tmp_path, name):
    (write_zip if name.endswith("zip") else write_files)(tmp_path / name, {"cat.jpg": b""})
    (tmp_path / "validationset.txt").write_text("5 3 2\n")
    assets = tiny().assets
    assert {tmp_path / name, tmp_path / "validationset.txt"} <= {asset.path for asset in assets}
    assert not {*OF_THE_BENCHMARK} & {asset.url for asset in assets}


@pytest.mark.parametrize("images", ["things_cc0", {"kind": "things_cc0"}, ThingsCc0()])
def test_the_cc0_photographs_come_with_the_validation_triplets(images):
    assert ThingsBenchmark(images=images).judgments.file == addresses.THINGS_VALIDATION
    assert ThingsBenchmark(images=images, judgments="mine.txt").judgments.file == "mine.txt"
    assert ThingsBenchmark().judgments.file == addresses.THINGS_TRIPLETS


def test_repeats_are_the_named_file_or_a_usual_one_of_people(tiny, tmp_path):
    write_files(tmp_path, dict.fromkeys(["triplets_noise_ceiling.txt", "mine.txt"], b"5 3 2\n"))
    assert tiny().repeats.file == "triplets_noise_ceiling.txt"
    assert tiny(things_benchmark={"repeats": "mine.txt"}).repeats.file == "mine.txt"
    simulated = {"judgments": {"file": "mine.txt", "source": "simulated"}}
    assert tiny(things_benchmark=simulated).repeats is None


@pytest.mark.parametrize(
    ("kind", "said", "expected"),
    [
        *[(kind, None, True) for kind in ("tiny_imagenet", "ilsvrc2012", "imagenet_classes")],
        *[("tiny_imagenet", False, False), ("toy", None, False), ("toy", True, True)],
    ],
)
def test_whether_training_saw_imagenet(kind, said, expected):
    assert Images(train=kind, from_imagenet=said).trains_on_imagenet is expected


@pytest.fixture
def checked(study, home, command):
    """Checks the 20 triplets of six concepts, given the photographs' names."""
    (home / "taxonomy.csv").write_text("basic,things_id\ncat,cat\ndog,dog\nsaw,saw\nawl,awl\n")
    (home / "ids.txt").write_text("\n".join(CONCEPTS))
    rows = (" ".join(map(str, one)) for one in itertools.combinations(range(5, -1, -1), 3))
    (home / "all.txt").write_text("\n".join(rows))

    def check(names, kind="things", from_imagenet="false"):
        made = pictures(names, 1, size=(16, 16))
        write_files(home / "things", {f"{name}.jpg": made[name][0] for name in names})
        file = study(
            "things_concepts: ids.txt\n"
            "things_benchmark:\n  judgments: all.txt\n"
            f"  images: {{kind: {kind}, location: things}}\n"
            "images: {size: 28, train: {kind: folder, location: photos}, "
            f"from_imagenet: {from_imagenet}}}"
        )
        return command("check", file)

    return check


@pytest.mark.parametrize(
    ("kind", "from_imagenet", "scored"),
    [("things", "true", 4), ("things_cc0", "false", 10), ("folder", "false", 10)],
)
def test_check_counts_the_triplets_that_have_photographs(checked, kind, from_imagenet, scored):
    names = ["a/cat_01b", "a/Dog_01b", "b/saw_01b", "b/awl_02s", "b/yak_03n", "b/logo"]
    status, out, err = checked(names, kind, from_imagenet)
    assert (status, err) == (0, "")
    assert f"Judgments all: {scored} human will be scored" in out
    assert f"left out: {20 - scored} a concept has no photograph" in out
    assert "with reference images: 1\n" in out


def test_check_refuses_photographs_that_cover_no_triplet(checked):
    status, _, err = checked(["cat", "dog"])
    assert status and "None of the 20 triplets" in err and "2 of its 6 concepts" in err


def test_the_benchmark_alone_asks_for_no_features_of_the_training_pictures(tmp_path):
    given = {"judgments": [], "cache_dir": str(tmp_path), "data_dir": str(tmp_path)}
    plan = Plan(load_study([STUDIES["tiny"]], given))
    files = Triplets().files(Triplets().inputs(plan))
    assert {path.name for path in files} == {"things.h5"}
