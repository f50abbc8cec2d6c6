// Turn a Challenge block into a place to work. The store is the truth; `refresh` shows it.
import { button, element } from "./dom.js";
import { makeEditor } from "./editor.js";
import { ask, warmUp } from "./runtime.js";
import * as store from "./store.js";
import { headline, ranNodes, verdictNodes } from "./verdict.js";

const KEYS = "Shift+Enter runs, Ctrl+Enter checks. Esc and then Tab leaves the editor.";

export function setUpChallenge(block, course) {
  const { challenge: id, chapter, checks } = block.dataset;
  const stubBox = block.querySelector(".bayes-stub");
  const stub = stubBox.querySelector("pre").textContent.trimEnd();
  const hints = [...block.querySelectorAll(".bayes-hint")];
  let running = null;
  let shownFor = null; // The code that the output is about, if it is about any.

  const editor = makeEditor({
    code: stub,
    label: `Your answer to ${id}`,
    helpId: `${block.id}-keys`,
    onEdit: (code) => store.update(id, { code }),
    onFocus: warmUp,
    keys: { "Shift-Enter": () => act("run"), "Mod-Enter": () => act("check") },
  });
  const output = element("div", { class: "bayes-output", role: "status" });
  const edited = element("p", { class: "bayes-edited" }, "You have edited your code since this:");
  const mark = element("span", { class: "bayes-mark" });
  const warning = element(
    "p",
    { class: "bayes-failed", role: "alert" },
    "This browser is not keeping your answers. Use Save progress before you leave.",
  );
  const buttons = {
    run: button("Run", () => act("run")),
    check: button("Check", () => act("check"), "bayes-primary"),
    stop: button("Stop", () => running?.abort()),
    hint: button("Hint", openHint),
    reset: button("Reset", () => swap(store.reset, "Back to the stub. Undo brings your code back.")),
    undo: button("Undo", () => swap(store.undo, "Restored.")),
  };

  function show(nodes, about = null) {
    output.replaceChildren(...[nodes].flat().filter(Boolean));
    shownFor = about;
    edited.hidden = true;
  }

  async function act(action) {
    if (running) return;
    running = new AbortController();
    const code = editor.code;
    const request = { action, chapter, challenge: id, code, answers: store.texts("code") };
    const onStart = () => output.textContent !== "Running…" && show(headline("Running…"));
    show(headline("Starting Python. The first time takes a few seconds…"));
    refresh();
    let passed = false;
    try {
      const reply = await ask(request, { signal: running.signal, onStart });
      passed = reply.verdict === "passed";
      show(action === "run" ? ranNodes(reply) : verdictNodes(reply, course.solutions), code);
      if (action === "check") store.keepReply(id, { code, checks, reply });
    } catch (error) {
      show(headline(error.message, "bayes-failed"));
    }
    running = null;
    if (document.activeElement === buttons.stop) buttons.check.focus();
    if (action === "check") {
      const verdict = passed ? "passed" : "failed";
      store.update(id, { checked: code, checks, verdict, ...(passed && { passed: code }) });
    }
    refresh();
  }

  function openHint() {
    const count = Math.min(hints.length, (store.read(id).hints || 0) + 1);
    store.update(id, { hints: count });
    hints[count - 1].open = true;
    hints[count - 1].querySelector("summary").focus();
  }

  function swap(change, message) {
    change(id);
    show(headline(message));
    if (buttons.undo.hidden) buttons.reset.focus();
  }

  function refresh() {
    const record = store.read(id);
    const code = record.code ?? stub;
    if (code !== editor.code) show([]); // Other code has been put in its place.
    editor.code = code;
    // While they type, a diagnosis stays to be read, but must not pass for the new code's.
    edited.hidden = [null, editor.code].includes(shownFor);
    const state = running ? "running" : record.checked === editor.code ? record.verdict : "untried";
    block.dataset.state = state;
    const isStale = state === "passed" && record.checks !== checks;
    mark.textContent = record.passed ? `✓ Solved${isStale ? ", under other checks" : ""}` : "";
    hints.forEach((hint, index) => (hint.hidden = index >= (record.hints || 0)));
    buttons.hint.hidden = !hints.length;
    buttons.stop.hidden = !running;
    buttons.undo.hidden = !record.undo;
    warning.hidden = store.isSaving();
  }

  block.querySelector(".bayes-heading").append(mark);
  const help = element("p", { class: "bayes-keys", id: `${block.id}-keys` }, KEYS);
  const bar = element("div", { class: "bayes-buttons" }, ...Object.values(buttons));
  stubBox.after(element("div", { class: "bayes-workbench" }, editor.element, bar, help, warning, edited, output));
  block.classList.add("bayes-live");
  store.onChange((changed) => changed === id && refresh());
  refresh();
  hints.forEach((hint) => (hint.open = !hint.hidden && block.dataset.state !== "passed"));
  const kept = store.keptReply(id);
  if (kept?.code === editor.code && kept.checks === checks) {
    show(verdictNodes(kept.reply, course.solutions), kept.code);
  }
}
