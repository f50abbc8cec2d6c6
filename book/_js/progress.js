// Progress in the contents, and the bar that saves, loads and downloads.
import { button, element, offerDownload, siteData } from "./dom.js";
import * as store from "./store.js";

const solved = (challenges) => challenges.filter((id) => store.read(id).passed).length;

function keepShowing(node, describe) {
  const refresh = () => (node.textContent = describe());
  store.onChange(refresh);
  refresh();
  return node;
}

export function showProgressInContents(course) {
  for (const link of document.querySelectorAll(".bd-sidebar-primary a.reference, a.sd-stretched-link")) {
    const chapter = course.chapters[link.pathname.split("/").pop().replace(/\.html$/, "")];
    if (!chapter) continue;
    const badge = keepShowing(element("span", { class: "bayes-progress" }), () => {
      const count = solved(chapter.challenges);
      return count ? `${count}/${chapter.challenges.length}` : "";
    });
    (link.closest(".sd-card")?.querySelector(".sd-card-title") ?? link).append(" ", badge);
  }
}

async function downloadNotebook(name, chapter) {
  const { notebook } = await siteData(name);
  const answers = store.texts("code");
  for (const cell of notebook.cells) {
    const { solution, grade_id: id } = cell.metadata.nbgrader ?? {};
    if (solution && Object.hasOwn(answers, id)) cell.source = answers[id];
  }
  offerDownload(chapter.notebook, JSON.stringify(notebook, null, 1));
}

async function downloadData(name, file) {
  const { files } = await siteData(name);
  offerDownload(file, Uint8Array.from(atob(files[file]), (byte) => byte.charCodeAt(0)));
}

export function toolbar(name, chapter) {
  const status = element("p", { role: "status" });
  const picker = element("input", {
    type: "file",
    accept: ".json",
    hidden: "",
    onchange: async () => {
      if (picker.files.length) status.textContent = await store.fromFile(picker.files[0]);
      picker.value = "";
    },
  });
  const offline = () => (status.textContent = "The download failed. Check your connection.");
  const count = keepShowing(
    element("span", { class: "bayes-count" }),
    () => `${solved(chapter.challenges)} of ${chapter.challenges.length} solved`,
  );
  const buttons = element(
    "div",
    { class: "bayes-buttons" },
    count,
    button("Save progress", () => offerDownload("bayes-progress.json", store.toFile())),
    button("Load progress", () => picker.click()),
    button("Download notebook", () => downloadNotebook(name, chapter).catch(offline)),
    ...chapter.data.map((file) => button(file, () => downloadData(name, file).catch(offline))),
  );
  return element("div", { class: "bayes-toolbar" }, buttons, picker, status);
}
