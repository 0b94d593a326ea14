// The notebook that is handed out, with the reader's answers in its cells.
import { saveFile } from "./dom.js";
import { address, settings } from "./settings.js";

export async function downloadAnswers(cells) {
  const response = await fetch(address(settings.notebook));
  if (!response.ok) throw new Error(`error ${response.status}`);
  const notebook = await response.json();
  for (const { id, text, isWritten } of cells.filter((cell) => cell.text !== cell.original)) {
    const fresh = isWritten
      ? { id, cell_type: "markdown", metadata: {} }
      : { id, cell_type: "code", metadata: {}, outputs: [], execution_count: null };
    // A new edition, published while the page was open, may lack the cell. The answer still goes in.
    let cell = notebook.cells.find((c) => c.id === id && c.cell_type === fresh.cell_type);
    if (!cell) notebook.cells.push((cell = { ...fresh, id: `answer-${id}`.slice(0, 64) }));
    cell.source = text.split(/(?<=\n)/);
  }
  const name = settings.notebook.split("/").pop();
  saveFile(name, `${JSON.stringify(notebook, null, 1)}\n`, "application/x-ipynb+json");
}
