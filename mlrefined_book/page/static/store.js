// Answers kept in the browser. docs/page.md describes the format, which every release must read.
// Each answer has a key of its own, so two tabs never write over each other's other answers.
const VERSION = 1;
const PREFIX = "mlrefined:";
const BLANK = { version: VERSION, text: null, passed: null };

const REFUSED =
  "This browser is not letting the page store your answers, so they will be lost when you " +
  "leave. Download them to keep them.";
const NEWER =
  "A newer edition of the book has stored an answer here. It is left as it is, and what you " +
  "type is not stored. Reload the page, or download your answers to keep them.";

export class Store {
  #unsaved = new Map(); // records that could not be stored
  #listeners = [];
  refusal = ""; // why nothing can be stored, if so

  constructor() {
    try {
      localStorage.setItem(`${PREFIX}probe`, "");
      localStorage.removeItem(`${PREFIX}probe`);
    } catch {
      this.refusal = REFUSED;
    }
    // A tab that was asleep has missed the events from other tabs.
    for (const type of ["storage", "pageshow", "focus"]) addEventListener(type, () => this.#notify());
    addEventListener("beforeunload", (event) => this.#unsaved.size && event.preventDefault());
  }

  /** Call `listener` now, and whenever any answer may have changed. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /** The record under a name such as "code:normalise", or null. */
  read(name) {
    return this.#unsaved.get(name) ?? this.#load(name).record ?? null;
  }

  /** Whether the answer, as it stands, is one that the check has accepted. */
  isCorrect(name) {
    const record = this.read(name);
    return Boolean(record?.text) && record.text === record.passed;
  }

  /** Why this answer is not being stored, or "". */
  trouble(name) {
    if (this.#load(name).newer) return NEWER;
    return this.#unsaved.has(name) ? REFUSED : "";
  }

  update(name, changes) {
    const { newer, damaged } = this.#load(name);
    const record = { ...BLANK, ...this.read(name), ...changes };
    this.#unsaved.set(name, record);
    if (!newer) {
      try {
        if (damaged) localStorage.setItem(`${PREFIX}damaged:${Date.now()}:${name}`, damaged);
        localStorage.setItem(PREFIX + name, JSON.stringify(record));
        this.#unsaved.delete(name);
      } catch {
        // It stays among the unsaved, which `trouble` reports.
      }
    }
    this.#notify();
  }

  /** What is stored: { record }, { newer: true }, { damaged: its text }, or {} for nothing. */
  #load(name) {
    let stored = null;
    try {
      stored = localStorage.getItem(PREFIX + name);
      const record = JSON.parse(stored);
      const isText = (value) => value === null || typeof value === "string";
      if (record.version > VERSION) return { newer: true };
      if (record.version === VERSION && isText(record.text) && isText(record.passed)) return { record };
    } catch {
      // Storage is refused, or holds nothing here, or holds something that is no record.
    }
    return stored ? { damaged: stored } : {};
  }

  #notify() {
    for (const listener of this.#listeners) listener();
  }
}
