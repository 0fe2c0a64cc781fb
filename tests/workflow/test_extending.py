"""The manual's four recipes, each one file and one registration, run through the workflow."""

import re

import yaml

from labels_matter.io.features import read_features
from labels_matter.io.tables import read_table
from labels_matter.workflow.shipped import ROOT
from tests.archives import pictures, write_zip
from tests.workflow.finished import SOURCE

RECIPE = re.compile(r"here `(\S+)\.py`\.\s+```python\n(.*?)```\s+Add `(\w+)` to `(\w+)`", re.S)
BREEDS = ("akita", "beagle", "manx", "sphynx")
STUDY = {
    "name": "s",
    "taxonomy": "taxonomy.csv",
    "images": {"size": 28, "train": {"kind": "pets", "location": "pets.zip"}},
    "encoder": {"kind": "dense", "units": 24},
    "training": {"max_epochs": 2},
    "custom_conditions": {"paired": {"stages": ["twins"]}},
    "conditions": ["basic", "paired"],
    "seeds": [0],
    "measures": ["sparseness"],
    "simulation": False,
}


def test_one_of_each_kind_is_added_by_its_recipe(new_checkout):
    project = new_checkout()
    recipes = RECIPE.findall((ROOT / "docs/architecture.md").read_text())
    assert [name for _, _, name, _ in recipes] == ["Pets", "Dense", "Twins", "Sparseness"]
    register = project.root / SOURCE / "study/kinds.py"
    for file, code, name, union in recipes:
        (project.root / SOURCE / f"{file}.py").write_text(code)
        listed = register.read_text().replace(f"{union} = one_of(", f"{union} = one_of({name}, ")
        register.write_text(f"from labels_matter.{file.replace('/', '.')} import {name}\n{listed}")
    files = {
        f"pets/{breed}/{number}.jpg": content
        for breed, contents in pictures(BREEDS, 12, (32, 32)).items()
        for number, content in enumerate(contents)
    }
    write_zip(project.root / "pets.zip", files)
    (project.root / "study.yaml").write_text(yaml.safe_dump(STUDY))
    (project.root / "taxonomy.csv").write_text(
        "basic,superordinate\nakita,dog\nbeagle,dog\nmanx,cat\nsphynx,cat\n"
    )
    project.snakemake("--configfile", "study.yaml")

    results = project.root / "results/s"
    table = read_table(results / "tables/sparseness.csv").set_index("model")
    for model in STUDY["conditions"]:
        file = read_features(results / f"features/{model}/seed0/test.h5")
        assert file.features.shape == (8, 24)
        assert abs(table.value[model] - (file.features[file.fresh] == 0).mean()) < 1e-6
    assert "sparseness" in set(read_table(results / "tables/summary.csv").table)
    assert (results / "figures/sparseness.png").exists()
    page = (results / "report.html").read_text()
    assert "Sparseness" in page and "our pets" in page
