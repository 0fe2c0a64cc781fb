"""A small finished study, for the tests of what runs again."""

import pytest
import yaml

from labels_matter.io.tables import read_table
from tests.archives import pictures, write_folder

CLASSES = ("ant", "bee", "cup", "jug")
TABLES = [f"results/s/tables/{name}.csv" for name in ("classification", "clustering", "triplets")]
STUDY = ("--configfile", "study.yaml")
RUN = (*TABLES, *STUDY)
SOURCE = "src/labels_matter"


@pytest.fixture(scope="session")
def finished(new_checkout):
    project = new_checkout()
    write_folder(project.root / "pictures", pictures(CLASSES, 12, (32, 32)))
    study = {
        "name": "s",
        "taxonomy": "taxonomy.csv",
        "images": {"size": 28, "train": {"kind": "folder", "location": "pictures"}},
        "encoder": {"widths": [8, 8, 8, 8, 32]},
        "training": {"max_epochs": 2},
        "conditions": ["basic", "basic_then_superordinate"],
        "seeds": [0],
        "judgments": {"name": "people", "file": "judgments.csv"},
    }
    header = "item1,item2,item3,choice\n"
    for name, text in {
        "study.yaml": yaml.safe_dump(study),
        "taxonomy.csv": "basic,superordinate\nant,insect\nbee,insect\ncup,vessel\njug,vessel\n",
        "judgments.csv": header + "ant,bee,cup,cup\nant,cup,jug,ant\njug,bee,cup,bee\n",
        "older.csv": header + "ant,bee,cup,ant\nant,cup,jug,jug\n",
    }.items():
        (project.root / name).write_text(text)
    project.snakemake(*RUN)
    return project


@pytest.fixture
def project(finished, tmp_path):
    """The finished project, moved elsewhere. So every test also shows that a move is no edit."""
    return finished.copy(tmp_path / "moved")


def tables(project):
    return [read_table(project.root / table).to_dict("list") for table in TABLES]
