// The panel above the exercises: how to work here, progress by chapter, and the download.
import { button, element } from "./dom.js";
import { downloadAnswers } from "./download.js";
import { address, settings } from "./settings.js";

export function addOverview(article, store, cells) {
  const solved = (names) => names.filter((name) => store.isCorrect(`code:${name}`)).length;
  const tally = (names) => `${solved(names)} of ${names.length}`;
  const bar = (names, ariaLabel) =>
    element("progress", { max: names.length || 1, value: solved(names), ariaLabel });
  const own = settings.exercises.filter(({ needs }) => !needs).map(({ name }) => name);

  const score = element("span", { className: "py-score" });
  const chapters = element("ul", { className: "py-chapters" });
  const rows = settings.chapters.map(({ page, title, names }) => {
    const count = element("span", { className: "py-score" });
    chapters.append(element("li", {}, element("a", { href: address(page) }, title), count));
    return { count, names, title };
  });
  store.watch(() => {
    score.replaceChildren(bar(own, "This page"), `${tally(own)} correct`);
    for (const { count, names, title } of rows) count.replaceChildren(bar(names, title), tally(names));
  });

  const failure = element("p", { className: "py-notice", role: "alert", hidden: true });
  const download = async () => {
    failure.hidden = true;
    await downloadAnswers(cells).catch(({ message }) => {
      failure.textContent = `The notebook could not be fetched (${message}). Try again.`;
      failure.hidden = false;
    });
  };
  const how =
    "Type each answer in its box and press Check. Python runs here in the page, after one " +
    `download of ${Math.ceil(settings.bytes / 1e6)} MB. `;
  const panel = element(
    "div",
    { className: "py-panel py-on-screen" },
    element("p", {}, how, store.refusal ? "" : "Your answers are kept in this browser."),
    element("p", { className: "py-notice", hidden: !store.refusal }, store.refusal),
    element("div", { className: "py-toolbar" }, score, button("Download my answers", download)),
    failure,
    element("details", { className: "py-fold" }, element("summary", {}, "Progress by chapter"), chapters),
  );
  (article.querySelector(".offers") ?? article.querySelector("h1")).after(panel);
}
