// The worker: it loads Pyodide, NumPy and the library, and hands requests to worker/serve.py.
const PACKAGES = "/packages";
let starting = null;

onmessage = async ({ data }) => {
  try {
    const answer = await (starting ??= start(data));
    postMessage({ kind: "running" });
    const readFile = () => new Uint8Array(new FileReaderSync().readAsArrayBuffer(data.file));
    answer(JSON.stringify(data.request), readFile);
    postMessage({ kind: "done" });
  } catch (error) {
    fail(error);
  }
};
onunhandledrejection = ({ reason }) => fail(reason);

function fail(error) {
  postMessage({ kind: "failed", text: String(error?.message ?? error).trim().split("\n").pop() });
}

async function start({ runtime, bytes, files }) {
  const download = countingDownloads(bytes);
  const [{ loadPyodide }, { default: createPyodideModule }, wasm, stdlib, ...archives] =
    await Promise.all([
      import(`${runtime}pyodide.js`),
      import(`${runtime}pyodide.asm.js`),
      download(`${runtime}pyodide.asm.wasm`),
      download(`${runtime}python_stdlib.zip`),
      download(`${runtime}packages.zip`),
      download(new URL("library.zip", import.meta.url)),
    ]);
  postMessage({ kind: "starting" });

  // Pyodide fetches these two itself. It gets the copies that were counted, with the type that
  // compiling needs, whatever type the host gave.
  const fetchFromHost = fetch.bind(self);
  const held = new Map([
    ["pyodide.asm.wasm", new Response(wasm, { headers: { "Content-Type": "application/wasm" } })],
    ["python_stdlib.zip", new Response(stdlib)],
  ]);
  self.fetch = async (url) => held.get(String(url).split("/").pop()) ?? fetchFromHost(url);
  const pyodide = await loadPyodide({ indexURL: runtime, createPyodideModule });
  self.fetch = fetchFromHost;

  pyodide.setStdin({ error: true });
  for (const archive of archives) {
    pyodide.unpackArchive(await archive.arrayBuffer(), "zip", { extractDir: PACKAGES });
  }
  for (const [name, url] of files) {
    pyodide.FS.mkdirTree(`${pyodide.FS.cwd()}/${name}`.replace(/\/[^/]*$/, ""));
    pyodide.FS.writeFile(name, new Uint8Array(await (await fetchOrFail(url)).arrayBuffer()));
  }
  pyodide.runPython(`import sys; sys.path.append("${PACKAGES}")`);
  const { serve } = pyodide.pyimport("mlrefined_book.page.worker.serve");
  return serve((event) => postMessage(JSON.parse(event)));
}

/** A function that fetches a file as a Blob, and reports how much of `total` bytes has come. */
function countingDownloads(total) {
  let done = 0;
  return async (url) => {
    const reader = (await fetchOrFail(url)).body.getReader();
    const chunks = [];
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      chunks.push(read.value);
      done += read.value.length;
      postMessage({ kind: "loading", done, total });
    }
    return new Blob(chunks);
  };
}

async function fetchOrFail(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave error ${response.status}`);
  return response;
}
