// The screens of the odd-one-out experiment. The study's texts enter the page only as text.
"use strict";

const words = EXPERIMENT.wording;
const ARROWS = ["ArrowLeft", "ArrowDown", "ArrowRight"];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function paragraph(text) {
  return element("p", { className: text.length > 150 ? "text" : "text short", dir: "auto" }, text);
}

// Shows a text, and resolves to the name of the button that is pressed.
function ask(display, text, ...names) {
  return new Promise((resolve) => {
    const button = (name) =>
      element(
        "button",
        { id: name, className: "jspsych-btn", onclick: () => resolve(name) },
        words[name],
      );
    display.replaceChildren(paragraph(text), ...names.map(button));
  });
}

// The picture that a key stands for, or -1. A digit's key counts whatever the layout types with it.
function placeOf(event) {
  if (event.repeat || ["Alt", "AltGraph", "Control", "Meta"].some((m) => event.getModifierState(m)))
    return -1;
  return ARROWS.findIndex(
    (arrow, place) =>
      [arrow, `${place + 1}`].includes(event.key) ||
      [`Digit${place + 1}`, `Numpad${place + 1}`].includes(event.code),
  );
}

// A display in place of the whole page, for the screens outside jsPsych's timeline.
function wholePage() {
  const display = element("div", { className: "whole-page" });
  document.body.replaceChildren(display);
  return display;
}

async function openElsewhere() {
  await ask(wholePage(), words.elsewhere, "continue_here");
  location.reload();
}

// Without an id, a record in this browser may be somebody else's.
async function chooseSlot(worker) {
  for (;;) {
    const { used, free } = Slot.under(worker);
    if (worker !== null || !used.length) return used[0] ?? free;
    const chosen = await ask(wholePage(), words.returning, "resume", "start_new", "save_earlier");
    // Another tab may have gone on in the meantime.
    const now = Slot.under(worker);
    if (chosen === "start_new") return now.free;
    if (chosen === "resume") return now.used.find((slot) => slot.isThisTabs) ?? now.used.at(-1);
    saveAsFile(`all-${Date.now()}`, now.used.map((slot) => slot.text.trim() + "\n").join(""));
  }
}

// A jsPsych plugin that runs a function of the display, and ends when that does.
class Screen {
  static info = {
    name: "screen",
    version: "1.0.0",
    parameters: { show: { type: jsPsychModule.ParameterType.FUNCTION, default: undefined } },
    data: {},
  };

  async trial(display, { show }) {
    await show(display);
    return {};
  }
}

async function consent(display, session) {
  if ((await ask(display, EXPERIMENT.consent, "agree", "decline")) === "decline") {
    session.decline();
    await ask(display, words.declined); // It has no button, so the experiment goes no further.
  }
  display.replaceChildren();
  await session.takeList();
}

async function triplet(display, session) {
  const pictures = session.trials[session.record.answers.length].map((item) =>
    element("img", { src: EXPERIMENT.pictures[item], alt: "" }),
  );
  // The clock starts only when all three can be drawn at once.
  await Promise.all(pictures.map((picture) => picture.decode())).catch(() =>
    ask(display, words.not_loaded),
  );
  const start = performance.now();
  const listening = new AbortController();
  const choice = await new Promise((choose) => {
    const buttons = pictures.map((picture, place) =>
      element("button", { onclick: () => choose(place) }, picture, String(place + 1)),
    );
    display.replaceChildren(
      element("p", { dir: "auto" }, words.question),
      element("div", { className: "triplet" }, ...buttons),
      element("p", { className: "hint", dir: "auto" }, words.hint),
    );
    const onKey = (event) => {
      const place = placeOf(event);
      if (place < 0) return;
      event.preventDefault();
      choose(place);
    };
    addEventListener("keydown", onKey, { signal: listening.signal });
  });
  listening.abort();
  session.answer(choice, performance.now() - start);
}

let runIsOpen = onJatos;

// JATOS lets a page end its run once. Should that fail, a second call still leads to the pay.
function leave() {
  const address = EXPERIMENT.completion_url;
  if (!address) jatos.endStudy();
  else if (runIsOpen) jatos.endStudyAndRedirect(address);
  else location.assign(address);
  runIsOpen = false;
}

async function sent(display, session) {
  ask(display, words.sending);
  try {
    await session.send();
    return true;
  } catch (error) {
    console.warn(error);
    return false;
  }
}

function thank(display, ...names) {
  const pressed = ask(display, words.thanks, ...names);
  display.firstChild.id = "thanks";
  return pressed;
}

async function finish(display, session) {
  const canSend = onJatos || EXPERIMENT.submit_url;
  const ways = canSend ? ["retry", "save"] : ["save"];
  const exits = onJatos || EXPERIMENT.completion_url ? ["leave"] : [];
  let saved = false;
  let pressed = canSend ? "retry" : null;
  // The page cannot tell whether a file was kept, so saving stays on offer.
  while (!(pressed === "retry" && (await sent(display, session)))) {
    if (pressed === "leave") leave();
    if (pressed === "save") {
      session.save();
      saved = true;
    }
    const request = canSend ? words.not_sent : words.send_by_hand;
    const asked = saved ? thank(display, ...ways, ...exits) : ask(display, request, ...ways);
    if (saved) display.firstChild.after(paragraph(words.send_by_hand));
    pressed = await asked;
  }
  if (EXPERIMENT.completion_url) leave();
  for (;;) {
    await thank(display, ...exits);
    leave();
  }
}

async function run() {
  document.title = words.title;
  document.documentElement.lang = words.language;
  const worker = workerId();
  const session = new Session(worker, await chooseSlot(worker), openElsewhere);
  document.body.replaceChildren();
  const jsPsych = initJsPsych({
    show_progress_bar: true,
    auto_update_progress_bar: false,
    message_progress_bar: "",
  });
  const screen = (show) => ({ type: Screen, show: (display) => show(display, session) });
  const showProgress = () => {
    jsPsych.progressBar.progress = session.record.answers.length / (session.trials?.length ?? 1);
  };
  const task = [
    {
      type: jsPsychPreload,
      images: EXPERIMENT.pictures,
      error_message: element("p", {}, words.not_loaded).outerHTML,
    },
    {
      ...screen((display) => ask(display, EXPERIMENT.instructions, "start")),
      on_start: showProgress,
    },
    {
      timeline: [
        { ...screen(triplet), on_finish: showProgress, post_trial_gap: EXPERIMENT.gap_ms },
      ],
      loop_function: () => !session.record.finished,
    },
  ];
  jsPsych.run([
    ...(session.consented ? [] : [screen(consent)]),
    ...(session.record.finished ? [] : task),
    { ...screen(finish), on_start: showProgress },
  ]);
}

if (onJatos) jatos.onLoad(run);
else run();
