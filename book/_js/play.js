// Sliders for a figure. Python computes each chart, and chart.js draws it.
import { element } from "./dom.js";
import { ask, warmUp } from "./runtime.js";
import * as store from "./store.js";

export function setUpPlay(box, chapter, course) {
  const { name, source, sliders } = JSON.parse(box.dataset.play);
  const words = new Set(source.match(/\w+/g));
  const uses = course.chapters[chapter].challenges.filter((id) => words.has(id));
  const own = () => uses.filter((id) => store.read(id).passed);
  const values = {};
  const says = box.querySelector(".bayes-says");
  const note = element("p", { class: "bayes-driver" });
  const canvas = element("div", { class: "bayes-chart", role: "img", hidden: "" });
  let isBusy = false;
  let isBehind = false;

  // While one chart is being computed, only the latest position of the sliders is remembered.
  async function redraw() {
    isBehind = isBusy;
    if (isBusy) return;
    isBusy = true;
    box.setAttribute("aria-busy", "true");
    if (canvas.hidden) says.textContent = "Starting Python. The first time takes a few seconds…";
    const request = { action: "play", chapter, name, source, values, own: own() };
    request.answers = { ...store.texts("code"), ...store.texts("passed") };
    try {
      const [{ chart, error }, { draw }] = await Promise.all([ask(request), import("./chart.js")]);
      if (error) throw new Error(error);
      canvas.hidden = false;
      canvas.setAttribute("aria-label", `${chart.y_label} against ${chart.x_label}`);
      canvas.replaceChildren(...draw(chart, canvas.clientWidth));
      box.parentElement.classList.add("bayes-played");
      says.textContent = chart.says;
    } catch (error) {
      says.textContent = error.message;
    }
    isBusy = false;
    if (isBehind) redraw();
    else box.setAttribute("aria-busy", "false");
  }

  const controls = element(
    "fieldset",
    { class: "bayes-sliders", "aria-label": "Play with this figure" },
    ...sliders.map((slider) => sliderRow(slider, values, redraw)),
  );

  let driver;
  function refresh() {
    const missing = uses.filter((id) => !own().includes(id));
    controls.disabled = !course.solutions && missing.length > 0;
    const published = course.solutions
      ? `Runs the published ${missing.join(", ")}, until yours passes.`
      : `It comes to life when you pass ${missing.join(", ")}.`;
    const yours = own().length ? `Runs your own ${own().join(", ")}.` : "";
    note.textContent = `${yours} ${missing.length ? published : ""}`;
    const now = JSON.stringify(uses.map((id) => store.read(id).passed));
    if (now !== driver && !canvas.hidden && !controls.disabled) redraw();
    driver = now;
  }

  says.setAttribute("role", "status");
  box.prepend(canvas, controls);
  box.append(note);
  store.onChange(refresh);
  refresh();
}

function sliderRow({ name, label, values: positions, shown, start }, values, onMove) {
  const readout = element("span", { "aria-hidden": "true" });
  const input = element("input", { type: "range", max: positions.length - 1, value: start, autocomplete: "off" });
  function read() {
    values[name] = positions[input.value];
    readout.textContent = shown[input.value];
    input.setAttribute("aria-valuetext", shown[input.value]);
  }
  input.onfocus = warmUp;
  input.oninput = () => (read(), onMove());
  read();
  return element("label", {}, element("span", {}, label), input, readout);
}
