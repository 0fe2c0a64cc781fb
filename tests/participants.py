"""Scripted participants, who take an exported experiment in headless Chromium."""

import shutil
import subprocess
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from labels_matter.study.experiment import JSPSYCH, PRELOAD
from tests.archives import listening
from tests.browser import chromium

# Participants think by moving the page's clock on, so that a test need not wait for them.
_CLOCK = """
const now = performance.now.bind(performance);
window.thought = 0;
performance.now = () => now() + thought;
"""
_NEXT_TRIPLET = """
async (ms) => {
  for (let waited = 0; waited < 10000; waited++) {
    const pictures = [...document.querySelectorAll(".triplet:not([data-seen]) img")];
    if (pictures.length) {
      document.querySelector(".triplet").dataset.seen = "";
      thought += ms;
      const item = (picture) => EXPERIMENT.pictures.indexOf(picture.getAttribute("src"));
      return pictures.map((picture) => EXPERIMENT.items[item(picture)]);
    }
    if (document.querySelector("#save, #thanks")) return null;
    await new Promise((resume) => setTimeout(resume, 2));
  }
  throw new Error("No triplet appeared.");
}
"""


@dataclass
class Participant:
    """`rule` takes the three categories on the screen, and gives the position of the odd one."""

    rule: Callable[[list[str]], int]
    query: str = ""
    attentive: bool = True  # passes the catch trials
    touch: bool = False
    ms: int = 900
    reload_after: int | None = None


def jspsych_packages(folder: Path) -> dict[str, Path]:
    """The pinned packages, fetched into `folder` by npm, under their settings' names."""
    if not shutil.which("npm"):
        pytest.skip("needs npm, to fetch jsPsych")
    names = [
        address.split("/", 3)[3].split("/-/")[0] + "@" + Path(address).stem.rpartition("-")[2]
        for address in (JSPSYCH, PRELOAD)
    ]
    command = ["npm", "pack", "--silent", "--prefer-offline", "--fetch-retries=0", *names]
    packed = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if packed.returncode:
        pytest.skip("needs an npm registry, to fetch jsPsych")
    jspsych, preload = (folder / name for name in packed.stdout.split())
    return {"jspsych": jspsych, "jspsych_preload": preload}


class _Host(SimpleHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path in self.server.redirects:
            status, location = self.server.redirects[self.path]
            self.send_response(status)
            self.send_header("Location", location)
        else:
            self.server.posted.append(body)
            self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder: Path):
    """A static host at `.address`. It keeps what is `.posted`, answering with any `.statuses`.

    `.redirects` gives a path's status and new place.
    """
    with listening(partial(_Host, directory=folder)) as (server, url):
        server.address, server.posted, server.statuses = f"{url}/", [], []
        server.redirects = {}
        yield server


@contextmanager
def visit(browser, address: str, participant: Participant):
    """The experiment's first page, in a browser that has never been there."""
    size = {"width": 375, "height": 667} if participant.touch else {"width": 1280, "height": 720}
    with browser.new_context(viewport=size, has_touch=participant.touch) as context:
        context.add_init_script(_CLOCK)
        context.set_default_timeout(10_000)
        page = context.new_page()
        page.goto(f"{address}?{participant.query}")
        yield page


def begin(page):
    page.click("#agree")
    page.click("#start")


def answer(page, participant: Participant) -> list[tuple[list[str], int]]:
    """Consent and answer every trial. Returns each triplet shown, and the position chosen."""
    begin(page)
    return go_on(page, participant)


def next_triplet(page, ms=900):
    return page.evaluate(_NEXT_TRIPLET, ms)


def go_on(page, participant: Participant, trials: int | None = None):
    """Answer so many `trials`, or all that are left."""
    given = []
    while len(given) != trials and (shown := next_triplet(page, participant.ms)):
        if len(given) == participant.reload_after:
            page.reload()
            page.click("#start")
            assert next_triplet(page, participant.ms) == shown
        if len(set(shown)) == 3:
            choice = participant.rule(shown)
        else:
            choice = [shown.count(item) for item in shown].index(1 if participant.attentive else 2)
        if participant.touch:
            page.locator(".triplet button").nth(choice).tap()
        else:
            page.keyboard.press(str(choice + 1))
        given.append((shown, choice))
    return given


def play(experiment: Path, participants: list[Participant], answers: Path):
    """Take the experiment once for each participant, saving their files in `answers`.

    Returns what `answer` gives for each.
    """
    given = []
    with chromium() as browser, serving(experiment) as host:
        for participant in participants:
            with visit(browser, host.address, participant) as page:
                given.append(answer(page, participant))
                with page.expect_download() as saved:
                    page.click("#save")
                saved.value.save_as(answers / saved.value.suggested_filename)
    return given
