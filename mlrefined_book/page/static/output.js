// What a cell has shown in its latest run. It takes the place of the output built with the book.
import { element } from "./dom.js";

const HTML_OUTPUT = "output text_html"; // as the book's own tables and figures have

export class Output {
  element = element("div", { className: "cell_output py-output tex2jax_ignore mathjax_ignore" });
  #built;
  #old = []; // stays until there is something to replace it, so that the page does not jump

  constructor(built) {
    this.#built = built;
  }

  get showsBuilt() {
    return Boolean(this.#built) && !this.#built.hidden;
  }

  get isEmpty() {
    return !this.element.firstChild && !this.showsBuilt;
  }

  fade() {
    this.#old = [...this.element.children];
    for (const child of this.#old) child.classList.add("py-faded");
  }

  dropFaded() {
    for (const child of this.#old.splice(0)) child.remove();
  }

  /** Remove all that earlier runs, or the build, have shown. */
  dropEarlier() {
    this.dropFaded();
    if (this.#built) this.#built.hidden = true;
  }

  show({ kind, text, html, status }) {
    this.dropEarlier();
    const last = this.element.lastElementChild;
    const open = last?.matches(".py-text:not([data-status])") ? last : null;
    if (kind === "verdict") open?.setAttribute("data-status", status);
    else if (kind === "text" && open) open.firstChild.appendData(text);
    else if (kind === "note") this.note(text);
    else if (kind === "html") this.#add(element("div", { className: HTML_OUTPUT }, markup(html)));
    else this.#add(element("pre", { className: `py-${kind}`, tabIndex: 0 }, new Text(text)));
  }

  note(...children) {
    this.dropFaded();
    this.#add(element("p", { className: "py-note" }, ...children));
  }

  #add(child) {
    this.element.append(child);
  }
}

/** The library's own HTML, in a form whose scripts run, as a slider needs. */
export function markup(html) {
  return document.createRange().createContextualFragment(html);
}
