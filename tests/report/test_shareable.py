from pathlib import Path

from labels_matter.report.provenance import shareable
from labels_matter.study.base import Location
from labels_matter.study.experiment import Experiment


def test_the_reports_settings_hold_no_folder_password_or_code():
    experiment = Experiment(consent="?", instructions="!", submit_url="https://lab.test/KEY?t=KEY")
    shown = shareable(
        [Path("/home/me/data"), Location("https://me:KEY@lab.test/a.vec?KEY"), experiment]
    )
    assert shown[:2] == ["data", "lab.test/a.vec"]
    assert shown[2]["submit_url"] == "lab.test"
