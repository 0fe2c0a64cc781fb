"""From a folder of pictures to a report, as a researcher would go."""

import csv
import itertools
import os
import subprocess
import sys

import pytest

from labels_matter.io.tables import read_table
from tests.archives import pictures, write_files
from tests.browser import check_report

# A folder, and its labels at the middle level and in a rival grouping.
CATEGORIES = {
    "vivant/<script>": ("$x_1$", "NA"),
    "vivant/NA": ("$x_1$", "50% & more"),
    "vivant/007": ("$x_1$", "NA"),
    "vivant/éléphant": ("<b>gros", "50% & more"),
    "vivant/bat": ("<b>gros", "007"),
    "objet/bat": ("007", "007"),
    "objet/50% & more": ("007", "NA"),
}
BASIC = {"<script>", "NA", "007", "éléphant", "bat (vivant)", "bat (objet)", "50% & more"}
TITLE = "Coarse → fine <i>$5 & 10%"
SETTINGS = f"""
conditions: [rival, coarse_to_fine]
seeds: [0]
custom_conditions:
  rival: {{title: By colour, stages: [{{labels: Colour}}]}}
  coarse_to_fine:
    title: {TITLE}
    stages: [{{labels: colour}}, {{labels: [superordinate, family]}}, {{labels: basic}}]
encoder: {{widths: [4, 4, 4, 4, 32]}}
training: {{max_epochs: 2}}
judgments: [réponses 2024.csv]
readouts: []
contrasts: [[coarse_to_fine, rival]]
"""


def labels_matter(*words, cwd):
    command = [sys.executable, "-c", "from labels_matter.cli import main; exit(main())", *words]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    return done.stdout


def save_as_a_spreadsheet(path, title, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([[title], [], *rows, [""] * len(rows[0])])


@pytest.mark.workflow
def test_a_folder_of_pictures_runs_to_the_report(tmp_path):
    made = pictures(CATEGORIES, 18, size=(32, 32))
    photos = {
        f"{folder}/vue {number}.JPG": data
        for fewer, folder in enumerate(CATEGORIES)
        for number, data in enumerate(made[folder][fewer:])
    }
    write_files(tmp_path / "mes données" / "photos d'été", photos)
    labels_matter("init", "étude 1", "--images", "mes données/photos d'été", cwd=tmp_path)

    home = tmp_path / "étude 1"
    with (home / "taxonomy.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    extended = [[*row, *CATEGORIES[row[header.index("folder")]]] for row in rows]
    save_as_a_spreadsheet(home / "taxonomy.csv", "Mine", [[*header, "Family", "Colour"], *extended])
    responses = [
        [person, *triplet, triplet[(person + number) % 3].upper(), "1,25"]
        for person in range(4)
        for number, triplet in enumerate(itertools.combinations(sorted(BASIC), 3))
    ]
    columns = ["Participant", "First", "Second", "Third", "Choice", "RT (s)"]
    save_as_a_spreadsheet(home / "réponses 2024.csv", "Pilot", [columns, *responses])
    (home / "more.yaml").write_text(SETTINGS, encoding="utf-8")

    words = ("study.yaml", "--", "--configfile", "more.yaml")
    assert "Trainings: 0 done, 3 left" in labels_matter("check", *words, cwd=home)
    printed = labels_matter("run", *words, "--cores", "1", cwd=home)
    assert len(printed.splitlines()) < 80 and printed.count(" train_model ") == 3
    assert printed.index(" write_report\n") < printed.index("Headline results")
    assert "Nothing is left to run" in labels_matter("check", *words, cwd=home)

    results = home / "results" / "etude_1"
    models = {path.parent.parent.name for path in results.glob("models/*/*/weights.pt")}
    assert sorted(name.partition(".")[0] for name in models) == ["coarse_to_fine", "rival", "stage"]
    images, clustering, confusion, triplets = (
        read_table(results / "tables" / f"{name}.csv")
        for name in ("images", "clustering", "confusion", "triplets")
    )
    assert set(images.basic) == BASIC and images.n.sum() == len(photos)
    assert set(clustering.level) == {"basic", "superordinate", "family", "colour"}
    assert set(confusion.true[confusion.model == "rival"]) == {"NA", "007", "50% & more"}
    assert set(triplets.n[triplets.split == "sample_mean"]) == {len(responses)}
    text = check_report(results / "report.html")
    assert TITLE in text and f"Planned contrast, {TITLE} − By colour" in text
    # The draft turns the simulation off.
    assert "simulation of Lupyan" not in text and not list(results.rglob("simulation*"))
    assert "readout" not in text.partition("Provenance\n")[0] and not list(
        results.rglob("readouts*")
    )
