// A cell's editor. Until the reader enters one, it is the page's own code block made editable,
// so that reading a chapter loads no CodeMirror, and typing need not wait for it.
import { button, element } from "./dom.js";

const editors = [];

async function loadCodeMirror() {
  const { newView } = await import("./codemirror.js");
  for (const editor of editors.splice(0)) editor.upgrade(newView);
}

export class Editor {
  onChange = () => {}; // when the reader has changed the text
  onReset = () => {};
  hint = element("span", { className: "py-hint", id: `py-hint-${editors.length}` });
  reset = button("Reset", () => this.#toggleReset());
  #box = element("div", { className: "py-editor highlight" });
  #plain;
  #view = null;
  #original;
  #attributes;
  #beforeReset = null;
  #setting = false;

  constructor(input, original, label, run) {
    this.#original = original;
    this.#attributes = { "aria-label": label, "aria-describedby": this.hint.id };
    // Not the <pre> itself, which the theme keeps out of the keyboard's reach.
    this.#plain = element("div", { className: "py-plain" }, ...input.querySelector("pre").childNodes);
    const plain = {
      contenteditable: "plaintext-only",
      role: "textbox",
      "aria-multiline": "true",
      tabindex: "0",
      spellcheck: "false",
      autocapitalize: "off",
    };
    for (const [name, value] of Object.entries({ ...plain, ...this.#attributes })) {
      this.#plain.setAttribute(name, value);
    }
    if (this.text !== original) this.#plain.textContent = `${original}\n`;
    this.#plain.addEventListener("focus", loadCodeMirror);
    this.#plain.addEventListener("input", () => this.#changed());
    this.#box.append(this.#plain);
    input.replaceChildren(this.#box);

    const runOnShiftEnter = (event) => {
      if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      run();
    };
    this.#box.addEventListener("keydown", runOnShiftEnter, { capture: true });
    // The theme would take "/" as a wish to search.
    this.#box.addEventListener("keydown", (event) => event.stopPropagation());
    this.#labelReset();
    editors.push(this);
  }

  get text() {
    return this.#view?.state.doc.toString() ?? this.#plain.textContent.replace(/\n$/, "");
  }

  /** Show text that was saved, here or in another tab. */
  set text(text) {
    if (text === this.text) return;
    if (this.#view) {
      this.#setting = true;
      this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
      this.#setting = false;
    } else {
      this.#plain.textContent = `${text}\n`;
      loadCodeMirror();
    }
    this.#labelReset();
  }

  upgrade(newView) {
    const focused = document.activeElement === this.#plain;
    const selection = focused ? this.#selection() : undefined;
    this.#view = newView(this.text, selection, this.#attributes, () => this.#changed());
    this.#plain.replaceWith(this.#view.dom);
    if (focused) this.#view.focus();
  }

  /** The ends of what is selected in the plain block, as places in its text. */
  #selection() {
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
    const place = (node, offset) => {
      if (!this.#plain.contains(node)) return 0;
      const before = new Range();
      before.setStart(this.#plain, 0);
      before.setEnd(node, offset);
      return Math.min(before.toString().length, this.text.length);
    };
    return { anchor: place(anchorNode, anchorOffset), head: place(focusNode, focusOffset) };
  }

  #changed() {
    if (this.#setting) return;
    this.#beforeReset = null;
    this.#labelReset();
    this.onChange();
  }

  #toggleReset() {
    const edited = this.text !== this.#original;
    const wanted = edited ? this.#original : this.#beforeReset;
    this.#beforeReset = edited ? this.text : null;
    this.text = wanted;
    this.onChange();
    this.onReset();
  }

  #labelReset() {
    const edited = this.text !== this.#original;
    this.reset.textContent = edited ? "Reset" : "Undo reset";
    this.reset.hidden = !edited && this.#beforeReset === null;
  }
}
