// One code cell of the page: its editor, its output, and whether that output is out of date.
import { element } from "./dom.js";
import { Editor } from "./editor.js";
import { Output } from "./output.js";
import { address, settings } from "./settings.js";
import { Toolbar } from "./toolbar.js";

export class Cell {
  editor = null;
  claimed = false; // by an exercise, which gives it its own buttons
  #notebook;
  #described;
  #redraws;
  #isPicture;
  #shown = null; // the key of the run whose output is on the page
  #lacked = false;
  #staleNote = null;

  /** `box` is the cell's element, if the page shows it. */
  constructor(notebook, described, box = element("div")) {
    [this.#notebook, this.#described, this.box] = [notebook, described, box];
    this.id = described.id;
    const built = box.querySelector(".cell_output");
    this.#isPicture = Boolean(built?.querySelector(".mlr-figure:not(.mlr-path), img"));
    this.#redraws = Boolean(built?.querySelector(".mlr-path")) && !this.#isPicture;
    this.output = new Output(built);
    if (built) built.before(this.output.element);
    else box.append(this.output.element);
  }

  get original() {
    return this.#described.source;
  }

  get text() {
    return this.editor?.text ?? this.original;
  }

  forPython() {
    // Another cell's run must not replace a picture, or give an exercise's reply unasked.
    const quiet = this.claimed || this.#isPicture;
    const [source, original] = [this.text, this.original];
    return { source, original, shown: this.#shown, redraws: this.#redraws, quiet };
  }

  /** Give a visible cell an editor and Run, or say why it can have none. */
  offerToRun() {
    const { hidden, needs } = this.#described;
    if (this.claimed || hidden || this.#isPicture || !this.box.isConnected) return;
    if (needs) return this.box.querySelector(".cell_input").after(notebookOnly("This cell", needs));
    let hasRun = false;
    const run = async () => {
      hasRun = true;
      await this.#run(toolbar);
    };
    const toolbar = this.addEditor("Run", "Code that you can edit and run", run);
    toolbar.say("You can edit this code.");
    this.editor.onReset = () => hasRun && !toolbar.busy && run();
  }

  /** Put an editor in place of the code, over a toolbar whose main button calls `action`. */
  addEditor(verb, label, action) {
    const act = () => toolbar.busy || action();
    const toolbar = new Toolbar(this.#notebook.python, verb, act);
    const input = this.box.querySelector(".cell_input");
    this.editor = new Editor(input, this.original, label, act);
    this.editor.hint.textContent = `Shift-Enter: ${verb.toLowerCase()}. Esc, then Tab: leave.`;
    toolbar.stop.after(this.editor.reset);
    toolbar.element.append(this.editor.hint);
    input.after(toolbar.element);
    this.box.classList.add("py-cell");
    return toolbar;
  }

  async #run(toolbar) {
    const result = await this.#notebook.run([this], toolbar);
    const has = (kind) => result.events.some((event) => event.kind === kind);
    if (result && has("error")) toolbar.say("There is an error.", "wrong");
    else if (result) toolbar.say(has("missing") ? "Part of it could not run here." : "Done.");
  }

  hear(event) {
    if (event.kind === "start") {
      this.#lacked = false;
      this.#shown = "unfinished";
      this.output.fade();
    } else if (event.kind === "missing") {
      if (!this.#lacked) this.output.note(...whyNot("Part of this cell", event.package));
      this.#lacked = true;
    } else if (event.kind === "end") {
      if (this.#lacked && this.output.showsBuilt) {
        this.#shown = null; // the book's own output stays
        return;
      }
      this.output.dropEarlier();
      if (event.edited && this.#redraws && this.output.element.querySelector(".mlr-path")) {
        this.output.note("Redrawn from your edit. The caption and the text are still the book's.");
      }
      this.#shown = event.key;
      this.markStale(false);
    } else {
      this.output.show(event);
    }
  }

  markStale(stale) {
    if (stale && !this.#staleNote && !this.output.isEmpty && !this.claimed) {
      this.#staleNote = this.#newStaleNote();
      this.output.element.before(this.#staleNote);
    } else if (!stale) {
      this.#staleNote?.remove();
      this.#staleNote = null;
    }
  }

  #newStaleNote() {
    const note = element("div", { className: "py-notice py-out-of-date" });
    if (this.#isPicture) {
      note.append("Out of date: this figure does not show your edit. ", ...whyNot("It", "matplotlib"));
    } else if (this.#described.needs) {
      note.append("Out of date: this is from before your edit.");
    } else if (this.editor) {
      note.append("Out of date: this is from before your edit. Run the cell to update it.");
    } else {
      const update = () => toolbar.busy || this.#run(toolbar);
      const toolbar = new Toolbar(this.#notebook.python, "Update", update);
      note.append("Out of date: this is from before your edit.", toolbar.element);
    }
    return note;
  }
}

function whyNot(subject, lacking) {
  const link = element("a", { href: address(settings.notebook), download: "" }, "the notebook");
  return [`${subject} needs ${lacking}, which this page lacks, so run it in `, link, "."];
}

/** A line that sends the reader to the notebook. */
export function notebookOnly(subject, lacking) {
  return element("p", { className: "py-note py-on-screen" }, ...whyNot(subject, lacking));
}
