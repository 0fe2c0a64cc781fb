"""The exported page in a real browser: tabs, shared computers, servers and keyboards."""

import json

import pytest

from labels_matter.behaviour.read import read_judgments
from labels_matter.study.judgments import Reading
from tests.behaviour.greys import CONSENT, TAXONOMY, by_brightness
from tests.browser import chromium
from tests.participants import Participant, answer, begin, go_on, next_triplet, serving, visit

# The calls of jatos.js that the page makes. Everyone has one workerId, as with a Personal Multiple
# link. Someone else takes the first list at the same moment.
JATOS = """
const batch = {};
const { run: studyResultId, ...urlQueryParameters } = Object.fromEntries(
  new URLSearchParams(location.search),
);
const toJatos = (body) => fetch("jatos", { method: "POST", body });
const jatos = {
  workerId: "7",
  studyResultId,
  urlQueryParameters,
  onLoad: (run) => setTimeout(run),
  batchSession: {
    get: (name) => batch[name],
    async set(name, value) {
      batch[name] = value;
      if (value === 1) throw new Error("conflict");
    },
  },
  submitResultData: toJatos,
  endStudy: (...ended) => toJatos(JSON.stringify({ ended })),
  endStudyAndRedirect: (address) => jatos.endStudy().then(() => location.assign(address)),
};
"""
# A frozen tab, or one that comes back from the browser's history, gets no word of other tabs.
ASLEEP = "addEventListener('storage', (event) => event.stopImmediatePropagation(), true)"
ANYONE = Participant(by_brightness)
P1 = Participant(by_brightness, "PROLIFIC_PID=P1")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def host(tmp_path):
    with serving(tmp_path / "site") as host:
        yield host


@pytest.fixture
def on_jatos(export):
    return lambda **settings: (export(**settings) / "jatos.js").write_text(JATOS)


def stored(page):
    records = map(json.loads, page.evaluate("Object.values(localStorage)"))
    return sorted(records, key=lambda record: record["started"])


def choices(page):
    return [[given["choice"] for given in record["answers"]] for record in stored(page)]


def posted(host):
    return [json.loads(body) for body in host.posted]


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path()


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def fall_asleep(page):
    page.add_init_script(ASLEEP)
    page.reload()


@pytest.mark.parametrize("asleep", [False, True])
def test_an_older_tab_loses_no_answer_and_catches_up(export, browser, host, asleep):
    export()
    with visit(browser, host.address, P1) as older:
        if asleep:
            fall_asleep(older)
        begin(older)
        given = go_on(older, P1, 3)
        next_triplet(older)
        newer = another_tab(older)
        newer.click("#start")
        given += go_on(newer, P1, 7)
        if not asleep:
            older.wait_for_selector("#continue_here")
        older.wait_for_function("Object.values(localStorage)[0].split('choice').length == 11")
        older.keyboard.press("1")
        assert choices(older) == [[choice for _, choice in given]]
        older.click("#continue_here")
        older.click("#start")
        given += go_on(older, P1)
        assert len(given) == 12 and choices(older) == [[choice for _, choice in given]]


@pytest.mark.parametrize("button", ["#agree", "#decline"])
def test_consent_in_an_older_tab_leaves_a_finished_record(on_jatos, browser, host, button):
    on_jatos()
    with visit(browser, host.address, P1) as older:
        fall_asleep(older)
        newer = another_tab(older)
        answer(newer, P1)
        older.click(button)
        older.wait_for_selector("#continue_here")
        (record,) = stored(older)
    assert (len(record["answers"]), record["finished"]) == (12, True)
    assert posted(host)[-1] == record


@pytest.mark.parametrize("trials", [3, 12])
def test_two_people_at_one_computer_are_two_records(export, browser, host, trials):
    export()
    with visit(browser, host.address, ANYONE) as page:
        begin(page)
        go_on(page, ANYONE, trials)
        (first,) = stored(page)
        page.reload()
        page.click("#start_new")
        begin(page)
        go_on(page, ANYONE, 2)
        page.reload()
        page.click("#resume")
        page.click("#start")
        assert len(go_on(page, ANYONE)) == 10
        assert page.locator("button").all_inner_texts() == ["Save my answers"]
        page.reload()
        file = saved(page, "#save_earlier")
        earlier, later = map(json.loads, file.read_text().splitlines())
        assert earlier == first and later["finished"]
        assert set(read_judgments(file, Reading(), TAXONOMY).participant) == {0, 1}


def test_two_people_in_two_tabs_each_continue_their_own(export, browser, host):
    export()
    with visit(browser, host.address, ANYONE) as first:
        begin(first)
        go_on(first, Participant(lambda _: 0), 1)
        second = another_tab(first)
        second.click("#start_new")
        begin(second)
        go_on(second, ANYONE, 4)
        first.reload()
        first.click("#resume")
        first.click("#start")
        go_on(first, ANYONE, 1)
        assert list(map(len, choices(first))) == [2, 4]


