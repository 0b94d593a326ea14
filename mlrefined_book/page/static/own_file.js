// The form that selects features from the reader's own table. The file goes only to the worker.
import { button, element, saveFile } from "./dom.js";
import { markup } from "./output.js";
import { settings } from "./settings.js";
import { Toolbar } from "./toolbar.js";

const NAMES_SAID = 8;

export function addOwnFile(place, python) {
  const typed = { type: "text", spellcheck: false, autocapitalize: "off", autocomplete: "off" };
  const chooser = element("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx" });
  const columns = element("datalist", { id: "py-columns" });
  const target = element("input", { ...typed, placeholder: "choose or type a column" });
  const flags = element("input", { ...typed, placeholder: "only if a message asks for one" });
  target.setAttribute("list", columns.id);
  const toolbar = new Toolbar(python, "Select features", select);
  const result = element("div", { className: "cell_output py-output py-report py-on-screen" });

  // One request at a time, each of the form as it stands when its turn comes.
  let latest = Promise.resolve();
  let selecting = false;
  const ask = (job) => (latest = latest.then(() => askNow(job)));

  async function askNow(job) {
    const [file] = chooser.files;
    if (!file) return false;
    const request = { job, name: file.name, size: file.size, target: target.value, flags: flags.value };
    let reply;
    result.replaceChildren();
    if (!(await toolbar.ask(() => ({ request, file }), (event) => (reply = event)))) return false;
    if (file !== chooser.files[0]) return false;
    if (reply.kind === "columns") showColumns(reply.names);
    else if (reply.kind === "selection") showSelection(reply, request);
    else showRefusal(reply.text);
    return true;
  }

  async function select() {
    if (selecting) return;
    const blank = !chooser.files[0] ? chooser : !target.value.trim() ? target : null;
    if (blank) {
      toolbar.say(blank === chooser ? "Choose a file first." : "Say which column to predict.", "wrong");
      return blank.focus();
    }
    selecting = true;
    // Stop, pressed while the columns are being read, cancels this too.
    if (!toolbar.busy || (await latest)) await ask("select");
    selecting = false;
  }

  function showColumns(names) {
    columns.replaceChildren(...names.map((value) => element("option", { value })));
    const more = names.length > NAMES_SAID ? ", …" : ".";
    toolbar.say(`${names.length} columns: ${names.slice(0, NAMES_SAID).join(", ")}${more}`);
  }

  function showRefusal(text) {
    toolbar.say("Nothing was selected.", "wrong");
    const sentence = text[0].toUpperCase() + text.slice(1);
    result.append(element("pre", { className: "py-error", role: "alert", tabIndex: 0 }, sentence));
  }

  function showSelection({ html, report, model, fixes }, request) {
    const stem = request.name.replace(/\.[^.]*$/, "");
    const again = (fix) => () => {
      flags.value = `${request.flags} ${fix}`.trim();
      toolbar.start.focus();
      select();
    };
    const actions = element(
      "div",
      { className: "py-toolbar" },
      button("Download the report", () => saveFile(`${stem}-report.html`, report, "text/html")),
      button("Download the model", () => saveFile(`${stem}-model.json`, model, "application/json")),
    );
    result.append(actions, markup(html));
    const offers = fixes.map((fix) => button(`Select again with ${fix}`, again(fix)));
    const lastWarning = [...result.querySelectorAll(".mlr-warning")].pop() ?? actions;
    if (offers.length) lastWarning.after(element("div", { className: "py-toolbar" }, ...offers));
    toolbar.say(`Done: ${request.target}, from ${request.name}.`);
  }

  chooser.onchange = () => {
    if (selecting) python.stop();
    columns.replaceChildren();
    ask("columns");
  };
  target.onkeydown = flags.onkeydown = (event) => event.key === "Enter" && select();

  const field = (label, input) => element("label", {}, element("span", {}, label), input);
  const options = Object.entries(settings.flags).map(([flag, help]) =>
    element("li", {}, element("code", {}, flag), ` ${help}`),
  );
  const panel = element(
    "div",
    { className: "py-panel py-form py-on-screen" },
    field("Table (CSV or xlsx)", chooser),
    field("Column to predict", target),
    field("Options", flags),
    columns,
    toolbar.element,
    element("p", { className: "py-note" }, "Your file is read in this browser, and is sent nowhere."),
    element(
      "details",
      { className: "py-fold" },
      element("summary", {}, "The options"),
      element("ul", {}, ...options),
    ),
  );
  place.append(panel, result);
}
