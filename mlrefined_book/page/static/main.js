// Finds the page's cells, and gives each its editor and buttons.
import { Cell } from "./cell.js";
import { addExercise, addWrittenAnswer } from "./exercise.js";
import { Notebook } from "./notebook.js";
import { addOverview } from "./overview.js";
import { addOwnFile } from "./own_file.js";
import { Python } from "./python.js";
import { settings } from "./settings.js";
import { Store } from "./store.js";

const article = document.querySelector(".bd-article");
const python = new Python();
const notebook = new Notebook(python);

// The page does not say which cell is which, but it shows their code in the notebook's order.
const boxes = [...article.querySelectorAll("div.cell")];
const squeezed = (code) => code?.replace(/\s+/g, "");
const codeIn = (box) => squeezed(box.querySelector(".cell_input pre")?.textContent);
for (const described of settings.cells) {
  const place = boxes.findIndex((box) => codeIn(box) === squeezed(described.source));
  notebook.cells.push(new Cell(notebook, described, boxes.splice(0, place + 1).pop()));
}

if (settings.exercises.length) {
  const store = new Store();
  const written = settings.written.map((one) => addWrittenAnswer(one, notebook, store, article));
  for (const exercise of settings.exercises) addExercise(exercise, notebook, store);
  addOverview(article, store, [...notebook.cells, ...written]);
}
for (const cell of notebook.cells) cell.offerToRun();
const ownFile = document.getElementById("own-file");
if (ownFile) addOwnFile(ownFile, python);
document.documentElement.dataset.python = "";
