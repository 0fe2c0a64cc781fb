import pytest
from PIL import Image

from labels_matter.behaviour.export import export_experiment
from labels_matter.images.sources.folder import Folder
from labels_matter.io.assets import Finder
from labels_matter.study.experiment import Experiment
from labels_matter.study.judgments import Design
from tests.behaviour.greys import CONSENT, GREY, TAXONOMY
from tests.participants import jspsych_packages, serving


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    return jspsych_packages(tmp_path_factory.mktemp("npm"))


@pytest.fixture
def export(tmp_path, packages):
    for folder, grey in zip(TAXONOMY.ids["folder"], GREY.values(), strict=True):
        (tmp_path / "images" / folder).mkdir(parents=True)
        Image.new("L", (60, 40), grey).save(tmp_path / "images" / folder / "shown.png")
        Image.new("L", (60, 40), 255).save(tmp_path / "images" / folder / "other.png")

    def export(taxonomy=TAXONOMY, **settings):
        finder = Finder(tmp_path, tmp_path / "cache")
        source = Folder(location="images").plan(taxonomy, finder)
        with serving(packages["jspsych"].parent) as mirror:
            addresses = {key: mirror.address + path.name for key, path in packages.items()}
            experiment = Experiment(
                consent=CONSENT,
                instructions="Pick the odd one out.",
                design=Design(participants=3, catch_trials=2),
                gap_ms=0,
                **addresses | settings,
            )
            export_experiment(experiment, taxonomy, "group", source, tmp_path / "site", finder)
        return tmp_path / "site"

    return export
