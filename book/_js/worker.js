// Runs Python off the page's thread. All judging is in autograder.learner.browser.
const at = (path) => new URL(path, self.location.href).href;

async function download(path) {
  // A new edition keeps these names, so ask the host whether the cached copy is still good.
  const response = await fetch(at(path), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response;
}

// Python polls this for an interrupt. It is meant to be memory shared with the page, which a plain
// static host does not allow, so the clock answers instead.
let deadline = Infinity;
const interrupts = {
  get 0() {
    if (performance.now() < deadline) return 0;
    deadline = Infinity;
    return 2; // SIGINT
  },
  set 0(cleared) {},
};

function setAlarm(seconds) {
  deadline = seconds ? performance.now() + 1000 * seconds : Infinity;
  if (seconds) postMessage({ limit: seconds });
}

async function start() {
  const [pyodide, ...archives] = await Promise.all([
    import(at("../python/pyodide.mjs")).then(({ loadPyodide }) => loadPyodide()),
    ...["../python/numpy.zip", "autograder.zip"].map(async (path) =>
      (await download(path)).arrayBuffer(),
    ),
  ]);
  for (const archive of archives) {
    pyodide.unpackArchive(archive, "zip", { extractDir: pyodide.sitePackages });
  }
  pyodide.runPython("import autograder.checks, numpy.random");
  pyodide.setInterruptBuffer(interrupts);
  return pyodide.pyimport("autograder.learner.browser").Page(setAlarm);
}

const ready = start();
ready.catch(() => {}); // Reported with the first request.
const opened = new Set();

onmessage = async ({ data: request }) => {
  let page;
  try {
    page = await ready;
    if (!opened.has(request.chapter)) {
      page.open_chapter(request.chapter, await (await download(`${request.chapter}.json`)).text());
      opened.add(request.chapter);
    }
  } catch {
    postMessage({ failure: "Python could not be loaded. Check your connection and try again." });
    return;
  }
  try {
    postMessage({ reply: JSON.parse(page.answer(JSON.stringify(request))) });
  } catch {
    postMessage({ failure: "Python crashed or was made to exit. Your code is kept." });
  }
};
