// The row under a piece of code: its button, Stop, a progress bar and a line of status.
import { button, element } from "./dom.js";

const megabytes = (bytes) => (bytes / 1e6).toFixed(0);

export class Toolbar {
  #python;
  #busy = false;
  #status = element("span", { className: "py-status", role: "status" });
  #count = element("span", { className: "py-count" }); // changes too often to be read aloud
  #bar = element("progress", { hidden: true, ariaLabel: "Progress" });

  constructor(python, label, start) {
    this.#python = python;
    this.start = button(label, start, "py-primary");
    this.stop = button("Stop", () => python.stop());
    this.stop.hidden = true;
    this.element = element("div", { className: "py-toolbar py-on-screen" });
    this.element.append(this.start, this.stop, this.#bar, this.#status, this.#count);
  }

  say(text, tone = "") {
    if (this.#status.textContent !== text) this.#status.textContent = text;
    this.#status.dataset.tone = tone;
  }

  get busy() {
    return this.#busy;
  }

  /** Ask Python, showing its progress. Resolves to whether the request ran to its end. */
  async ask(request, listen) {
    this.#setBusy(true);
    this.#progress("Running…");
    const outcome = await this.#python.ask(request, (event) => this.#hear(event) || listen(event));
    this.#setBusy(false);
    if (outcome.kind === "stopped") this.say("Stopped. What you typed is still here.");
    else if (outcome.kind === "done") this.say("");
    else this.say(`Python could not go on: ${outcome.text}. Try again, or reload.`, "wrong");
    return outcome.kind === "done";
  }

  /** Show an event if it is about progress, and return whether it was. */
  #hear({ kind, label, done, total }) {
    if (kind === "waiting") this.#progress("Waiting for another cell…");
    else if (kind === "starting") this.#progress("Starting Python…");
    else if (kind === "running") this.#progress("Running…");
    else if (kind === "progress") this.#progress(label, done, total, total && `${done} of ${total}`);
    else if (kind === "loading") {
      this.#progress("Loading Python…", done, total, `${megabytes(done)} of ${megabytes(total)} MB`);
    } else return false;
    return true;
  }

  #progress(text, done, total, count) {
    this.say(text);
    this.#count.textContent = count || "";
    if (total) this.#bar.value = done / total;
    else this.#bar.removeAttribute("value");
  }

  #setBusy(busy) {
    if (!busy && document.activeElement === this.stop) this.start.focus();
    this.#busy = busy;
    this.start.ariaDisabled = busy; // a button that is truly disabled would lose the focus
    this.stop.hidden = this.#bar.hidden = !busy;
    this.#count.textContent = "";
  }
}
