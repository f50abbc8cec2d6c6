// Lay out Python's reply.
import { element } from "./dom.js";

const HEADLINES = {
  passed: "Passed",
  wrong: "Not right yet",
  error: "Your code raised an error",
  stopped: "Your code was stopped",
  not_attempted: "Not attempted yet",
};

const withCode = (text) =>
  text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

const claim = (check, word) =>
  element(
    "p",
    { class: `bayes-claim bayes-${word.toLowerCase()}` },
    element("strong", {}, `${word}${check.tier === "edge" ? " (edge)" : ""}: `),
    ...withCode(check.claim || check.name),
  );

const withCause = (text) =>
  text.split(/^(Likely cause: .*)/m).map((part, index) => (index % 2 ? element("strong", {}, part) : part));

const message = (text) => text && element("pre", { class: "bayes-message" }, ...withCause(text));

export const headline = (text, kind = "") => element("p", { class: `bayes-headline ${kind}` }, text);

export function ranNodes({ printed, error }) {
  const quiet = !printed && !error && headline("It ran and printed nothing. Add a print, or Check.");
  return [quiet, message(printed), error && headline("Error", "bayes-failed"), message(error)];
}

export function verdictNodes(reply, allChecks) {
  const passed = reply.verdict === "passed";
  const points = allChecks ? `: ${reply.score} of ${reply.max_score} points` : "";
  const nodes = [headline(HEADLINES[reply.verdict] + points, passed ? "bayes-passed" : "bayes-failed")];
  if (!allChecks) {
    nodes.push(element("p", {}, "Only the visible checks ran. Your teacher has more."));
  }
  if (reply.verdict === "not_attempted") {
    return [...nodes, element("p", {}, ...withCode("Replace `raise NotImplementedError()` with your code."))];
  }
  if (!passed && reply.uses.length) {
    nodes.push(element("p", {}, `This also runs ${reply.uses.join(" and ")}. A mistake there would show here.`));
  }
  for (const alike of reply.failed) {
    nodes.push(...alike.map((check) => claim(check, "Failed")), message(alike[0].hint));
    if (alike[0].advice) nodes.push(element("p", {}, alike[0].advice));
  }
  nodes.push(...reply.passed.map((check) => claim(check, "Passed")), message(reply.error));
  if (reply.printed) nodes.push(element("p", { class: "bayes-claim" }, "Printed:"), message(reply.printed));
  return nodes;
}
