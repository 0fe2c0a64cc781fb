import csv
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from labels_matter.io.tables import read_table
from labels_matter.report.paper_tables import write_paper_tables
from tests.report.planted import HOSTILE, Study, taxonomy_of

TAXONOMY = taxonomy_of(["ant", "bee", "cat", "dog"], ["insect", "mammal"])
TABLE_3 = "table3_lab_training_prototypes"


def written(study, **models):
    output = study.folder / "paper"
    write_paper_tables(
        tables=study.tables,
        models=study.models | models,
        output=output,
        headline=output / "headline.txt",
    )
    return output


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("plain"), TAXONOMY, ["First", "Second"])
    study.write("summary", read_table(study.tables["summary"]).sample(frac=1, random_state=0))
    return written(study)


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    taxonomy = replace(TAXONOMY, levels={"basic": TAXONOMY.basic, "50%_{of}": TAXONOMY.basic})
    return written(Study(tmp_path_factory.mktemp("hostile"), taxonomy, HOSTILE, step=-0.1))


def test_table_3_finds_each_number_by_its_keys_in_a_shuffled_summary(paper):
    rows = {row["model"]: row for row in rows_of(paper / "table3_lab_single_exemplars.csv")}
    assert list(rows)[:3] == ["First", "Second", "SPoSE"]
    second = rows["Second"]
    assert [second[f"sample_mean{end}"] for end in ("", "_low", "_high")] == [
        "0.51",
        "0.49",
        "0.53",
    ]
    assert rows["Noise ceiling"]["2"] == "0.92"
    assert [rows["All"][split] for split in "123"] == ["50", "400", "550"]
    assert rows["Repeated triplets"]["sample_mean"] == "993"


def test_table_1_has_the_sizes_beside_the_scores(paper):
    first = rows_of(paper / "table1_classification.csv")[0]
    found = [first[key] for key in ("classes", "outputs", "n", "exact", "recall")]
    assert found == ["4", "300", "1500", "0.5", "0.5"]


def test_rsa_has_its_ceilings(paper):
    found = {row["model"]: row["rsa_behaviour_92"] for row in rows_of(paper / "rsa.csv")}
    bounds = {"Upper noise ceiling": "0.85", "Lower noise ceiling": "0.8"}
    assert found == {"First": "0.5", "Second": "0.55", **bounds, "Images": "92"}


@pytest.mark.parametrize("name", ["table2_clustering", "table2_other_measures"])
def test_clustering_is_given_at_every_level(paper, name):
    sections = {row["section"] for row in rows_of(paper / f"{name}.csv")}
    assert sections == {"By basic category", "By kind category"}


def test_simulated_observers_are_marked_in_every_format(paper):
    assert {row["source"] for row in rows_of(paper / f"{TABLE_3}.csv")} == {"simulated"}
    assert "triplets_lab_simulated" in rows_of(paper / "headline.csv")[0]
    for name in (f"{TABLE_3}.md", f"{TABLE_3}.tex", "headline.md", "headline.txt"):
        assert "simulated observers" in (paper / name).read_text(encoding="utf-8")
    assert "simulated" not in (paper / "benchmark_things.md").read_text(encoding="utf-8")


def test_spose_competes_on_people_but_not_on_the_observers_it_generated(paper):
    def spose(name):
        return next(row for row in rows_of(paper / f"{name}.csv") if row["model"] == "SPoSE")

    assert "generator" in spose(TABLE_3)["section"]
    assert spose("benchmark_things")["section"] == "References"
    assert spose("headline")["triplets_lab_simulated"] == ""
    assert spose("headline")["triplets_things_human"] == "0.8"


def test_spose_competes_on_simulated_judgments_that_it_did_not_generate(tmp_path):
    paper = written(Study(tmp_path, TAXONOMY, ["First"]), from_spose=[])
    (row,) = [row for row in rows_of(paper / f"{TABLE_3}.csv") if row["model"] == "SPoSE"]
    assert row["section"] == "References"
    (row,) = [row for row in rows_of(paper / "headline.csv") if row["model"] == "SPoSE"]
    assert row["triplets_lab_simulated"] == "0.9"
    assert "generates" not in (paper / "headline.txt").read_text()


def test_the_headline_fits_a_terminal(paper):
    lines = (paper / "headline.txt").read_text(encoding="utf-8").splitlines()
    assert max(map(len, lines)) <= 100
    assert any(line.startswith("Second") and "0.550 [0.530, 0.570]" in line for line in lines)
    assert any(line.startswith("Noise ceiling") and "0.920" in line for line in lines)


def test_only_tables_with_data_are_written_and_one_seed_is_admitted(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["Only"], seeds=1)
    study.write("summary", read_table(study.tables["summary"]).query("metric == 'ratio'"))
    del study.tables["classification"]
    output = written(study)
    assert {path.stem for path in output.iterdir()} == {"headline", "table2_clustering"}
    assert "With one seed" in (output / "table2_clustering.tex").read_text(encoding="utf-8")


def test_titles_stay_text_in_a_spreadsheet(hostile):
    path = hostile / "table1_classification.csv"
    assert "'=1+1" in [row["model"] for row in rows_of(path)]
    assert tuple(read_table(path).model) == HOSTILE


def test_titles_stay_text_in_markdown(hostile):
    text = (hostile / "table1_classification.md").read_text(encoding="utf-8")
    page = ElementTree.fromstring(f"<div>{MarkdownIt().enable('table').render(text)}</div>")
    assert tuple(row[0].text for row in page.iterfind(".//tbody/tr")) == HOSTILE
    assert r"\$x\_1\$" in text


def test_titles_are_escaped_in_latex(hostile):
    text = (hostile / "table1_classification.tex").read_text(encoding="utf-8")
    for escaped in (r"\$x\_1\$ &", r"50\% \& more &", r"a\textbar{}b &", r"{[}\textbackslash{}"):
        assert f"\n{escaped}" in text


def test_a_ceiling_from_a_handful_of_repeats_is_not_shown(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["First"])
    summary = read_table(study.tables["summary"]).query("model != 'noise_ceiling'")
    study.write("summary", summary)
    assert "Bayes bound" in (written(study) / "headline.txt").read_text()
    study.write("summary", summary.assign(n=summary.n.mask(summary.model == "bayes_bound", 3)))
    assert "Bayes bound" not in (written(study) / "headline.txt").read_text()


def test_a_reference_that_is_scored_on_fewer_judgments_is_named(tmp_path):
    study = Study(tmp_path, TAXONOMY, ["First"])
    summary = read_table(study.tables["summary"])
    summary.loc[(summary.model == "spose") & (summary.judgments == "things"), "n"] = 80
    study.write("summary", summary)
    for name in ("headline.md", "benchmark_things.md"):
        assert "Only 80 judgments are scored for SPoSE" in (written(study) / name).read_text()
