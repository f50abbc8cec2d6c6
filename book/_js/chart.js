// Draw what autograder.learner.charts describes.
import { areaY, barY, dot, gridY, line, plot } from "@observablehq/plot";
import { element } from "./dom.js";

const DASHES = { solid: null, dashed: "7,4", dotted: "2,3" };
const MARKS = {
  line: (points, { colour, dash }) =>
    line(points, { stroke: colour, strokeWidth: 2.5, strokeDasharray: DASHES[dash], clip: true }),
  area: (points, { colour }) => areaY(points, { x: "0", y2: "1", fill: colour, fillOpacity: 0.25, clip: true }),
  dots: (points, { colour }) => dot(points, { fill: colour, r: points.length < 20 ? 5 : 2.5 }),
  bars: (points, { colour }) => barY(points, { x: "0", y2: "1", fill: colour, clip: true }),
};

export function draw(chart, width) {
  const names = chart.marks.flatMap((mark) => (mark.kind === "bars" ? mark.x : []));
  const axis = { labelAnchor: "center", labelArrow: "none" };
  const picture = plot({
    width,
    height: Math.max(240, width / 2.1),
    marginLeft: 62,
    marginBottom: 44,
    marginTop: 12,
    style: { fontSize: "13px" },
    ariaHidden: true,
    x: { ...axis, label: chart.x_label, domain: names.length ? names : (chart.x_range ?? undefined) },
    y: { ...axis, label: chart.y_label, domain: chart.y_range ?? undefined },
    marks: [
      gridY(),
      ...chart.marks.map((mark) => MARKS[mark.kind](mark.x.map((x, i) => [x, mark.y[i]]), mark)),
    ],
  });
  picture.setAttribute("aria-hidden", "true");
  const keys = chart.marks.filter((mark) => mark.label).map(key);
  return [element("div", { class: "bayes-legend" }, ...keys), picture];
}

function key({ kind, colour, dash, label }) {
  const style = `color: ${colour}; border-top-style: ${dash}`;
  return element("span", {}, element("i", { class: `bayes-key-${kind}`, style }), label);
}
