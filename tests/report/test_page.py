import base64
import io
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from labels_matter.io.assets import Asset
from labels_matter.io.tables import read_table
from labels_matter.report.figure_index import FigureEntry, write_index
from labels_matter.report.page import write_report
from labels_matter.report.page_files import category_images
from labels_matter.report.simulation_page import ENTRIES
from labels_matter.simulation.many_corpora import compare_readings
from labels_matter.simulation.replication import replicate
from labels_matter.study.loading import load_study
from labels_matter.study.simulation import Repeats, Simulation
from labels_matter.workflow.shipped import ROOT
from tests.browser import check_report
from tests.report.planted import HOSTILE, Study, taxonomy_of

TAXONOMY = taxonomy_of(["ant", "bee", "cat", "dog"], ["insect", "mammal"])


def report_of(study, entries=(), simulation=(), test_images=None, text="plain"):
    figures = study.folder / "figures"
    write_index(list(entries), figures)
    for entry in entries:
        Image.new("RGB", (2160, 900), "grey").save(figures / f"{entry.name}.png")
    settings = {"name": "s", "taxonomy": "toy.tsv", "images": {"train": "toy"}}
    write_report(
        study=load_study([], settings).model_copy(update={"name": text, "similarity": text}),
        models=study.models,
        taxonomy=study.taxonomy,
        papers_taxonomy=ROOT / "studies/paper.tsv",
        tables=study.tables,
        figures=figures,
        simulation_tables=simulation,
        simulation_figures=[study.folder] if simulation else [],
        tests={},
        test_images=test_images,
        assets=[Asset(Path(text.replace("/", "")), "", "https://lab.test/a", "f" * 99)],
        output=study.folder / "report.html",
        methods=study.folder / "methods.md",
    )
    return study.folder / "report.html"


def simulate(folder):
    settings = Simulation(networks=3, epochs=4, repeats=Repeats(corpora=2, networks=1))
    names = ("networks", "curves", "tests", "components", "readings", "verdicts")
    tables = [folder / f"simulation_{name}.csv" for name in names]
    replicate(settings, *tables[:4])
    compare_readings(settings, *tables[4:])
    for entry in ENTRIES:
        Image.new("RGB", (30, 20)).save(folder / f"{entry.name}.png")
    return tables


def test_a_full_report_stands_alone_and_keeps_any_text_as_text(tmp_path):
    wild = '"><img src=x onerror=alert(1)>{{ 6 * 7 }}</style>'
    taxonomy = taxonomy_of([wild, *HOSTILE], HOSTILE[:2])
    study = Study(tmp_path, taxonomy, [*HOSTILE, "W" * 80], seeds=1)
    study.add_figure_data()
    study.add_page_data()
    simulation = simulate(tmp_path)
    verdicts = (study.tables["verdicts"], tmp_path / "simulation_verdicts.csv")
    study.write("verdicts", pd.concat(map(read_table, verdicts)))
    entries = [FigureEntry("one", wild, wild, wild)]
    text = check_report(report_of(study, entries, simulation, study.test_images(), wild))

    for typed in (*HOSTILE, wild):
        assert typed in text
    assert text.index("Claim 0") < text.index("Classification") < text.index("Data checksums")
    for sentence in (
        "Of 5 claims, this run supports 2, contradicts 1, leaves 1 unsettled and gives no verdict",
        "about simulated observers",
        "do not cover variation between trainings",
        f"1 of 8 runs hit the epoch cap, and may not have finished learning: {HOSTILE[0]} (seed 0)",
        "Odd to 80% of 5 simulated observers",
        "Left out: too fast\t12",
        "near-duplicates of training images: 1 test image",
    ):
        assert sentence in text
    assert "in the simulation" not in text[: text.index("Each is also in")]
    assert "The claims of Lupyan (2005), in the simulation" in text
    assert text.count("Said of all.") == 1 and "Said of 3." in text
    assert re.search(r"The paper\t0\.556", text)
    assert re.search(r"Labels, at high variability: t\(4\)\t22\.57", text)


def test_a_study_without_claims_or_images_answers_with_its_contrasts(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["English", "中文"], step=0.1, source="human")
    study.add_page_data()
    del study.tables["verdicts"], study.tables["leakage"]
    page = report_of(study).read_text(encoding="utf-8")
    opening = page[page.index('id="answer"') : page.index('id="tables"')]
    assert (
        "中文 − English</th><td>0.100 <small>[0.080, 0.120]</small></td><td>&lt; 0.001" in opening
    )
    assert "<details>" not in opening and "<aside" not in opening
    assert "Odd to 80% of 5 people" in page
    for absent in ("<img", "simulated observers", "duplicate", "Lupyan (2005)"):
        assert absent not in page


def test_imagenets_photographs_are_counted_apart_from_copies(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["A"])
    study.add_page_data()
    copy = read_table(study.tables["leakage"])
    study.write("leakage_things", pd.concat([copy, *[copy.assign(match="name")] * 2]))
    study.write("photographs", read_table(study.tables["photographs"]).assign(left_out=3))
    page = report_of(study).read_text(encoding="utf-8")
    assert "training images: 1 benchmark photograph." in page
    assert page.count("taken from ImageNet") == page.count("ImageNet: 2 benchmark photographs") == 1
    assert "50 photographs of 20 concepts, from a box. Another 3 are left out" in page
    assert "SPoSE was fitted to THINGS" in page and "first by file name" in page


def test_a_category_is_pictured_by_its_exemplar_or_else_its_first_test_image(tmp_path):
    images = Study(tmp_path, TAXONOMY, ["A"]).test_images()
    pets = replace(images, basic_of={"ant": "bug", "bee": "bug", "cat": "pet", "dog": "pet"})
    taxonomy = taxonomy_of(["pet", "bug"], ["all"])

    def brightness(taxonomy):
        address = category_images(pets, taxonomy, ["pet"])["pet"].address
        picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
        return picture.getpixel((5, 5))[0]

    assert brightness(taxonomy) == pytest.approx(80, abs=3)
    named = replace(taxonomy, ids={"exemplar": ("dog", "ant")})
    assert brightness(named) == pytest.approx(120, abs=3)


def test_one_condition_without_judgments_still_gets_a_page(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["Only"])
    study.add_figure_data()
    study.add_page_data()
    summary = read_table(study.tables["summary"])
    for name, path in study.tables.items():
        study.write(name, read_table(path).head(0))
    study.write("summary", summary.query("table == 'clustering'"))
    page = report_of(study).read_text(encoding="utf-8")
    assert "Only scores 0.500 [0.480, 0.520]." in page
    assert "No test image was found to be a near-duplicate" in page
    for absent in ("Contrasts", "Odd one out", "Responses", "Verdict"):
        assert absent not in page
