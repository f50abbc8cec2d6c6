// Paper cannot fold, so hints and solutions move to the end of their chapter, out of sight.
import { element } from "./dom.js";

document.documentElement.dataset.theme = "light";
for (const title of document.querySelectorAll("article h1, article h2")) {
  const chapter = title.parentElement;
  const challenges = [...chapter.querySelectorAll("[data-challenge]")];
  if (!title.querySelector(".section-number") || !challenges.length) continue;
  chapter.classList.add("bayes-chapter");
  const hints = element("section", {}, element("h3", {}, "Hints"));
  const solutions = element("section", {}, element("h3", {}, "Solutions"));
  for (const challenge of challenges) {
    const name = challenge.querySelector(".bayes-kind").textContent;
    const label = () => element("p", { class: "bayes-title" }, `${name}: ${challenge.dataset.challenge}`);
    hints.append(label(), ...challenge.querySelectorAll(".bayes-hint > :not(summary)"));
    if (challenge.nextElementSibling?.matches(".bayes-solution")) {
      const [, ...content] = challenge.nextElementSibling.children;
      solutions.append(label(), ...content);
      challenge.nextElementSibling.remove();
    }
  }
  chapter.append(hints, solutions.children.length > 1 ? solutions : "");
}
for (const emptied of document.querySelectorAll(".bayes-hint")) emptied.remove();
