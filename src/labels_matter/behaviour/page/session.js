// One participant's answers: kept in the browser across reloads, and sent to the researcher.
"use strict";

const onJatos = typeof jatos !== "undefined";

// The address's parameters, by their names in lower case. A placeholder that a platform did not
// fill in is left out, as it would give everyone the same id.
function parameters() {
  const placeholder = new RegExp(EXPERIMENT.placeholder, "i");
  const query = onJatos
    ? Object.entries(jatos.urlQueryParameters)
    : [...new URLSearchParams(location.search)];
  return new Map(
    query
      .map(([name, value]) => [name.toLowerCase(), String(value).trim()])
      .filter(([, value]) => value && !placeholder.test(value)),
  );
}

// JATOS' own workerId is no use: all who follow a Personal Multiple link share it.
function workerId() {
  const query = parameters();
  return (
    query.get("prolific_pid") ??
    query.get("workerid") ??
    query.get("participant") ??
    (onJatos ? `jatos-run-${jatos.studyResultId}` : null)
  );
}

function saveAsFile(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `answers-${name}.json`;
  link.click();
}

// A browser follows most redirects with a GET, which stores nothing and may well succeed. So the
// answers are posted again where the redirect only respells the address, and otherwise count as lost.
async function post(address, body) {
  const send = (to, redirect) =>
    fetch(to, { method: "POST", body, redirect, signal: AbortSignal.timeout(30000) });
  const path = (url) => new URL(url).pathname.replace(/\/+$/, "");
  let response = await send(address, "follow");
  if (response.redirected) {
    if (path(response.url) !== path(address)) throw new Error(`Redirected to ${response.url}.`);
    const respelled = Object.assign(new URL(response.url), { search: new URL(address).search });
    response = await send(respelled, "error");
  }
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
}

class Session {
  // Once another tab has taken over the slot, this one calls `onOvertaken`, and neither stores
  // nor sends anything more.
  constructor(worker, slot, onOvertaken) {
    this.slot = slot;
    this.onOvertaken = onOvertaken;
    addEventListener("storage", () => this.stillCurrent());
    this.record = JSON.parse(slot.text) ?? {
      format: EXPERIMENT.format,
      version: 1,
      experiment: EXPERIMENT.id,
      submission: crypto.getRandomValues(new Uint32Array(4)).join("-"),
      worker,
      list: null,
      started: Date.now(),
      finished: false,
      exemplars: EXPERIMENT.exemplars,
      answers: [],
    };
  }

  get consented() {
    return this.record.list !== null;
  }

  get trials() {
    return EXPERIMENT.lists[this.record.list - 1];
  }

  stillCurrent() {
    const { overtaken } = this.slot;
    if (overtaken) this.onOvertaken();
    return !overtaken;
  }

  // JATOS' end page would call this a failure, so the page stays.
  decline() {
    if (onJatos && this.stillCurrent()) jatos.endStudy(false, "Consent was declined.", false);
  }

  // Lists are numbered from 1: by the address, else in turn on JATOS, else at random.
  async takeList() {
    const count = EXPERIMENT.lists.length;
    const asked = Number(parameters().get("list"));
    let number = Number.isInteger(asked) && asked > 0 ? asked : null;
    for (let attempt = 0; onJatos && number === null && attempt < 5; attempt++) {
      try {
        const next = (jatos.batchSession.get("listsDealt") ?? 0) + 1;
        await jatos.batchSession.set("listsDealt", next);
        number = next;
      } catch {
        // Someone else took that number at the same moment.
        await new Promise((resume) => setTimeout(resume, 100 + 400 * Math.random()));
      }
    }
    number ??= 1 + Math.floor(Math.random() * count);
    this.record.list = ((number - 1) % count) + 1;
    if (this.stillCurrent()) this.slot.write(this.text);
  }

  answer(choice, ms) {
    if (!this.stillCurrent()) return;
    const { answers } = this.record;
    const items = this.trials[answers.length].map((item) => EXPERIMENT.items[item]);
    answers.push({ items, choice, ms: Math.round(ms) });
    this.record.finished = answers.length === this.trials.length;
    this.slot.write(this.text);
    // Each sending holds every answer so far, so one that fails is made good by the next.
    if (onJatos && !this.record.finished && answers.length % 10 === 0) {
      this.send().catch(console.warn);
    }
  }

  get text() {
    return JSON.stringify(this.record) + "\n";
  }

  async send() {
    if (!this.stillCurrent()) throw new Error("Another tab holds later answers.");
    await (onJatos ? jatos.submitResultData(this.text) : post(EXPERIMENT.submit_url, this.text));
  }

  save() {
    saveAsFile(this.record.submission, this.text);
  }
}
