// Running cells, and passing each event to the cell that it is about.
export class Notebook {
  cells = [];

  constructor(python) {
    this.python = python;
  }

  /**
   * Run these cells, with progress in `toolbar`. Resolves to null if the run was cut short, or
   * else to the code that was run and the events about these cells.
   */
  async run(targets, toolbar) {
    const events = [];
    let sources;
    const request = () => {
      const cells = this.cells.map((cell) => cell.forPython());
      sources = new Map(this.cells.map((cell) => [cell, cell.text]));
      return { request: { cells, targets: targets.map((cell) => this.cells.indexOf(cell)) } };
    };
    const finished = await toolbar.ask(request, (event) => {
      if (event.kind === "stale") {
        for (const target of targets) target.output.fade();
        this.cells.forEach((cell, n) => cell.markStale(event.cells.includes(n)));
      } else {
        this.cells[event.cell].hear(event);
        if (targets.includes(this.cells[event.cell])) events.push(event);
      }
    });
    for (const target of targets) target.output.dropFaded();
    return finished ? { sources, events } : null;
  }
}
