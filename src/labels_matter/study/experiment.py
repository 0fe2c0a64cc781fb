"""Settings for the odd-one-out experiment that participants take in a browser."""

from typing import Annotated

from pydantic import Field, StringConstraints

from labels_matter.study.base import Location, Settings
from labels_matter.study.judgments import Design

_NPM = "https://registry.npmjs.org"
JSPSYCH = Location(f"{_NPM}/jspsych/-/jspsych-8.3.0.tgz")
JSPSYCH_CHECKSUM = "sha256:cf45b01d6e821e5ec12aac714dfda0f2db9d5a49517eb90bc556edf0ffab9cd5"
PRELOAD = Location(f"{_NPM}/@jspsych/plugin-preload/-/plugin-preload-2.1.0.tgz")
PRELOAD_CHECKSUM = "sha256:5911a3ca2872b026958a202dffc5e4f515074e673cb5fb377f4e33d67f33cf65"

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]
_Address = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]


class Wording(Settings):
    """The page's short texts, for participants who read another language."""

    language: str = Field("en", pattern=r"^[A-Za-z0-9-]{2,35}$", description="Its language tag.")
    title: _Text = Field("Odd one out", description="The browser tab's title.")
    agree: _Text = Field("I agree", description="The button that gives consent.")
    decline: _Text = Field("I do not agree", description="The button that withholds it.")
    declined: _Text = Field("You may close this page.", description="Shown after declining.")
    returning: _Text = Field(
        "This study has been started in this browser before. Continue, or start as a new "
        "participant?",
        description="Shown if the browser holds answers, and the address has no id.",
    )
    resume: _Text = Field("Continue", description="The button that goes on with those answers.")
    start_new: _Text = Field("Start as a new participant", description="The one that does not.")
    save_earlier: _Text = Field(
        "Save the earlier answers", description="The one that saves them all as a file."
    )
    elsewhere: _Text = Field(
        "This study is open in another tab or window.",
        description="Shown in a tab once the participant has gone on in another.",
    )
    continue_here: _Text = Field("Continue here", description="The button that catches it up.")
    start: _Text = Field("Start", description="The button under the instructions.")
    question: _Text = Field("Which is the odd one out?", description="Shown above each triplet.")
    hint: _Text = Field("Tap a picture, or press 1, 2 or 3.", description="Shown below it.")
    not_loaded: _Text = Field(
        "The pictures could not be loaded. Please reload the page.",
        description="Shown if a picture fails to load.",
    )
    sending: _Text = Field("Sending your answers…", description="Shown while they are sent.")
    not_sent: _Text = Field(
        "Your answers could not be sent. Try again, or save them and send the file to the "
        "researcher.",
        description="Shown if that fails.",
    )
    retry: _Text = Field("Try again", description="The button that sends them again.")
    send_by_hand: _Text = Field(
        "Please save your answers and send the file to the researcher.",
        description="Shown at the end where no server has taken the answers.",
    )
    save: _Text = Field("Save my answers", description="The button that saves the file.")
    thanks: _Text = Field(
        "Thank you. You have finished.", description="Shown last. A completion code can go here."
    )
    leave: _Text = Field("Finish", description="The button that leads to `completion_url`.")


class Experiment(Settings):
    """An experiment on the pictures that the taxonomy's `exemplar` column names."""

    consent: _Text = Field(description="The consent form: plain text, in paragraphs.")
    instructions: _Text = Field(description="The instructions: plain text, in paragraphs.")
    design: Design = Field(default_factory=Design, description="Who sees which triplets.")
    submit_url: _Address | None = Field(
        None,
        description="Outside JATOS, an address to which the answers are posted. Without one, "
        "participants save a file.",
    )
    completion_url: _Address | None = Field(
        None, description="Where participants go at the end, such as Prolific's completion address."
    )
    picture_size: int = Field(400, ge=32, le=2000, description="The pictures' side, in pixels.")
    gap_ms: int = Field(250, ge=0, le=5000, description="The blank pause between trials.")
    wording: Wording = Field(default_factory=Wording, description="The page's short texts.")
    jspsych: Location = Field(JSPSYCH, description="jsPsych's npm tarball: a mirror or a copy.")
    jspsych_preload: Location = Field(PRELOAD, description="That of its preload plugin.")
