import io
import re
import socket
import sys

import pytest

from labels_matter.cli import main
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.study.loading import load_study
from labels_matter.workflow.shipped import ROOT, STUDIES
from tests.archives import pictures, write_files, write_folder
from tests.behaviour.test_answer_files import record

MANDARIN = ROOT / "studies" / "mandarin.yaml"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("check used the network"))


def test_a_sound_study_is_outlined_and_no_result_is_written(study, home, shell, command):
    (home / "people.csv").write_text("first,second,third,choice\ncat,dog,saw,saw\ncat,awl,saw,cat")
    file = study(
        "conditions: [untrained, basic_then_superordinate, basic, basic_vectors]\n"
        "word_vectors: https://me:secret@example.org/words.vec?token=secret\n"
        "references: vgg16_early\njudgments: people.csv"
    )
    before = set(home.rglob("*"))
    status, out, err = command("check", file, "--", "--config", "seeds=[0,1]")
    assert (status, err) == (0, "")
    assert re.search(r"cat +7 +1 +2\n", out) and re.search(r"All +28 +4 +8\n", out)
    assert "Judgments people: 2 human" in out and "Trainings: 0 done, 6 left." in out
    assert "example.org/words.vec" in out and "vgg16.tv_in1k" in out and "secret" not in out
    assert re.search(r"downloads +0 +2 +\? +\?\n", out) and "The downloads add to both" in out
    assert set(home.rglob("*")) == before and not (shell / "results").exists()


def test_the_benchmarks_table_needs_no_format_under_another_name(study, home, command):
    (home / "taxonomy.csv").write_text("basic,things_id\ncat,cat\ndog,dog\nsaw,saw\nawl,awl\n")
    (home / "ids.txt").write_text("saw\ncat\ndog\nawl\n")
    header = "image1\timage2\timage3\tchoice\tRT\tnoise_ceiling\tsubject_id\n"
    (home / "copy.csv").write_text(header + "1\t2\t3\t1\t900\t0\tA\n2\t3\t4\t3\t900\t0\tB\n")
    file = study(
        "things_concepts: ids.txt\n"
        "things_benchmark: {images: {kind: folder, location: photos}, judgments: copy.csv}"
    )
    status, out, err = command("check", file)
    assert (status, err) == (0, "")
    assert "Judgments copy: 2 human" in out


def test_every_problem_is_listed_at_once(study, home, command):
    for name in ("cat/broken.jpg", "dog/empty.png"):
        (home / "photos" / name).write_bytes(b"")
    for category in ("saw", "awl"):
        for picture in sorted((home / "photos" / category).iterdir())[2:]:
            picture.unlink()
    (home / "words.vec").write_text("cat 1 0\ndog 1 0\nsaw 0 1\n")
    (home / "people.csv").write_text("first,second,third,choice\ncat,dgo,saw,saw\n")
    (home / "matrix.csv").write_text(",a,b,c,d\na,1,2,3,4\nb,2,0,1,1\nc,3,1,0,1\nd,4,1,1,0\n")
    file = study("""
name: my study
similarity: cos
trainig: {}
conditions: [basic_vectors, basik, own]
custom_conditions: {own: {stages: [{labels: colour}]}}
references: [net]
custom_references: {net: {model: test_resnet, layer: layer9}}
word_vectors: words.vec
judgments: [people.csv, absent.csv, {file: other.csv, time_unit: h}]
rsa: {name: set, images: {kind: folder, location: photos}, targets: [{name: m, files: matrix.csv}]}
""")
    status, _, err = command("check", file)
    expected = [
        *("name: 'my study'", "similarity:", "trainig:", "conditions.1: 'basik'"),
        *("judgments.2.time_unit:", "no level 'colour'", "absent.csv is neither"),
        *("cat/broken.jpg", "dog/empty.png", "'saw' has too few", "'awl' has too few"),
        *("'cat' and 'dog' have the same vector", "no vector for 'awl'", "'dgo'"),
        *("'a' against 'a' should be 0", "has no layer 'layer9'"),
    ]
    assert status == 1 and [text for text in expected if text not in err] == []


def test_a_broken_taxonomy_hides_no_missing_file(study, home, command):
    (home / "taxonomy.csv").write_text("basic\ncat\ncat\n")
    status, _, err = command("check", study("judgments: absent.csv\ndraws: 0"))
    assert status == 1 and all(text in err for text in ("row 3", "absent.csv", "draws:"))


