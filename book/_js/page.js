// The page reads without any of this. It adds the editors, the sliders and the progress.
import { mendAccess } from "./access.js";
import { siteData } from "./dom.js";
import { setUpPlay } from "./play.js";
import { showProgressInContents, toolbar } from "./progress.js";

const blocks = [...document.querySelectorAll("[data-challenge]")];
const [course, editing] = await Promise.all([
  siteData("course"),
  blocks.length && import("./challenge.js"),
]);

showProgressInContents(course);
if (blocks.length) {
  const { chapter } = blocks[0].dataset;
  for (const block of blocks) editing.setUpChallenge(block, course);
  for (const box of document.querySelectorAll("[data-play]")) setUpPlay(box, chapter, course);
  document.querySelector("article h1")?.after(toolbar(chapter, course.chapters[chapter]));
}

mendAccess();
