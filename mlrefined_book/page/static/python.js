// The page's side of the worker: starting it, asking one thing at a time, and stopping it.
import { address, settings } from "./settings.js";

export class Python {
  #worker = null;
  #jobs = []; // the first is running

  /**
   * Send `request()` when its turn comes, and pass each event of the answer to `listen`.
   * Resolves to { kind: "done" }, { kind: "stopped" } or { kind: "failed", text }.
   */
  ask(request, listen) {
    return new Promise((finish) => {
      this.#jobs.push({ request, listen, finish });
      if (this.#jobs.length === 1) this.#startJob();
      else listen({ kind: "waiting" });
    });
  }

  /** Only ending the worker can interrupt Python on a host that sends no special headers. */
  stop(outcome = { kind: "stopped" }) {
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = null;
    for (const job of this.#jobs.splice(0)) job.finish(outcome);
  }

  #startJob() {
    this.#worker ??= this.#newWorker();
    this.#worker.postMessage({
      runtime: address(settings.runtime),
      bytes: settings.bytes,
      files: settings.files.map((name) => [name, address(settings.notebook.replace(/[^/]*$/, name))]),
      ...this.#jobs[0].request(),
    });
  }

  #newWorker() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = ({ message }) =>
      this.stop({ kind: "failed", text: message ?? "its script could not be loaded" });
    worker.onmessage = ({ data: event }) => {
      if (event.kind === "failed") return this.stop(event);
      if (event.kind !== "done") return this.#jobs[0].listen(event);
      const { finish } = this.#jobs.shift();
      finish(event);
      if (this.#jobs.length) this.#startJob();
    };
    return worker;
  }
}
