// Compiles the modules that every page imports, with the very Python that will import them.
// Compiling them in the browser would take most of the wait for a first check.
// Run by runtime.py, in a folder that holds node_modules/ and runtime/.
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/runtime", "runtime");
pyodide.runPython(`
import sys, zipfile
zipfile.ZipFile("/runtime/packages.zip").extractall("/packages")
sys.path.append("/packages")

import ast, concurrent.futures, copy, csv, dataclasses, difflib, dis, gzip, hashlib, html, json
import importlib.abc, importlib.resources, lazy_loader, numpy.linalg, numpy.random, numpy.typing
import pathlib, py_compile, tokenize, traceback

imported = {getattr(module, "__file__", None) for module in sys.modules.values()}

def add_bytecode(archive, imported_from, keep_source):
    with zipfile.ZipFile(archive) as old:
        files = {name: old.read(name) for name in old.namelist()}
    for name in [name for name in files if name.endswith(".py")]:
        if (path := f"{imported_from}/{name}") in imported:
            pathlib.Path("/tmp/module.py").write_bytes(files[name] if keep_source else files.pop(name))
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            made = py_compile.compile("/tmp/module.py", dfile=path, doraise=True, invalidation_mode=unchecked)
            place = importlib.util.cache_from_source(name) if keep_source else name + "c"
            files[place] = pathlib.Path(made).read_bytes()
    with zipfile.ZipFile(archive + ".new", "w") as new:
        for name, content in files.items():
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    pathlib.Path(archive + ".new").chmod(0o644)
    pathlib.Path(archive + ".new").replace(archive)

add_bytecode("/runtime/packages.zip", "/packages", keep_source=True)
add_bytecode("/runtime/python_stdlib.zip", zipfile.__loader__.archive, keep_source=False)
`);