def test_runs_of_one_jatos_worker_are_different_people(on_jatos, browser, host, tmp_path):
    on_jatos()
    with visit(browser, host.address, Participant(by_brightness, "run=1")) as page:
        answer(page, ANYONE)
        page.goto(f"{host.address}?run=2")
        answer(page, ANYONE)
    (tmp_path / "jatos.txt").write_bytes(b"".join(host.posted))
    judgments = read_judgments(tmp_path / "jatos.txt", Reading(), TAXONOMY)
    assert judgments.participant.tolist() == [0] * 10 + [1] * 10


def test_on_jatos_lists_are_dealt_answers_sent_and_the_run_ended(on_jatos, browser, host):
    on_jatos(completion_url=host.address + "design.js")
    with visit(browser, host.address, P1) as page:
        begin(page)
        go_on(page, Participant(by_brightness, reload_after=11), 12)
        page.wait_for_url("**/design.js")
    *sent, last = posted(host)
    assert [(s["worker"], s["list"], len(s["answers"])) for s in sent] == [
        ("P1", 2, 10),
        ("P1", 2, 12),
    ]
    assert last == {"ended": []}


def test_declining_ends_the_jatos_run_and_stores_nothing(on_jatos, browser, host):
    on_jatos()
    with visit(browser, host.address, P1) as page:
        assert page.text_content(".text") == CONSENT
        with page.expect_response("**/jatos"):
            page.click("#decline")
        page.wait_for_selector("button", state="detached")
        assert stored(page) == []
    assert posted(host) == [{"ended": [False, "Consent was declined.", False]}]


def test_answers_reach_a_server_that_fails_at_first(export, browser, host):
    export(submit_url=host.address, completion_url=host.address + "design.js")
    host.statuses += [503, 503]
    with visit(browser, host.address, P1) as page:
        answer(page, P1)
        assert (
            page.evaluate("document.querySelector('#jspsych-progressbar-inner').style.width")
            == "100%"
        )
        file = json.loads(saved(page, "#save").read_text())
        page.click("#retry")
        page.click("#retry")
        page.wait_for_url("**/design.js")
    assert posted(host) == [file] * 3
    assert file["exemplars"]["ant"] == "5/shown.png"
    assert (file["worker"], file["finished"], len(file["answers"])) == ("P1", True, 12)


@pytest.mark.parametrize(
    ("status", "place", "is_stored"),
    [(301, "/pictures/", True), (308, "/pictures/", True), (302, "/design.js", False)],
)
def test_thanks_after_a_redirect_only_if_stored(export, browser, host, status, place, is_stored):
    export(submit_url=host.address + "pictures")
    host.redirects["/pictures"] = status, place
    with visit(browser, host.address, P1) as page:
        answer(page, P1)
        assert page.is_visible("#thanks") == is_stored != page.is_visible("#retry")
        assert posted(host)[-1:] == (stored(page) if is_stored else [])


def test_a_file_can_be_saved_again_before_leaving(export, browser, host):
    export(completion_url=host.address + "design.js")
    with visit(browser, host.address, P1) as page:
        answer(page, P1)
        files = [json.loads(saved(page, "#save").read_text()) for _ in range(2)]
        assert files == stored(page) * 2
        page.click("#leave")
        page.wait_for_url("**/design.js")


def test_shortcuts_are_no_answers_and_any_layouts_digits_are(export, browser, host):
    export()
    with visit(browser, host.address, P1) as page:
        begin(page)
        next_triplet(page)
        # As a keyboard's driver reports them. The modifiers are Alt 1, Ctrl 2, Meta 4 and Shift 8.
        keyboard = page.context.new_cdp_session(page)

        def press(key, code, **more):
            for kind in ("keyDown", "keyUp"):
                event = {"type": kind, "key": key, "code": code, **more}
                keyboard.send("Input.dispatchKeyEvent", event)

        press("ArrowLeft", "ArrowLeft", modifiers=1)
        press("2", "Digit2", modifiers=2)
        press("3", "Digit3", modifiers=4)
        press("1", "Digit1", autoRepeat=True)
        assert choices(page) == [[]]
        keys = [("&", "Digit1"), ("é", "Digit2"), ("PageDown", "Numpad3"), ("ArrowDown",) * 2]
        for key, code in keys:
            press(key, code)
            next_triplet(page)
        press("3", "Digit3", modifiers=8)
        assert choices(page) == [[0, 1, 2, 1, 2]]


def test_an_unfilled_placeholder_is_no_id(export, browser, host):
    export()
    unfilled = ("%PROLIFIC_PID%", "{{%PROLIFIC_PID%}}", "%25PID%25", "%DEVICE%", "[ID]", "null")
    for value in unfilled:
        with visit(browser, host.address, Participant(None, f"PROLIFIC_PID={value}")) as page:
            begin(page)
            assert stored(page)[0]["worker"] is None, value


def test_the_experiment_runs_where_storage_is_denied(export, browser, host):
    export(submit_url=host.address)
    with visit(browser, host.address, ANYONE) as page:
        page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1; }})")
        page.reload()
        answer(page, ANYONE)
    assert len(posted(host)[0]["answers"]) == 12