@pytest.mark.parametrize(
    "text",
    [
        "images: {train: {kind: folder, locaton: photos}}",
        "conditions: [basik]",
        "conditions: own\ncustom_conditions: {own: {stages: [{label: basic}]}}",
        "taxonomy:",
    ],
)
def test_one_mistake_is_not_told_as_several(study, home, command, text):
    # Neither the default conditions nor toy pictures would suit this taxonomy.
    (home / "taxonomy.csv").write_text("basic,exemplar\ncat,a\ndog,b\n")
    if "images" not in text:
        (home / "taxonomy.csv").write_text("basic\ncat\ndog\n")
    status, out, err = command("check", study(text))
    assert (status, out, len(err.splitlines())) == (1, "", 2)


def test_exemplars_and_matrix_items_are_matched_to_pictures(study, home, command):
    (home / "taxonomy.csv").write_text("basic,exemplar\ncat,none.jpg\ndog,gone.jpg\n")
    write_folder(home / "stimuli", pictures("abcd", 1))
    (home / "matrix.csv").write_text(",w,x,y,z\nw,0,2,3,4\nx,2,0,1,1\ny,3,1,0,1\nz,4,1,1,0\n")
    images, targets = "{kind: folder, location: stimuli}", "[{name: m, files: matrix.csv}]"
    rsa = f"{{name: s, images: {images}, targets: {targets}}}"
    status, out, err = command("check", study(f"rsa: {rsa}\njudgments: simulated\nspose: toy"))
    assert status == 1 and "Trainings: 0 done, 1 left" in out
    assert all(text in err for text in ("none.jpg", "gone.jpg", "'z' has no picture", "no triplet"))


def test_two_test_pictures_are_too_few(study, home, command):
    (home / "taxonomy.csv").write_text("basic\ncat\ndog\n")
    status, _, err = command("check", study(), "--", "--config", "images={test_share: 0.1}")
    assert status == 1 and "at least 3 test images" in err


def test_pictures_with_terms_are_a_problem_until_those_are_accepted(command, monkeypatch):
    monkeypatch.setenv("THINGS_PASSWORD", "accepted")
    status, out, err = command("check", "paper")
    assert status == 1 and "ImageNet's terms" in err and "THINGS' terms" not in err
    assert "images_THINGS.zip" in out and "Trainings: 0 done, 50 left" in out


def test_labels_are_shown_on_a_terminal_that_lacks_their_script(study, home, monkeypatch):
    (home / "taxonomy.csv").write_text("basic,folder\n猫,cat\n狗,dog\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert main(["check", str(study())]) == 0
    assert rb"\u732b" in sys.stdout.buffer.getvalue()


def test_config_without_the_dashes_gets_a_hint(command, capsys):
    with pytest.raises(SystemExit):
        command("check", "toy", "--config", "seeds=[0]")
    assert "go after --" in capsys.readouterr().err


def test_the_mandarin_study_is_the_tiny_study_in_two_languages():
    mandarin, tiny = load_study([MANDARIN]), load_study([STUDIES["tiny"]])
    differing = {key for key, value in mandarin if value != getattr(tiny, key)}
    assert differing == {"name", "taxonomy", "levels", "conditions", "custom_conditions"}
    ours, theirs = read_taxonomy(mandarin.taxonomy), read_taxonomy(tiny.taxonomy)
    assert ours.ids == theirs.ids and theirs.levels.items() <= ours.levels.items()
    assert ours.codes("superordinate_zh") == ours.codes("superordinate")


@pytest.mark.parametrize("level", ["superordinate_zh", "basic_zh"])
def test_mandarin_groups_have_vectors_but_two_categories_share_one(shared_data, command, level):
    stage = f"{{vectors: {level}, word_vectors: {shared_data / 'zh-300.vec'}}}"
    status, _, err = command(
        *("check", MANDARIN, "--", "--config", f"levels=[superordinate,{level}]"),
        f"word_vectors={shared_data / 'en-300.vec.gz'}",
        f"custom_conditions={{mandarin_vectors: {{stages: [{stage}]}}}}",
    )
    refused = ["  '酒桶' and '瓶子' have the same vector"] if level == "basic_zh" else []
    assert (status, err.splitlines()[2:]) == (len(refused), refused)


def test_answers_are_counted_and_a_bad_file_is_named(study, home, command):
    pictures = {name: f"{name}/1.jpg" for name in ("cat", "dog", "saw")}
    write_files(home / "answers", {"a.json": record("a", [0], pictures=pictures), "b.pdf": b""})
    status, out, _ = command("check", study("judgments: answers"))
    assert status == 0 and "read: 1 submission in 1 file; no answers in 1 .pdf file" in out
    write_files(home / "answers", {"P7.json": b"\n\n[]"})
    status, _, err = command("check", study("judgments: answers"))
    assert status == 1 and "line 3" in err and "answers/P7.json" in err
