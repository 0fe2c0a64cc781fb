// Where the browser keeps records. Some browsers deny storage: the experiment then runs, but
// starts again on a reload.
"use strict";

function readStored(key, area = "localStorage") {
  try {
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

// One participant's record in the browser's storage, which all of its tabs share.
class Slot {
  // The slots that hold records under an id, oldest first, and the free one after them. Only
  // people without an id need more than one.
  static under(worker) {
    const first = `${EXPERIMENT.format} ${EXPERIMENT.id} ${worker}`;
    const used = [];
    for (;;) {
      const slot = new Slot(used.length ? `${first}\n${used.length}` : first);
      if (slot.text === null) return { used, free: slot };
      used.push(slot);
    }
  }

  constructor(key) {
    this.key = key;
    this.text = readStored(key);
  }

  get isThisTabs() {
    return readStored(EXPERIMENT.format, "sessionStorage") === this.key;
  }

  // Whether another tab has written here since this one last read or wrote.
  get overtaken() {
    return (readStored(this.key) ?? this.text) !== this.text;
  }

  write(text) {
    try {
      localStorage.setItem(this.key, text);
      this.text = text;
      sessionStorage.setItem(EXPERIMENT.format, this.key);
    } catch (error) {
      console.warn(error);
    }
  }
}
