import json
import zipfile

import numpy as np
import openpyxl
import pytest
from pydantic import TypeAdapter

from labels_matter.behaviour.judgments import load_judgments
from labels_matter.behaviour.read import import_judgments, read_judgments
from labels_matter.common.errors import InputError
from labels_matter.study.judgments import JudgmentSet, JudgmentsFile, Reading, SimulatedJudgments
from labels_matter.study.taxonomy import Taxonomy
from tests.archives import write_files, write_zip

ITEMS = ("lion", "NA", "café", "007")
HEADER = "participant,first,second,third,choice,rt_ms\n"
CLEAN = HEADER + "W1,lion,NA,café,NA,900\nW2,007,café,lion,lion,1500\n"
OFFICIAL = "image1\timage2\timage3\tchoice\tRT\tnoise_ceiling\tsubject_id\tage\n"


@pytest.fixture
def read(tmp_path):
    def read(text, items=ITEMS, concepts=None, **settings):
        (tmp_path / "judgments.csv").write_bytes(text.encode())
        return read_judgments(tmp_path / "judgments.csv", Reading(**settings), items, concepts)

    return read


def assert_clean(judgments):
    assert judgments.triplets.tolist() == [[0, 1, 2], [3, 2, 0]]
    assert judgments.odd_last().tolist() == [[0, 2, 1], [3, 2, 0]]
    assert judgments.response_ms.tolist() == [900, 1500]
    assert judgments.participant.tolist() == [0, 1]
    assert judgments.positions_known


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (CLEAN, {}),
        ("\ufeffPilot\r\n\r\n" + CLEAN.upper().replace(",", " ; ").replace("\n", "\r\n;;\r\n"), {}),
        (CLEAN.replace("é", "e\u0301", 1).replace("900", "900.0"), {}),
        (
            "subject;left;middle;right;odd;RT (s)\n"
            "1;lion;NA;café;na;0,9\n2;007;café;lion;lion;1,500",
            {},
        ),
        (
            "Subject Nr,image_left,image_center,image_right,selected,key_resp_2.rt\n"
            "1,lion,NA,café,Middle,.9\n2,007,café,lion,right,1.5",
            {"time_unit": "s"},
        ),
        (CLEAN.replace(HEADER, "ppt,stim_a,stim_b,stim_c,chosen_image,trial_rt_ms\n"), {}),
        (HEADER + "a,1,2,3,2.0,900\nb,4,3,1,1,1500", {"index_base": 1}),
        (HEADER + "a,0,1,2,2,900\nb,3,2,0,3,1500", {"index_base": 0, "position_base": 1}),
        (
            "who,c,b,a,pick,took\nx,café,NA,lion,1,.9\ny,lion,café,007,2,1.5",
            {
                **{"item_columns": ("A", "b", "c"), "choice_column": "pick", "position_base": 0},
                **{"participant_column": "who", "time_column": "took", "time_unit": "s"},
            },
        ),
    ],
)
def test_layouts_of_one_table(read, text, settings):
    assert_clean(read(text, **settings))


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["read", "me", "first"])
    sheet = book.create_sheet()
    for line in CLEAN.splitlines():
        *texts, time = line.split(",")
        sheet.append([*texts, int(time) if time.isdigit() else time])
    book.save(tmp_path / "a.xlsx")
    assert_clean(read_judgments(tmp_path / "a.xlsx", Reading(), ITEMS))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (CLEAN + "\nW3,loin,NA,007,NA,900", {}, "row 5, column 'first': 'loin' .* mean 'lion'"),
        (CLEAN + "W3,lion,NA,007,café,900", {}, "row 4.*none of the row's three"),
        (CLEAN + "W3,lion,café,007,NA,900", {}, "row 4.*none of the row's three"),
        (CLEAN + "W3,lion,NA,007,2,900", {}, "position_base"),
        (CLEAN + "W3,lion,lion,007,007,900", {}, "row 4.*an item twice"),
        (CLEAN + "W3,lion,NA,007,007,", {}, "row 4, column 'rt_ms'.*missing"),
        (CLEAN + "W3,lion,NA,007,007,1,5", {}, "row 4 has more cells"),
        (CLEAN + ",lion,NA,007,007,900", {}, "row 4.*blank"),
        (CLEAN + "NA,lion,NA,007,007,900", {}, "row 4.*marks a missing one"),
        (CLEAN + "W3,lion,NA,007,left,900", {}, "row 4.*none of the row's three"),
        (HEADER + "a,lion,NA,007,left,900", {}, "none of the row's three"),
        (CLEAN + "W3,,,,lion,900", {}, "row 4.*the item is blank"),
        ("who,first,second,third,odd,catch\nx,lion,lion,007,007,1", {}, "participant_column"),
        ("first,second,third,odd,answer\nlion,NA,007,007,lion", {}, "odd or answer"),
        (CLEAN.replace("1500", '"1,500"'), {}, "row 3.*not plainly a number"),
        (CLEAN.replace("1500", "1.500"), {}, "thousands mark"),
        (CLEAN.replace("rt_ms", "rt"), {}, "seconds or milliseconds"),
        (CLEAN.replace("rt_ms", "rt"), {"time_unit": "s"}, "median response"),
        (CLEAN, {"time_unit": "s"}, "called 'rt_ms'"),
        (CLEAN.replace("choice", "x"), {}, "which item was the odd one"),
        (CLEAN.replace("rt_ms", "odd"), {}, "choice or odd"),
        (CLEAN, {"min_response_ms": 2000}, "no judgments to score: 2 under 2000 ms"),
        (HEADER + "a,1,2,3,3,900", {}, "index_base"),
        (HEADER + "a,1,2,4,4,900", {"index_base": 0}, "from 0 to 3"),
        (HEADER + "a,1,2,3,0,900", {"index_base": 0, "position_base": 1}, "position from 1 to 3"),
        (HEADER, {}, "no responses"),
        ("odd,a,b\n0,1,2\n", {}, "needs a header"),
        ("0 1 2\n", {}, "Set format to things"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(read, text, settings, message):
    with pytest.raises(InputError, match=message):
        read(text, **settings)


def test_each_dropped_response_is_counted_once(read):
    judgments = read(
        "worker_id,assignment_id,first,second,third,choice,rt_ms,catch\n"
        "A,s1,lion,NA,007,lion,500,0\n"
        "A,s1,lion,NA,café,NA,499,0\n"
        "A,s1,lion,007,café,,,0\n"
        "A,s1,lion,lion,NA,NA,900,1\n"
        "B,s2,lion,NA,007,007,100,0\n"
        "B,s2,NA,lion,lion,lion,900,TRUE\n"
        "a,s3,lion,NA,007,NA,900,0\n"
        "C,s4,lion,NA,007,007,900,0\n"
    )
    assert judgments.exclusions == {
        **{"repeated submission": 1, "failed catch trials": 2, "catch trial": 1},
        **{"no response": 1, "under 500 ms": 1},
    }
    assert judgments.choice.tolist() == [0, 2]
    assert judgments.participant.tolist() == [0, 1]


def test_other_screens_and_practice_are_counted_and_not_scored(read):
    judgments = read(
        "trial_type,subject,practice,stim1,stim2,stim3,response,rt\n"
        "consent,,,,,,0,5000\n"
        "fixation,1,,null,null,null,null,null\n"
        "triplet,1,true,ant,bee,cat,0,800\n"
        "triplet,1,false,lion,NA,café,1,900\n"
        ",,,,,,,\n"
        "triplet,2,false,007,café,lion,2,1500\n",
        position_base=0,
        time_unit="ms",
    )
    assert_clean(judgments)
    assert judgments.exclusions == {
        "no triplet": 2,
        "practice trial": 1,
        "repeated response": 0,
        "under 500 ms": 0,
    }


def test_a_participant_answers_a_triplet_once(read):
    text = CLEAN + "W1,café,lion,NA,lion,900\nW2,café,lion,NA,lion,900"
    assert read(text).participant.tolist() == [0, 1, 1]
    assert read(text).exclusions == {"repeated response": 1, "under 500 ms": 0}
    assert len(read(text, drop_repeats=False).choice) == 4


def test_a_table_sorted_by_choice_has_lost_its_positions(read):
    assert not read("first,second,third,odd\nlion,NA,007,007\n007,NA,lion,lion").positions_known


def test_three_columns_count_from_zero_with_the_odd_one_last(read):
    judgments = read("# saved by numpy\t\n3 1 0 \n\n2.0e+00  1 3\n".replace("\t", ""), items=4)
    assert judgments.odd_last().tolist() == [[3, 1, 0], [2, 1, 3]]
    assert not judgments.positions_known
    with pytest.raises(InputError, match=r"row 2.*'4'.*counts from 0"):
        read("1 2 3\n2 3 4\n", items=4)
    with pytest.raises(InputError, match="give the file a header"):
        read("1 2 3\n", items=4, index_base=1)


def test_the_official_table_counts_from_one_and_is_scored_whole(read):
    text = OFFICIAL + "4\t2\t1\t1\t120\t0\tW\tNaN\n" * 2 + "1\t2\t3\t3\t800\t1\tX\t\n"
    judgments = read(text, items=4)
    assert judgments.odd_last().tolist() == [[1, 0, 3], [1, 0, 3], [0, 1, 2]]
    assert judgments.exclusions == {}
    assert read(text, items=4, min_response_ms=500).exclusions == {"under 500 ms": 2}


def test_things_triplets_are_joined_by_concept(read):
    basic = ("x", "y", "z")
    taxonomy = Taxonomy(basic, {"basic": basic}, {"things_id": ("d", "a", "c")})
    judgments = read("0 1 2\n0 2 3\n", taxonomy, list("abcd"))
    assert judgments.odd_last().tolist() == [[1, 2, 0]]
    assert judgments.exclusions == {"outside the categories": 1}
    with pytest.raises(InputError, match="1 outside the categories"):
        read("0 1 2\n", taxonomy, list("abcd"))


def test_the_public_triplets(shared_data, tmp_path):
    path = shared_data / "triplets_noise_ceiling.txt"
    settings = JudgmentsFile(file=str(path))
    assert settings.needs_concepts
    import_judgments(settings, path, None, shared_data / "unique_id.txt", tmp_path / "j.h5")
    judgments = load_judgments(tmp_path / "j.h5")
    np.testing.assert_array_equal(judgments.odd_last(), np.loadtxt(path))
    assert judgments.items == tuple((shared_data / "unique_id.txt").read_text().split())


def submission(name, worker, started, choices, finished=True, lion="lion/1.jpg"):
    answers = [{"items": ["lion", "NA", "007"], "choice": c, "ms": 900} for c in choices]
    record = {"format": "labels-matter-responses", "version": 1, "submission": name}
    record["exemplars"] = {"lion": lion, "NA": "NA/1.jpg", "007": "007/1.jpg"}
    return json.dumps(
        record | {"worker": worker, "started": started, "finished": finished, "answers": answers}
    )


SUBMISSIONS = [
    submission("again", "A1SECRET", 30, [2, 2]),
    submission("first", "A1SECRET", 20, [0], finished=False),  # saved before a reload
    submission("first", "A1SECRET", 20, [0, 1]),
    submission("abandoned", "A1SECRET", 10, [2], finished=False),
    submission("anonymous", None, 40, [1]),
    submission("anonymous too", None, 50, [0]),
]


@pytest.mark.parametrize("name", ["folder", "results.jrzip", "results.txt"])
def test_the_experiments_files_however_they_are_gathered(tmp_path, name):
    members = {f"study_result_{n}/comp-result_{n}/data.txt": s for n, s in enumerate(SUBMISSIONS)}
    members |= {"metadata.json": '{"data": []}', "__MACOSX/._data.txt": "\0"}
    with zipfile.ZipFile(tmp_path / "results.jrzip", "w") as archive:
        for member, text in members.items():
            archive.writestr(member, text)
        archive.extractall(tmp_path / "folder")
    (tmp_path / "results.txt").write_text("\n".join(SUBMISSIONS[:-1]) + SUBMISSIONS[-1])
    path = tmp_path / name
    taxonomy = Taxonomy(ITEMS, {"basic": ITEMS}, {})
    import_judgments(JudgmentsFile(file=name), path, taxonomy, None, tmp_path / "j.h5")
    judgments = load_judgments(tmp_path / "j.h5")
    assert judgments.choice.tolist() == [0, 1, 1, 0]
    assert judgments.participant.tolist() == [0, 0, 1, 2]
    assert judgments.exclusions == {"repeated submission": 3, "under 500 ms": 0}
    assert b"A1SECRET" not in (tmp_path / "j.h5").read_bytes()


def test_a_folder_pools_archives_and_files_of_any_suffix(tmp_path):
    files = {"a.json": SUBMISSIONS[2], "server.log": SUBMISSIONS[4], "payments.csv": "who,paid"}
    write_files(tmp_path, {name: text.encode() for name, text in files.items()})
    write_zip(tmp_path / "week 1.jrzip", {"1/data.txt": SUBMISSIONS[1]})
    write_zip(tmp_path / "week 2.ZIP", {"1/data.txt": SUBMISSIONS[5]})
    assert read_judgments(tmp_path, Reading(), ITEMS).choice.tolist() == [0, 1, 1, 0]


def test_answers_about_another_picture_than_the_exemplar_are_refused(tmp_path):
    taxonomy = Taxonomy(ITEMS, {"basic": ITEMS}, {"exemplar": ("1.JPG", "1", "x", "007/1.jpg")})
    (tmp_path / "main.json").write_text(submission("main", "A", 2, [0]))
    assert read_judgments(tmp_path, Reading(), taxonomy).choice.tolist() == [0]
    (tmp_path / "pilot.json").write_text(submission("pilot", "B", 1, [1], lion="lion/2.jpg"))
    with pytest.raises(InputError, match=r"bytes in it, line 1.*'lion/2.jpg'.*'1.JPG'"):
        read_judgments(tmp_path, Reading(), taxonomy)
    assert read_judgments(tmp_path, Reading(), ITEMS).choice.tolist() == [1, 0]


@pytest.mark.parametrize("damage", [("900", '"slow"'), ("lion", "loin"), ("]}", ""), ("ms", "s")])
def test_a_damaged_submission_is_refused_without_naming_the_worker(tmp_path, damage):
    (tmp_path / "A1SECRET.json").write_text(SUBMISSIONS[0].replace(*damage))
    with pytest.raises(InputError, match="bytes in it, line 1") as refusal:
        read_judgments(tmp_path, Reading(), ITEMS)
    assert "A1SECRET" not in str(refusal.value)


def test_judgments_as_a_study_names_them():
    parse = TypeAdapter(JudgmentSet).validate_python
    assert parse("simulated") == SimulatedJudgments()
    assert parse({"name": "noisy", "temperature": 2}).temperature == 2
    assert (parse("data/lab 1.csv").name, parse("data/lab 1.csv").needs_concepts) == (
        "lab_1",
        False,
    )
    with pytest.raises(ValueError, match="file"):
        parse({"name": "lab", "time_unit": "s"})


def test_a_table_of_ones_own_that_is_said_to_be_things_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("first,second,third,choice\n1,2,3,3\n")
    with pytest.raises(InputError, match=r"lacks THINGS' columns.*set format to table"):
        read_judgments(tmp_path / "a.csv", Reading(format="things"), 4)
