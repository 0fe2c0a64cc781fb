"""From feature files to the page, where some models have collapsed."""

from contextlib import chdir

import numpy as np
import pytest

from labels_matter.io.tables import read_table
from labels_matter.report.figure_index import read_index
from tests.browser import check_report
from tests.report.analysed import analyse, send

SPOILED = {
    "untrained": np.ones_like,
    "autoencoder": lambda vectors: np.vstack([np.zeros((2, 6)), vectors[2:]]),
    "superordinate": lambda vectors: np.vstack([np.full((1, 6), np.nan), vectors[1:]]),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    noise = {"basic": 0.2, "basic_vectors": 3} | dict.fromkeys(SPOILED, 1)
    with chdir(tmp_path_factory.mktemp("borrowed")):
        planned = [["basic_vectors", "word_vectors"], ["basic", "superordinate"]]
        return analyse(send(noise, [0, 1], SPOILED) | {"contrasts": planned})


@pytest.fixture(scope="module")
def text(results):
    return check_report(results / "report.html")


def test_every_figure_and_table_is_made(results):
    assert {entry.name for entry in read_index(results / "figures")} == {
        *("answer", "triplets_lab", "few_images_lab", "readouts_lab", "benchmark_things"),
        *("readouts_things", "rsa", "similarity", "tsne", "model_similarity"),
    }
    assert {path.stem for path in results.glob("tables/paper/*.tex")} >= {
        *("headline", "benchmark_things", "benchmark_things_reference_images", "rsa"),
        *("table3_lab_training_prototypes", "readouts_lab", "readouts_things", "table2_clustering"),
    }


def test_no_training_setting_of_the_study_is_said_to_have_made_sent_features(text):
    assert "the sender's: see Provenance" in text
    assert not any(said in text for said in ("Learning rate", "Training pictures", "batch_size"))


def test_collapsed_models_are_named_with_the_reason(results, text):
    undefined = read_table(results / "tables/undefined.csv")
    assert set(undefined.model) == set(SPOILED)
    said = text.partition("What could not be measured")[2].partition("Headline results")[0]
    for title in ("Untrained", "Autoencoder", "Superordinate"):
        assert f"{title} (seed 0, 1) is undefined" in said
    assert "In RSA: A correlation needs" in said
    assert "is all zeros" in said and "has NaN or infinity" in said
    assert "nan" not in text.split()
    assert "New concepts, judged by people (THINGS). Basic is highest" in text


def test_an_animals_dissimilarities_are_never_peoples(results, text):
    for name in ("rsa", "summary"):
        rows = read_table(results / f"tables/{name}.csv")
        assert set(rows.source[rows.target == "monkey"]) == {"animal"}
    for name in ("headline.md", "rsa.md"):
        assert "monkey (animal data)" in (results / "tables/paper" / name).read_text()
    assert text.index("not of people") < text.index("RSA with monkey (animal data). Basic")


def test_word_vectors_that_were_sent_without_concepts_stay_off_the_benchmark(results):
    rows = read_table(results / "tables/triplets.csv")
    assert set(rows.judgments[rows.model == "word_vectors"]) == {"lab"}


def test_a_planned_contrast_with_a_reference_is_answered_where_both_were_scored(text):
    assert text.count("Planned contrast, Basic vectors − Word vectors") == 1
