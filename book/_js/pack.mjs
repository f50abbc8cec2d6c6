// Build step: node pack.mjs NUMPY_WHEEL OUTPUT_FOLDER
// Compiling Python's source is a large part of a cold start, so do it here, once, for the modules
// that every reader loads. NumPy's own tests are left out.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPyodide } from "pyodide";

const [wheel, output] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.FS.writeFile("/numpy.whl", readFileSync(wheel));
pyodide.runPython(`
import importlib.util, marshal, sys, sysconfig, zipfile

site = sysconfig.get_path("purelib")
zipfile.ZipFile("/numpy.whl").extractall(site)
import ast, base64, dataclasses, decimal, inspect, json, pathlib, random, tempfile, traceback
import numpy.random

loaded = {getattr(module, "__file__", None) for module in sys.modules.values()}

def repack(original, home, target):
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            if "/tests/" in name or name.endswith((".pyi", ".h", ".a", ".pxd")):
                continue
            content = old.read(name)
            if name.endswith(".py") and f"{home}/{name}" in loaded:
                code = marshal.dumps(compile(content, f"{home}/{name}", "exec", dont_inherit=True))
                name, content = name + "c", importlib.util.MAGIC_NUMBER + bytes(12) + code
            new.writestr(name, content)

standard = next(path for path in sys.path if path.endswith(".zip"))
repack(standard, standard, "/python_stdlib.zip")
repack("/numpy.whl", site, "/numpy.zip")
`);
for (const name of ["python_stdlib.zip", "numpy.zip"]) {
  writeFileSync(join(output, name), pyodide.FS.readFile(`/${name}`));
}
