// An exercise: an answer that is stored as it is typed, its Check button and its tick.
import { notebookOnly } from "./cell.js";
import { element } from "./dom.js";

export function addExercise(exercise, notebook, store) {
  const [answer, check] = [notebook.cells[exercise.answer], notebook.cells[exercise.check]];
  const heading = answer.box.closest("section:has(> h2)")?.querySelector("h2");
  answer.claimed = check.claimed = true;
  if (exercise.needs) {
    const notice = notebookOnly("This exercise", exercise.needs);
    notice.classList.replace("py-note", "py-notice");
    if (heading) heading.after(notice);
    else answer.box.before(notice);
    return;
  }

  const name = `code:${exercise.name}`;
  const toolbar = answer.addEditor("Check", `Your code for ${exercise.title}`, async () => {
    const result = await notebook.run([...new Set([answer, check])], toolbar);
    if (!result) return;
    const [words, tone] = outcome(result.events, exercise.checks);
    toolbar.say(words, tone);
    const checked = result.sources.get(answer);
    if (tone === "correct") store.update(name, { passed: checked });
    else if (store.read(name)?.passed === checked) store.update(name, { passed: null });
  });
  answer.box.dataset.exercise = exercise.name;
  if (check !== answer) foldCheck(check);
  keepStored(answer.editor, answer.original, name, store, toolbar.element);

  const tick = element("span", { className: "py-tick py-on-screen", role: "img" }, "✓");
  tick.ariaLabel = tick.title = "Answered correctly";
  heading?.querySelector(".headerlink").before(tick);
  let seen = answer.text;
  store.watch(() => {
    tick.hidden = !store.isCorrect(name);
    if (answer.text !== seen && !toolbar.busy) toolbar.say("");
    seen = answer.text;
  });
}

/** The line of status for a finished run, and its tone. */
function outcome(events, checks) {
  const verdictOf = (name) => events.findLast((e) => e.kind === "verdict" && e.name === name);
  const statuses = checks.map((name) => verdictOf(name)?.status);
  const has = (kind) => events.some((event) => event.kind === kind);
  if (statuses.every((status) => status === "correct")) return ["Correct.", "correct"];
  if (statuses.includes("wrong")) return ["Not right yet.", "wrong"];
  if (has("error")) return ["There is an error.", "wrong"];
  return [has("missing") ? "This answer cannot be checked here." : "Not attempted.", ""];
}

/** Put the check's code out of the way, under its reply. */
function foldCheck(check) {
  const summary = element("summary", {}, "Show the code that Check runs");
  const input = check.box.querySelector(".cell_input");
  check.box.append(element("details", { className: "py-fold" }, summary, input));
  check.box.classList.add("py-check");
}

/** A box for an answer in words. Returns it, as a cell for the downloaded notebook. */
export function addWrittenAnswer(written, notebook, store, article) {
  const area = element("textarea", { rows: 4, ariaLabel: `Your written answer for ${written.title}` });
  const about = "Your answer in words. It is not checked, and goes into the notebook that you download.";
  const box = element("div", { className: "py-written py-on-screen" }, element("label", {}, about, area));
  const section = article.querySelectorAll("h2")[written.section]?.parentElement ?? article;
  const folds = [...section.querySelectorAll(":scope > details")];
  const solution = folds.find((fold) => fold.textContent.trim().startsWith("Worked solution"));
  const following = notebook.cells[written.before]?.box ?? solution;
  if (following) following.before(box);
  else section.append(box);

  const field = {
    id: written.id,
    original: "",
    isWritten: true,
    get text() {
      return area.value;
    },
    set text(text) {
      if (text !== area.value) area.value = text;
    },
  };
  area.oninput = () => field.onChange();
  keepStored(field, "", `written:${written.name}`, store, box.firstChild);
  return field;
}

/** Store each change to `field`, show what other tabs store, and say after `place` if it fails. */
function keepStored(field, blank, name, store, place) {
  const warning = element("p", { className: "py-notice py-on-screen", role: "alert" });
  place.after(warning);
  field.onChange = () => store.update(name, { text: field.text === blank ? null : field.text });
  store.watch(() => {
    const [record, trouble] = [store.read(name), store.trouble(name)];
    if (record) field.text = record.text ?? blank;
    if (warning.textContent !== trouble) warning.textContent = trouble;
    warning.hidden = !trouble;
  });
}
